"""Batches of sheets, each in one person's hands."""

from sqlalchemy import func, insert, literal, select
from sqlalchemy.orm import Session

from vasculum.api.review import Batch, NewBatch
from vasculum.errors import BadInput, Conflict, NotFound
from vasculum_gateway.catalogue.review import BatchRow, MemberRow
from vasculum_gateway.catalogue.tables import KeyRow, SpecimenRow
from vasculum_gateway.keys import Caller
from vasculum_gateway.review.selection import WAITING, in_batch, matching


def get(session: Session, collection: str, batch_id: int) -> BatchRow:
    if not (row := session.scalar(select(BatchRow).filter_by(collection=collection, pk=batch_id))):
        raise NotFound(f"The collection {collection!r} has no batch {batch_id}.")
    return row


def create(session: Session, collection: str, new: NewBatch, caller: Caller) -> BatchRow:
    selected = matching(session, collection, new.selection, caller)
    batch = BatchRow(collection=collection, name=new.name)
    assign(session, batch, new.assignee)
    session.add(batch)
    session.flush()
    free = select(SpecimenRow.pk, literal(batch.pk)).where(*selected, WAITING, ~in_batch())
    session.execute(
        insert(MemberRow).from_select(["specimen_pk", "batch_pk"], free.order_by(SpecimenRow.id).limit(new.size))
    )
    if not describe(session, batch).specimens:
        raise Conflict("Every sheet of this selection is reviewed, has no image, or is already in a batch.")
    return batch


def assign(session: Session, batch: BatchRow, assignee: str | None) -> None:
    if assignee is not None and assignee not in writers(session, batch.collection):
        raise BadInput(f"Nobody named {assignee!r} holds a key that may write to {batch.collection!r}.")
    batch.assignee = assignee


def writers(session: Session, collection: str) -> set[str]:
    keys = session.scalars(select(KeyRow).where(KeyRow.role != "read", ~KeyRow.revoked))
    return {key.holder for key in keys if key.collections is None or collection in key.collections}


def describe(session: Session, batch: BatchRow) -> Batch:
    sampled = MemberRow.sampled.is_not(None)
    counts = {
        "specimens": func.count(),
        "waiting": func.count().filter(WAITING),
        "sampled": func.count().filter(sampled),
        "sample_waiting": func.count().filter(WAITING & sampled),
    }
    query = select(*counts.values()).join_from(MemberRow, SpecimenRow).where(MemberRow.batch_pk == batch.pk)
    counted = dict(zip(counts, session.execute(query).one(), strict=True))
    return Batch(id=batch.pk, name=batch.name, assignee=batch.assignee, created_at=batch.created_at, **counted)
