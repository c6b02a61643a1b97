from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import StreamingResponse

from vasculum.api.exports import PUBLICATION_FORMATS, ExportFormat, ExportOptions
from vasculum.errors import Unavailable
from vasculum_gateway import collections
from vasculum_gateway.access import Reader, TheGateway, replies_with
from vasculum_gateway.catalogue.exchange import ExportMarkRow
from vasculum_gateway.exports import embeddings, markup, specify, symbiota, tabular
from vasculum_gateway.exports.archive import Archive
from vasculum_gateway.exports.selection import Scope, Selection
from vasculum_gateway.gateway import Gateway
from vasculum_gateway.snapshot import snapshot

router = APIRouter(tags=["exports"])

_CSV, _ZIP = "text/csv; charset=utf-8", "application/zip"
_FILES: dict[ExportFormat, tuple[str, str]] = {
    "csv": (".csv", _CSV),
    "jsonl": (".jsonl", "application/x-ndjson"),
    "dwca": ("-dwca.zip", _ZIP),
    "symbiota": ("-symbiota.zip", _ZIP),
    "symbiota-full": ("-symbiota.csv", _CSV),
    "specify": ("-specify.csv", _CSV),
    "xml": (".xml", "application/xml"),
    "rdf": (".rdf", "application/rdf+xml"),
    "parquet": (".parquet", "application/vnd.apache.parquet"),
}
_MEDIA_TYPES = [media_type for _, media_type in _FILES.values()]
_WRITERS: dict[ExportFormat, Callable[[Selection], Iterator[bytes]]] = {
    "csv": tabular.write_csv,
    "jsonl": tabular.write_jsonl,
    "symbiota": symbiota.write_safe,
    "symbiota-full": symbiota.write_full,
    "specify": specify.write_specify,
    "xml": markup.write_xml,
    "rdf": markup.write_rdf,
    "parquet": embeddings.write_parquet,
}


@router.get("/v1/collections/{collection}/export", response_class=Response, responses=replies_with(*_MEDIA_TYPES))
def export_collection(
    gateway: TheGateway, caller: Reader, collection: str, options: Annotated[ExportOptions, Query()], request: Request
) -> Response:
    """The collection as one file, as it was at the moment of the request."""
    scope = Scope.of(collection, options, caller)
    with gateway.catalogue.reading() as session:
        collections.get(session, collection)
        embeddings.chosen_index(session, collection, options.index)
    ending, media_type = _FILES[options.format]
    not_to_publish = options.format in PUBLICATION_FORMATS and not scope.withholds
    name = quote(collection + "-with-protected" * not_to_publish + ending)
    headers = {"Content-Disposition": f"attachment; filename=\"{name}\"; filename*=UTF-8''{name}"}
    return StreamingResponse(_content(gateway, scope, str(request.base_url)), headers=headers, media_type=media_type)


def _content(gateway: Gateway, scope: Scope, base_url: str) -> Iterator[bytes]:
    with snapshot(gateway.catalogue) as (session, moment):
        settings = collections.settings_of(collections.get(session, scope.collection))
        selection = Selection(session, scope, settings, base_url)
        writer = _WRITERS.get(scope.options.format)
        yield from writer(selection) if writer else Archive(selection, gateway.images).write()
    if scope.options.since in (None, "last"):  # reached only if the caller took all of it
        with suppress(Unavailable), gateway.catalogue.writing() as session:
            session.merge(ExportMarkRow(collection=scope.collection, series=scope.series, at=moment))
