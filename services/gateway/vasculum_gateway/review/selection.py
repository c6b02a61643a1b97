"""Turns a filter into conditions on the catalogue's specimens."""

from collections.abc import Iterator
from typing import TypeAlias

from sqlalchemy import ColumnElement, func, select
from sqlalchemy.orm import Session

from vasculum import facts
from vasculum.api.review import Selection, SpecimenFilter
from vasculum.taxa import RANKS, name_at
from vasculum.text import plain_words
from vasculum_gateway import collections
from vasculum_gateway.catalogue.review import MemberRow
from vasculum_gateway.catalogue.tables import SpecimenRow
from vasculum_gateway.keys import Caller
from vasculum_gateway.text_search import has_facets, mentions

Condition: TypeAlias = ColumnElement[bool]

WAITING = SpecimenRow.reviewed_at.is_(None) & SpecimenRow.reading.is_not(None)
STATES: dict[str, Condition] = {
    "waiting": WAITING,
    "sure": WAITING & (SpecimenRow.doubt == 0),
    "doubtful": WAITING & (SpecimenRow.doubt > 0),
    "reviewed": SpecimenRow.reviewed_by.is_not(None),
    "unseen": SpecimenRow.reviewed_at.is_not(None) & SpecimenRow.reviewed_by.is_(None),
}


def matching(session: Session, collection: str, wanted: SpecimenFilter, caller: Caller) -> list[Condition]:
    return [SpecimenRow.collection == collections.get(session, collection).name, *_conditions(wanted, caller)]


def in_batch(*conditions: Condition) -> Condition:
    return SpecimenRow.pk.in_(select(MemberRow.specimen_pk).where(*conditions))


def count(session: Session, *conditions: Condition) -> int:
    return session.scalar(select(func.count()).select_from(SpecimenRow).where(*conditions)) or 0


def _conditions(wanted: SpecimenFilter, caller: Caller) -> Iterator[Condition]:
    yield mentions(wanted.q, caller)
    yield has_facets(_facets(wanted))
    for rank in RANKS:
        if typed := getattr(wanted, rank).strip():
            yield func.lower(getattr(SpecimenRow, rank)) == (name_at(rank, typed) or typed).lower()
    if wanted.year_from or wanted.year_to:  # no finer, since a protected specimen shows only its year
        year = func.substr(SpecimenRow.record["eventDate"].as_string(), 1, 4)
        yield year.between(str(wanted.year_from or 1000), str(wanted.year_to or 9999))
    if wanted.state:
        yield STATES[wanted.state]
    if wanted.has_image is not None:
        yield SpecimenRow.images.any() if wanted.has_image else ~SpecimenRow.images.any()
    if wanted.batch is not None:
        yield in_batch(MemberRow.batch_pk == wanted.batch)
    if isinstance(wanted, Selection) and wanted.ids is not None:
        yield SpecimenRow.id.in_(wanted.ids)


def _facets(wanted: SpecimenFilter) -> Iterator[tuple[str, list[str]]]:
    if plain_words(wanted.country):
        yield "country", facts.country_keys(wanted.country)
    yield from ((kind, [word]) for kind, word in facts.facets({"recordedBy": wanted.collector}))
    yield from (("type", [kind]) for kind in plain_words(wanted.type_status))
