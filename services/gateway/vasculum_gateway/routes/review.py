from typing import Annotated

from fastapi import APIRouter, Query
from sqlalchemy import select

from vasculum.api.review import Completions, History, Overview, Queue, Undo, Vocabulary
from vasculum.api.specimens import Specimen
from vasculum.darwin_core import TERM_CLASS
from vasculum.reading import SURE
from vasculum_gateway import collections, specimens
from vasculum_gateway.access import SPECIMEN, Reader, TheGateway, Writer
from vasculum_gateway.catalogue.review import BatchRow, MemberRow
from vasculum_gateway.catalogue.tables import SpecimenRow
from vasculum_gateway.review import counts, history
from vasculum_gateway.review.selection import WAITING, count, in_batch
from vasculum_gateway.views import shown_specimen

router = APIRouter(tags=["review"])


@router.get("/v1/collections/{collection}/overview")
def get_overview(gateway: TheGateway, _: Reader, collection: str) -> Overview:
    """Counts of specimens and taxa, and the progress of review."""
    with gateway.catalogue.reading() as session:
        return counts.overview(session, collections.get(session, collection).name)


@router.get("/v1/collections/{collection}/queue")
def get_queue(
    gateway: TheGateway,
    caller: Writer,
    collection: str,
    batch: Annotated[int | None, Query(ge=0, lt=2**63)] = None,
    sample: Annotated[bool, Query(description="Only the sheets drawn for a sample")] = False,
    limit: Annotated[int, Query(ge=1, le=5000)] = 200,
) -> Queue:
    """The sheets that wait for review: those of one batch, or else the caller's and then those assigned to nobody."""
    with gateway.catalogue.reading() as session:
        wanted = [SpecimenRow.collection == collections.get(session, collection).name, WAITING]
        if batch is None:
            wanted.append(~in_batch(MemberRow.batch_pk == BatchRow.pk, BatchRow.assignee != caller.holder))
        else:
            wanted.append(in_batch(MemberRow.batch_pk == batch))
        drawn = in_batch(MemberRow.sampled.is_not(None))
        if sample:
            wanted.append(drawn)
        mine = in_batch(MemberRow.batch_pk == BatchRow.pk, BatchRow.assignee == caller.holder)
        order = (mine.desc(), SpecimenRow.doubt.desc(), SpecimenRow.id)
        rows = session.execute(select(SpecimenRow.id, drawn).where(*wanted).order_by(*order).limit(limit)).all()
        sampled = [specimen_id for specimen_id, is_drawn in rows if is_drawn]
        return Queue(ids=[row.id for row in rows], total=count(session, *wanted), sampled=sampled)


@router.get(f"{SPECIMEN}/changes")
def list_changes(gateway: TheGateway, _: Writer, collection: str, id: str) -> History:
    """Who changed what, when, and from which value."""
    with gateway.catalogue.reading() as session:
        return history.history_of(session, specimens.get(session, collection, id))


@router.post(f"{SPECIMEN}/undo")
def undo_changes(gateway: TheGateway, caller: Writer, collection: str, id: str, undo: Undo) -> Specimen:
    """Take back one revision. Refused with 409 if one of its terms has been changed again since."""
    with gateway.catalogue.writing() as session:
        row = specimens.get(session, collection, id)
        history.undo(session, row, undo.revision, caller.holder)
    return shown_specimen(row, caller)


@router.get("/v1/names")
def complete_name(
    gateway: TheGateway, prefix: Annotated[str, Query(max_length=200)], limit: Annotated[int, Query(ge=1, le=100)] = 10
) -> Completions:
    """The checklist's names that begin with the prefix. None until a checklist is imported."""
    reply = gateway.peers.reader.call("GET", "/v1/names", params={"prefix": prefix, "limit": limit})
    return Completions.model_validate_json(reply.content)


@router.get("/v1/terms")
async def list_terms() -> Vocabulary:
    """The terms that a record may hold."""
    return Vocabulary(terms=TERM_CLASS, sure=SURE)
