"""The job that rebuilds a collection's index from the catalogue."""

from contextlib import suppress

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from vasculum.api.search import IndexOrder
from vasculum.errors import NotFound
from vasculum.wire.index import SpecimenRef, SpecimenRefs
from vasculum_gateway import jobs
from vasculum_gateway.catalogue.tables import IndexRow, JobRow, SpecimenRow
from vasculum_gateway.encoders import order_index
from vasculum_gateway.gateway import Gateway
from vasculum_gateway.indexing import BATCH, among, indexes_of, ready_indexes
from vasculum_gateway.jobs import Progress, job_kind

REBUILD = "rebuild-index"


@job_kind(REBUILD)
def rebuild_step(gateway: Gateway, job: JobRow) -> Progress:
    """First sends every specimen, then goes through each index for entries that the catalogue does not have."""
    if not job.cursor:
        _replace_outdated(gateway, job.collection)
    cursor = job.cursor or {"after": ""}
    of_collection = SpecimenRow.collection == job.collection
    with gateway.catalogue.reading() as session:
        total = job.total or session.scalar(select(func.count()).where(of_collection))
        page = select(SpecimenRow.id).where(of_collection, SpecimenRow.id > cursor["after"])
        ids = session.scalars(page.order_by(SpecimenRow.id).limit(BATCH)).all() if "spaces" not in cursor else []
        spaces = cursor.get("spaces", [index.space for index in indexes_of(session, job.collection)])
    if ids:
        refs = [SpecimenRef(collection=job.collection, id=each) for each in ids]
        gateway.indexer.embed_missing(refs)
        gateway.indexer.send(refs)
        return Progress(job.done + len(ids), total, {"after": ids[-1]})
    if not spaces:
        return Progress(job.done, job.done)
    after = _remove_strays(gateway, job.collection, spaces[0], cursor.get("point"))
    return Progress(job.done, total, {"after": "", "spaces": spaces if after else spaces[1:], "point": after})


def _replace_outdated(gateway: Gateway, collection: str) -> None:
    """After an upgrade an encoder's name may stand for another space. Each such index gets a job of its own."""
    with gateway.catalogue.reading() as session:
        indexes = ready_indexes(session, collection)
    for index in indexes:
        with suppress(NotFound):  # the encoder is no longer served; the stored vectors still are
            if gateway.indexer.encoder(index.model)[1] != index.space:
                order_index(gateway, collection, index.name, IndexOrder())


def _remove_strays(gateway: Gateway, collection: str, space: str, after: str | None) -> str | None:
    params = {"space": space, "collection": collection, "after": after, "limit": BATCH}
    page = SpecimenRefs.model_validate_json(gateway.peers.search.call("GET", "/v1/points", params=params).content)
    with gateway.catalogue.reading() as session:
        known = set(session.scalars(select(SpecimenRow.id).where(among(page.specimens))))
    gateway.indexer.send(ref for ref in page.specimens if ref.id not in known)
    return page.next


def rebuild_lost_indexes(gateway: Gateway) -> None:
    """An index that was deleted, or left out of a restore, fills again by itself."""
    gateway.indexer.catch_up()
    with gateway.catalogue.reading() as session:
        for collection in session.scalars(select(IndexRow.collection).distinct()).all():
            if any(_is_incomplete(gateway, session, index) for index in ready_indexes(session, collection)):
                jobs.start(gateway, REBUILD, collection)


def _is_incomplete(gateway: Gateway, session: Session, index: IndexRow) -> bool:
    with_image = select(func.count()).where(SpecimenRow.collection == index.collection, SpecimenRow.images.any())
    params = {"space": index.space, "collection": index.collection}
    indexed: int = gateway.peers.search.call("GET", "/v1/points/count", params=params).json()["count"]
    return indexed != session.scalar(with_image)
