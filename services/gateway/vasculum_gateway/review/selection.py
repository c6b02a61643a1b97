"""Turns a filter into conditions on the catalogue's specimens."""

from collections.abc import Callable, Iterator
from typing import TypeAlias

from sqlalchemy import ColumnElement, func, select
from sqlalchemy.orm import Session

from vasculum.api.review import Selection, SpecimenFilter
from vasculum.facts import country_key, type_words
from vasculum.taxa import RANKS, name_at
from vasculum.text import plain_words
from vasculum_gateway import collections
from vasculum_gateway.catalogue.review import MemberRow
from vasculum_gateway.catalogue.tables import SpecimenRow
from vasculum_gateway.keys import Caller
from vasculum_gateway.text_search import mentions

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
    conditions = [SpecimenRow.collection == collections.get(session, collection).name, *_plain(wanted, caller)]

    def where(term: str, test: Callable[[str], bool]) -> Condition:
        """SQL cannot fold accents or know a country's names, so the term's distinct values are tested here."""
        values = session.scalars(select(_text(term)).where(*conditions).distinct())
        return _text(term).in_([value for value in values if value and test(value)])

    # Catalogues write "A. Berg 4711", and a protected specimen's number must not be found by trying.
    if names := {word for word in plain_words(wanted.collector) if word.isalpha()}:
        conditions.append(where("recordedBy", lambda value: names <= set(plain_words(value))))
    if country := country_key(wanted.country):
        by_code, by_name = (where(term, lambda it: country_key(it) == country) for term in ("countryCode", "country"))
        conditions.append(by_code | by_name)
    if kinds := set(plain_words(wanted.type_status)):
        conditions.append(where("typeStatus", lambda value: kinds <= set(type_words({"typeStatus": value}))))
    return conditions


def in_batch(*conditions: Condition) -> Condition:
    return SpecimenRow.pk.in_(select(MemberRow.specimen_pk).where(*conditions))


def count(session: Session, *conditions: Condition) -> int:
    return session.scalar(select(func.count()).select_from(SpecimenRow).where(*conditions)) or 0


def _plain(wanted: SpecimenFilter, caller: Caller) -> Iterator[Condition]:
    if wanted.q:
        yield mentions(wanted.q, caller)
    for rank in RANKS:
        if typed := getattr(wanted, rank).strip():
            yield func.lower(getattr(SpecimenRow, rank)) == (name_at(rank, typed) or typed).lower()
    if wanted.year_from or wanted.year_to:  # no finer, since a protected specimen shows only its year
        year = func.substr(_text("eventDate"), 1, 4)
        yield year.between(str(wanted.year_from or 1000), str(wanted.year_to or 9999))
    if wanted.state:
        yield STATES[wanted.state]
    if wanted.has_image is not None:
        yield SpecimenRow.images.any() if wanted.has_image else ~SpecimenRow.images.any()
    if wanted.batch is not None:
        yield in_batch(MemberRow.batch_pk == wanted.batch)
    if isinstance(wanted, Selection) and wanted.ids is not None:
        yield SpecimenRow.id.in_(wanted.ids)


def _text(term: str) -> ColumnElement[str]:
    return SpecimenRow.record[term].as_string()  # type: ignore[no-any-return]
