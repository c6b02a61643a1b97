from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from itertools import chain
from typing import Annotated, Any

from fastapi import APIRouter, Form, Path, Query, Response, UploadFile
from fastapi.responses import StreamingResponse
from pydantic import Field, Json
from sqlalchemy import select

from vasculum.api.imports import (
    Address,
    AwaitedImage,
    AwaitedImages,
    ImportItem,
    ImportOptions,
    ImportPreview,
    ImportReport,
    ItemStatus,
)
from vasculum.api.jobs import UNFINISHED, Job
from vasculum.errors import BadInput, Conflict
from vasculum_gateway import collections, jobs
from vasculum_gateway.access import MaybeUploaded, TheGateway, Writer, on_disk, replies_with
from vasculum_gateway.catalogue.exchange import ImportItemRow, NamedImageRow
from vasculum_gateway.catalogue.tables import SpecimenRow
from vasculum_gateway.exports.tabular import csv_bytes
from vasculum_gateway.gateway import Gateway
from vasculum_gateway.imports import sources
from vasculum_gateway.imports.images import ImageImport
from vasculum_gateway.imports.jacq import jacq_source
from vasculum_gateway.imports.job import batch_slots, reported, retry
from vasculum_gateway.imports.ledger import Ledger, describe
from vasculum_gateway.imports.model import Result, Source
from vasculum_gateway.imports.planning import Planner, check_options
from vasculum_gateway.keys import Caller
from vasculum_gateway.routes.jobs import VisibleJob

router = APIRouter(tags=["imports"])
After = Annotated[int, Query(ge=0, lt=2**31)]
Limit = Annotated[int, Query(ge=1, le=10_000)]
_JOB_OR_PREVIEW: dict[str, Any] = {
    "status_code": 202,
    "response_model": None,
    "responses": {202: {"model": Job}, 200: {"model": ImportPreview, "description": "A dry run"}},
}


class OptionsForm(ImportOptions):
    mapping: Json[dict[str, str | None]] = Field("{}", validate_default=True)
    dry_run: bool = Field(False, description="Store nothing, and reply with what would be done")


class ImportForm(OptionsForm):
    file: UploadFile | None = Field(None, description="A table, zip, Darwin Core Archive, IIIF manifest or image")
    source: Address | None = Field(None, description="The URL of one, or a file, folder or bucket on the server")
    jacq: str | None = Field(None, description="JACQ specimen ids, separated by spaces or commas")


class UploadsForm(OptionsForm):
    file: UploadFile = Field(description="The names of the images, one a line, with their folders")


@router.post("/v1/collections/{collection}/imports", **_JOB_OR_PREVIEW)
def start_import(
    gateway: TheGateway,
    caller: Writer,
    collection: str,
    form: Annotated[ImportForm, Form(media_type="multipart/form-data")],
    response: Response,
    dry_run: bool = False,
) -> Job | ImportPreview:
    """Import records and images in a job. Safe to repeat. A dry run replies 200 with a preview."""
    if sum(map(bool, (form.file, form.source, form.jacq))) != 1:
        raise BadInput("Send one of `file`, `source` and `jacq`.")
    form.dry_run |= dry_run
    _check(gateway, collection, form)
    locations = gateway.images.locations
    with ExitStack() as stack:
        if form.file:
            upload = stack.enter_context(contextmanager(on_disk)(form.file))
            source = sources.open_file(locations, upload.file, upload.filename or "The file", stack)
        elif form.source:
            source = sources.open_location(locations, form.source, stack)
        else:
            source = jacq_source(form.jacq or "")
        return _run(gateway, caller, collection, source, form, response)


@router.post("/v1/collections/{collection}/imports/uploads", **_JOB_OR_PREVIEW)
def start_uploads(
    gateway: TheGateway,
    caller: Writer,
    collection: str,
    form: Annotated[UploadsForm, Form(media_type="multipart/form-data")],
    response: Response,
    dry_run: bool = False,
) -> Job | ImportPreview:
    """Begin an import whose images you then send one by one. Item N is line N."""
    form.dry_run |= dry_run
    _check(gateway, collection, form)
    return _run(gateway, caller, collection, sources.announced(form.file.file), form, response)


