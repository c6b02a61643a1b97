"""Finds, makes and saves specimen rows. Every write to a specimen ends in `save`."""

import uuid
from collections.abc import Collection, Iterator

from sqlalchemy import Select, select
from sqlalchemy.orm import Session

from vasculum.errors import BadInput, NotFound
from vasculum.reading import SURE
from vasculum.taxa import species_of
from vasculum_gateway.catalogue.tables import BacklogRow, SpecimenRow, now
from vasculum_gateway.layers import merge
from vasculum_gateway.protection import is_protected
from vasculum_gateway.text_search import index_words

MAX_ID_CHARACTERS = 200
SUBROUTES = ("image", "thumbnail", "similar", "identify", "mask", "changes", "suggestions", "tiles", "undo")
_CORE_TERMS = ("scientificName", "recordedBy", "eventDate", "countryCode")


def check_id(specimen_id: str) -> None:
    if not 0 < len(specimen_id) <= MAX_ID_CHARACTERS or not specimen_id.isprintable() or not specimen_id.strip(". "):
        raise BadInput(f"A specimen id is 1 to {MAX_ID_CHARACTERS} printable characters, and not only dots or spaces.")
    if specimen_id.endswith(tuple(f"/{name}" for name in SUBROUTES)):
        raise BadInput(f"The id {specimen_id!r} ends like one of a specimen's routes.")


def find(session: Session, collection: str, specimen_id: str) -> SpecimenRow | None:
    return session.scalar(select(SpecimenRow).filter_by(collection=collection, id=specimen_id))


def get(session: Session, collection: str, specimen_id: str) -> SpecimenRow:
    if not (row := find(session, collection, specimen_id)):
        raise NotFound(f"The collection {collection!r} has no specimen {specimen_id!r}.")
    return row


def page(collection: str, after: str | None, limit: int) -> Select[SpecimenRow]:
    query = select(SpecimenRow).filter_by(collection=collection).where(SpecimenRow.id > (after or ""))
    return query.order_by(SpecimenRow.id).limit(limit)


def in_pages(session: Session, collection: str, size: int = 500) -> Iterator[list[SpecimenRow]]:
    after = None
    while rows := list(session.scalars(page(collection, after, size))):
        after = rows[-1].id
        yield rows


def new(collection: str, specimen_id: str) -> SpecimenRow:
    check_id(specimen_id)
    return SpecimenRow(
        collection=collection,
        id=specimen_id,
        revision=0,
        created_at=now(),
        occurrence_id=str(uuid.uuid4()),
        flagged=False,
        corrected={},
        supplied={},
        supplied_identifications=[],
        supplied_extras={},
        images=[],
    )


def save(session: Session, row: SpecimenRow, protected_names: Collection[str]) -> None:
    """Works out everything that follows from the row's layers, and notes that the index must catch up."""
    reading = row.reading or {}
    merged = merge(reading.get("record", {}), row.supplied, row.corrected)
    row.record = {"occurrenceID": row.occurrence_id, **merged.record}
    row.family, row.genus, row.species = row.record.get("family"), row.record.get("genus"), species_of(row.record)
    row.protected = is_protected(row, protected_names)
    read = [value for term, value in reading.get("confidence", {}).items() if merged.sources.get(term) == "read"]
    row.doubt = sum(1 - value for value in read if value < SURE) + sum(term not in row.record for term in _CORE_TERMS)
    row.revision, row.updated_at = row.revision + 1, now()
    index_words(row)
    session.add(row)
    if row.images:
        session.add(BacklogRow(collection=row.collection, id=row.id))
