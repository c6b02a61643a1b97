"""Collections and their settings."""

import logging
import re
import threading
from contextlib import suppress

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from vasculum.api.specimens import Collection, CollectionSettings
from vasculum.errors import BadInput, NotFound, Unavailable
from vasculum_gateway import specimens
from vasculum_gateway.catalogue.tables import CollectionRow, SpecimenRow
from vasculum_gateway.gateway import Gateway
from vasculum_gateway.keys import Caller
from vasculum_gateway.protection import is_protected, protected_names

_NAMES_A_CALL = 1000
_REFRESH_SECONDS = 60


def get(session: Session, name: str) -> CollectionRow:
    if not (row := session.get(CollectionRow, name)):
        raise NotFound(f"There is no collection {name!r}. Check the spelling, or create it.")
    return row


def settings_of(row: CollectionRow) -> CollectionSettings:
    return CollectionSettings.model_validate(row.settings)


def visible_to(session: Session, caller: Caller) -> list[CollectionRow]:
    return [row for row in session.scalars(select(CollectionRow).order_by("name")) if caller.may_see(row.name)]


def describe(session: Session, row: CollectionRow) -> Collection:
    count = session.scalar(select(func.count()).where(SpecimenRow.collection == row.name))
    return Collection(name=row.name, settings=settings_of(row), specimens=count or 0)


def configure(gateway: Gateway, name: str, changes: CollectionSettings) -> None:
    """Settings that the request leaves out stay as they are, so that a repeated PUT cannot lift a protection."""
    if not re.fullmatch(r"\w[\w.-]{0,63}", name):
        raise BadInput("A collection's name is 1 to 64 letters, digits, '_', '.' or '-', and starts with none of '.-'.")
    if unnamed := [taxon for taxon in changes.protected_taxa if taxon.strip() and not protected_names([taxon])]:
        raise BadInput(f"{unnamed[0]!r} in protected_taxa is not the name of a family, genus or species.")
    names = _with_synonyms(gateway, changes.protected_taxa)
    with gateway.catalogue.writing() as session:
        row = session.get(CollectionRow, name) or CollectionRow(name=name, settings={}, protected_names=[])
        row.settings = row.settings | changes.model_dump(mode="json", include=changes.model_fields_set)
        session.add(row)
        if "protected_taxa" in changes.model_fields_set:
            _protect_anew(session, row, names)


def keep_protection_up(gateway: Gateway, stop: threading.Event) -> None:
    """A checklist that was imported after a list was set may know more synonyms."""
    while not stop.wait(_REFRESH_SECONDS):
        try:
            with suppress(Unavailable):
                _add_synonyms(gateway)
        except Exception:
            logging.getLogger(__name__).exception("The protected lists could not be brought up to date")


def _add_synonyms(gateway: Gateway) -> None:
    with gateway.catalogue.reading() as session:
        rows = session.scalars(select(CollectionRow)).all()
    for seen in rows:
        if added := _with_synonyms(gateway, seen.settings.get("protected_taxa", [])) - set(seen.protected_names):
            with gateway.catalogue.writing() as session:
                row = get(session, seen.name)
                if row.settings == seen.settings:
                    _protect_anew(session, row, added.union(row.protected_names))


def _with_synonyms(gateway: Gateway, taxa: list[str]) -> set[str]:
    names = list(taxa)
    for start in range(0, len(taxa), _NAMES_A_CALL):
        asked = {"names": taxa[start : start + _NAMES_A_CALL]}
        names += gateway.peers.reader.call("POST", "/v1/names/synonyms", json=asked).json()["names"]
    return set(protected_names(names))


def _protect_anew(session: Session, collection: CollectionRow, names: set[str]) -> None:
    if names == set(collection.protected_names):
        return
    collection.protected_names = sorted(names)
    for rows in specimens.in_pages(session, collection.name):
        for row in rows:
            own = is_protected(row, names)
            if own != row.protected and (own or not specimens.should_be_protected(session, row, names)):
                specimens.save(session, row, names)