@router.put("/v1/jobs/{id}/items/{number}")
def send_item(
    gateway: TheGateway,
    _: Writer,
    job: VisibleJob,
    number: Annotated[int, Path(ge=0, lt=2**31)],
    upload: MaybeUploaded,
    sha256: Annotated[str | None, Query(description="Instead of the file: ends the item if the image is known")] = None,
    error: Annotated[str | None, Query(max_length=500, description="Instead of the file: why it is not sent")] = None,
) -> ImportItem:
    """Send an image that the import waits for."""
    work = ImageImport(gateway, job, number)
    if work.item.status == "waiting":
        if job.status not in UNFINISHED:
            raise Conflict(f"The import has ended: it is {job.status}.")
        if upload:
            with batch_slots(gateway):
                reported(work, lambda: work.store(upload.file))
        elif sha256:
            reported(work, lambda: work.end_if_known(sha256))
        elif error:
            work.end(Result("failed", error=error))
        else:
            raise BadInput("Send the image as the multipart field `file`, or its `sha256`.")
    return work.outcome()


@router.get("/v1/jobs/{id}/items")
def list_items(
    gateway: TheGateway,
    _: Writer,
    job: VisibleJob,
    status: ItemStatus | None = None,
    flagged: Annotated[bool, Query(description="Only those that failed or have a warning")] = False,
    after: After = 0,
    limit: Limit = 1000,
) -> ImportReport:
    """What became of each row and image of an import."""
    with gateway.catalogue.reading() as session:
        query = Ledger(session, job).items.where(ImportItemRow.number > after)
        if status:
            query = query.filter_by(status=status)
        if flagged:
            query = query.where((ImportItemRow.status == "failed") | ImportItemRow.warnings.is_not(None))
        items = [describe(item) for item in session.scalars(query.limit(limit))]
    return ImportReport(items=items, next=items[-1].number if len(items) == limit else None)


@router.get("/v1/jobs/{id}/report", response_class=Response, responses=replies_with("text/csv"))
def download_report(gateway: TheGateway, caller: Writer, job: VisibleJob, flagged: bool = False) -> Response:
    """The items as CSV."""
    first = list_items(gateway, caller, job, flagged=flagged)

    def pages() -> Iterator[ImportReport]:
        yield (page := first)
        while page.next:
            yield (page := list_items(gateway, caller, job, flagged=flagged, after=page.next))

    items = chain.from_iterable(page.items for page in pages())
    rows = (vars(item) | {"warnings": " ".join(item.warnings)} for item in items)
    headers = {"Content-Disposition": 'attachment; filename="import-report.csv"'}
    return StreamingResponse(csv_bytes(list(ImportItem.model_fields), rows), headers=headers, media_type="text/csv")


@router.post("/v1/jobs/{id}/retry", status_code=202)
def retry_import(gateway: TheGateway, _: Writer, job: VisibleJob) -> Job:
    """Try an import's failed images again, and finish what a cancelled one left. Both jobs share one report."""
    return jobs.describe(retry(gateway, job))


@router.get("/v1/collections/{collection}/awaited-images")
def list_awaited_images(
    gateway: TheGateway,
    _: Writer,
    collection: str,
    arrived: Annotated[bool, Query(description="Those that have arrived too")] = False,
    after: After = 0,
    limit: Limit = 1000,
) -> AwaitedImages:
    """The images that records name and that have not arrived."""
    named = NamedImageRow
    query = select(named.pk, SpecimenRow.id, named.name).join(SpecimenRow).where(SpecimenRow.collection == collection)
    query = query.where(named.pk > after, *(() if arrived else (named.sha256.is_(None),)))
    with gateway.catalogue.reading() as session:
        collections.get(session, collection)
        rows = session.execute(query.order_by(named.pk).limit(limit)).all()
    images = [AwaitedImage(specimen=specimen, name=name) for _, specimen, name in rows]
    return AwaitedImages(images=images, next=rows[-1].pk if len(rows) == limit else None)


def _check(gateway: Gateway, collection: str, form: OptionsForm) -> None:
    check_options(gateway, form)
    if not form.dry_run:
        with gateway.catalogue.reading() as session:
            collections.get(session, collection)


def _run(
    gateway: Gateway, caller: Caller, collection: str, source: Source, form: OptionsForm, reply: Response
) -> Job | ImportPreview:
    options = ImportOptions(**{name: getattr(form, name) for name in ImportOptions.model_fields})
    with closing(Planner(gateway, collection, source, options)) as planner:
        if form.dry_run:
            reply.status_code = 200
            return planner.preview()
        return jobs.describe(planner.start(caller))
