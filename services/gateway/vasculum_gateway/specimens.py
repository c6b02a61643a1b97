"""Finds, makes and saves specimen rows. Every write to a specimen ends in `save`."""

import uuid
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache
from typing import Any

from sqlalchemy import Select, delete, insert, select
from sqlalchemy.orm import Session

from vasculum.errors import BadInput, NotFound
from vasculum.taxa import species_of
from vasculum_gateway.catalogue.exchange import SpecimenKeyRow
from vasculum_gateway.catalogue.tables import BacklogRow, Row, SpecimenImageRow, SpecimenRow, SpecimenTextRow, now
from vasculum_gateway.doubt import doubt_of
from vasculum_gateway.identifiers import keys_of
from vasculum_gateway.layers import merge
from vasculum_gateway.protection import is_protected
from vasculum_gateway.text_search import entry_of

MAX_ID_CHARACTERS = 200
_LONGEST_NAME = 200  # PostgreSQL indexes no long text
SUBROUTES = ("image", "thumbnail", "similar", "identify", "mask", "changes", "suggestions", "tiles", "undo")


def check_id(specimen_id: str) -> None:
    if not 0 < len(specimen_id) <= MAX_ID_CHARACTERS or not specimen_id.isprintable() or not specimen_id.strip(". "):
        raise BadInput(f"A specimen id is 1 to {MAX_ID_CHARACTERS} printable characters, and not only dots or spaces.")
    if "/" in specimen_id and specimen_id.rpartition("/")[2] in SUBROUTES:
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
    was_protected, is_new = row.protected, row.pk is None
    with session.no_autoflush:
        mates = _sheet_mates(session, row)
        derive(row, protected_names, any(is_protected(mate, protected_names) for mate in mates))
    session.add(row)
    session.flush()
    if not is_new:
        session.execute(delete(SpecimenKeyRow).filter_by(specimen_pk=row.pk))
    _insert_keys(session, [row])
    if row.images:
        session.add(BacklogRow(collection=row.collection, id=row.id))
    if was_protected or row.protected:
        for mate in mates:
            if should_be_protected(session, mate, protected_names) != mate.protected:
                save(session, mate, protected_names)


def save_new(session: Session, rows: Sequence[SpecimenRow]) -> None:
    """Many at once that have no image and have been through `derive`: several times faster than `save`."""
    if not rows:
        return
    insert_rows(session, SpecimenRow, [_values(row) for row in rows])
    stored = select(SpecimenRow.id, SpecimenRow.pk).filter_by(collection=rows[0].collection)
    pks = dict(session.execute(stored.where(SpecimenRow.id.in_([row.id for row in rows]))).all())
    for row in rows:
        row.pk = pks[row.id]
    # RETURNING makes it one statement, after which the full-text index is written once and not for every row.
    texts = [{"specimen_pk": row.pk, "words": row.text.words} for row in rows]
    session.connection().execute(insert(SpecimenTextRow).returning(SpecimenTextRow.specimen_pk), texts).all()
    _insert_keys(session, rows)


def derive(row: SpecimenRow, protected_names: Collection[str], shares_protected_sheet: bool = False) -> None:
    reading = row.reading or {}
    merged = merge(reading.get("record", {}), row.supplied, row.corrected)
    record = row.record = {**merged.record, "occurrenceID": row.supplied.get("occurrenceID", row.occurrence_id)}
    names = (record.get("family"), record.get("genus"), species_of(record))
    row.family, row.genus, row.species = (str(name)[:_LONGEST_NAME] if name else None for name in names)
    row.protected = shares_protected_sheet or is_protected(row, protected_names)
    row.doubt = doubt_of(merged, reading, row.supplied, row.corrected)
    row.revision, row.updated_at = row.revision + 1, now()
    row.text = row.text or SpecimenTextRow()
    row.text.words = entry_of(row.id, reading.get("text", ""), record, row.protected)


def save_replacing(session: Session, row: SpecimenRow, protected_names: Collection[str]) -> None:
    """For a new record or scan, which may have displaced the name that made the locality protected."""
    was_protected = row.revision and row.protected
    save(session, row, protected_names)
    if was_protected and not row.protected:
        row.flagged = True
        save(session, row, protected_names)


def should_be_protected(session: Session, row: SpecimenRow, protected_names: Collection[str]) -> bool:
    return any(is_protected(each, protected_names) for each in (row, *_sheet_mates(session, row)))


def _sheet_mates(session: Session, row: SpecimenRow) -> Sequence[SpecimenRow]:
    """The collection's other specimens on the same image, whose labels the image and its reading show too."""
    if not row.images:
        return []
    same_image = SpecimenImageRow.sha256.in_([link.sha256 for link in row.images])
    mates = session.scalars(select(SpecimenRow).join(SpecimenImageRow).where(same_image, SpecimenRow.pk != row.pk))
    return [mate for mate in mates.unique() if mate.collection == row.collection]


def insert_rows(session: Session, table: type[Row], values: Sequence[Mapping[str, Any]]) -> None:
    if values:
        session.connection().execute(insert(table), values)


def _insert_keys(session: Session, rows: Sequence[SpecimenRow]) -> None:
    keys = [{"specimen_pk": row.pk, "key": key} for row in rows for key in keys_of(row)]
    insert_rows(session, SpecimenKeyRow, keys)


def _values(row: Row) -> dict[str, Any]:
    return {name: vars(row).get(name) for name in _columns(type(row))}


@cache
def _columns(table: type[Row]) -> list[str]:
    return [column.name for column in table.__table__.columns if not column.primary_key]
