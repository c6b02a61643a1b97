"""Collections and their settings."""

import re

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from vasculum.api.specimens import Collection, CollectionSettings
from vasculum.errors import BadInput, NotFound
from vasculum_gateway import specimens
from vasculum_gateway.catalogue.tables import CollectionRow, SpecimenRow
from vasculum_gateway.keys import Caller
from vasculum_gateway.protection import is_protected, protected_names


def get(session: Session, name: str) -> CollectionRow:
    if not (row := session.get(CollectionRow, name)):
        raise NotFound(f"There is no collection {name!r}. Create it with PUT /v1/collections/{name}.")
    return row


def settings_of(row: CollectionRow) -> CollectionSettings:
    return CollectionSettings.model_validate(row.settings)


def visible_to(session: Session, caller: Caller) -> list[CollectionRow]:
    return [row for row in session.scalars(select(CollectionRow).order_by("name")) if caller.may_see(row.name)]


def describe(session: Session, row: CollectionRow) -> Collection:
    count = session.scalar(select(func.count()).where(SpecimenRow.collection == row.name))
    return Collection(name=row.name, settings=settings_of(row), specimens=count or 0)


def configure(session: Session, name: str, changes: CollectionSettings) -> CollectionRow:
    """Settings that the request leaves out stay as they are, so that a repeated PUT cannot lift a protection."""
    if not re.fullmatch(r"\w[\w.-]{0,63}", name):
        raise BadInput("A collection's name is 1 to 64 letters, digits, '_', '.' or '-', and starts with none of '.-'.")
    row = session.get(CollectionRow, name) or CollectionRow(name=name, settings={}, protected_names=[])
    row.settings = row.settings | changes.model_dump(mode="json", include=changes.model_fields_set)
    session.add(row)
    if (names := protected_names(settings_of(row))) != row.protected_names:
        row.protected_names = names
        _protect_anew(session, name, set(names))
    return row


def _protect_anew(session: Session, collection: str, names: set[str]) -> None:
    for rows in specimens.in_pages(session, collection):
        for row in rows:
            if is_protected(row, names) != row.protected:
                specimens.save(session, row, names)
