"""What other sheets say that an untranscribed one might. Nothing here writes to a record."""

from collections.abc import Iterator
from dataclasses import dataclass

from sqlalchemy import select
from sqlalchemy.orm import Session

from vasculum.api.curation import Basis, Suggestion, Suggestions
from vasculum.api.search import Scope, Sheet
from vasculum.darwin_core import TERM_CLASS, Record
from vasculum.reading import SURE
from vasculum.text import plain_words
from vasculum.wire.analysis import LOOKALIKE
from vasculum.wire.index import Query
from vasculum_gateway import scope
from vasculum_gateway.catalogue.tables import SpecimenRow
from vasculum_gateway.curation.gatherings import Gathering, gathering_of
from vasculum_gateway.curation.pictures import Pictures
from vasculum_gateway.gateway import Gateway
from vasculum_gateway.keys import Caller
from vasculum_gateway.similar import nearest
from vasculum_gateway.text_search import mentions
from vasculum_gateway.views import is_withheld, shown_specimen

_DATE = ("eventDate", "year", "month", "day")
_NAME = ("scientificName", "scientificNameAuthorship", "family", "genus", "specificEpithet", "infraspecificEpithet")
_POINT = ("decimalLatitude", "decimalLongitude", "geodeticDatum", "coordinateUncertaintyInMeters")
_COUNTRY = ("country", "countryCode")
# A verbatim term says what stands on one label, and a duplicate's label may differ.
_OF_A_GATHERING = {
    *(term for term, kind in TERM_CLASS.items() if kind in ("Event", "Location") and not term.startswith("verbatim")),
    *("recordedBy", "recordNumber", "associatedTaxa", "occurrenceRemarks", *_NAME),
}
_OF_A_JOURNEY = (*_DATE, *_COUNTRY, "stateProvince", "county", "municipality", "locality")
_OF_A_REGION = ("year", *_COUNTRY, "stateProvince")
_REACH, _REACH_OF_ONE = 10, 2  # in collecting numbers: with a neighbour on each side, and with only one
_MOST_DAYS = 60
_MOST_SOURCES = 5


@dataclass(frozen=True)
class _Settled:
    """A specimen, and those of its values that a person gave or checked, or that were read for sure."""

    row: SpecimenRow
    values: Record


def suggest(gateway: Gateway, caller: Caller, row: SpecimenRow) -> Suggestions:
    if is_withheld(row, caller):
        return Suggestions(suggestions=[])
    own, offers = _settled(row, caller), []
    with gateway.catalogue.reading() as session:
        for copy in _copies(gateway, session, caller, row):
            offers.append(_offer("image", own, [source := _settled(copy, caller)], source.values))
        if gathering := gathering_of(row.record):
            series = _series(session, caller, row, gathering)
            for duplicate in [pk for pk, other in series if other.may_be(gathering)][:_MOST_SOURCES]:
                source = _settled(session.get_one(SpecimenRow, duplicate), caller)
                offers.append(_offer("gathering", own, [source], source.values))
            sides = [_settled(session.get_one(SpecimenRow, pk), caller) for pk in _either_side(series, gathering)]
            offers.append(_offer("neighbouring numbers", own, sides, shared_by([side.values for side in sides])))
    return Suggestions(suggestions=[offer for offer in offers if offer.values])


def shared_by(neighbours: list[Record]) -> Record:
    """What holds for the numbers before and after holds in between. One side vouches only for the region."""
    if not neighbours:
        return {}
    first, last = neighbours[0], neighbours[-1]
    terms = _OF_A_JOURNEY if len(neighbours) == 2 else _OF_A_REGION
    shared = {term: first[term] for term in terms if term in first and term in last and _same(first[term], last[term])}
    for wider, narrower in (("year", "month"), ("month", "day")):
        if wider not in shared:
            shared.pop(narrower, None)
    return shared


def _offer(basis: Basis, own: _Settled, sources: list[_Settled], values: Record) -> Suggestion:
    """Parts of a name, date or position are not mixed into one that the sheet states otherwise."""
    offered = {term: value for term, value in values.items() if term in _OF_A_GATHERING}
    for parts in (_NAME, _DATE, _POINT, _COUNTRY):
        if any(term in own.values and term in values and not _same(own.values[term], values[term]) for term in parts):
            offered = {term: value for term, value in offered.items() if term not in parts}
    return Suggestion(
        basis=basis,
        sources=[Sheet(collection=each.row.collection, id=each.row.id, record=each.row.record) for each in sources],
        values={
            term: value
            for term, value in offered.items()
            if term not in own.values
            and term not in own.row.corrected
            and not _same(own.row.record.get(term, ""), value)
        },
    )


def _settled(row: SpecimenRow, caller: Caller) -> _Settled:
    shown = shown_specimen(row, caller)
    unchecked = set() if row.reviewed_at else {term for term, layer in shown.sources.items() if layer == "read"}
    doubtful = {term for term in unchecked if shown.confidence.get(term, 0) < SURE}
    return _Settled(row, {term: value for term, value in shown.record.items() if term not in doubtful})


def _series(session: Session, caller: Caller, row: SpecimenRow, own: Gathering) -> list[tuple[int, Gathering]]:
    """The same collector's sheets with numbers close to this one's, nearest first."""
    terms = ("recordedBy", "recordNumber", *_DATE)
    query = select(SpecimenRow.pk, SpecimenRow.collection, *(SpecimenRow.record[term] for term in terms))
    query = query.where(mentions(own.collector.surname, caller), SpecimenRow.pk != row.pk)
    found = []
    for pk, collection, *values in session.execute(
        query if caller.sees_protected else query.filter_by(protected=False)
    ):
        other = gathering_of({term: value for term, value in zip(terms, values, strict=True) if value is not None})
        if other and caller.may_see(collection) and is_near(own, other):
            found.append((pk, other))
    return sorted(found, key=lambda each: (abs(each[1].number.serial - own.number.serial), each[0]))


def is_near(own: Gathering, other: Gathering) -> bool:
    return (
        other.number.series == own.number.series
        and abs(other.number.serial - own.number.serial) <= _REACH
        and other.collector.may_be(own.collector)
        and other.days_from(own) <= _MOST_DAYS
    )


def _either_side(series: list[tuple[int, Gathering]], own: Gathering) -> list[int]:
    before = [(pk, other) for pk, other in series if other.number.serial < own.number.serial][:1]
    after = [(pk, other) for pk, other in series if other.number.serial > own.number.serial][:1]
    if before and after:
        return [before[0][0], after[0][0]] if before[0][1].days_from(after[0][1]) <= _MOST_DAYS else []
    return [pk for pk, other in before + after if abs(other.number.serial - own.number.serial) <= _REACH_OF_ONE]


def _copies(gateway: Gateway, session: Session, caller: Caller, row: SpecimenRow) -> Iterator[SpecimenRow]:
    if not row.images or not (searched := scope.resolve(gateway, caller, Scope())):
        return
    if row.collection not in searched.collections:
        searched = scope.resolve(gateway, caller, Scope(), row.collection) or searched
    query = Query(collections=searched.collections, limit=_MOST_SOURCES, exclude=scope.reference_to(row))
    hits = nearest(gateway, scope.vector_of(gateway, caller, row, searched.index, None), query)
    pictures = Pictures(gateway.images.thumbnail)
    for other in scope.rows_of(session, (hit for hit in hits if hit.score >= LOOKALIKE)).values():
        if not is_withheld(other, caller) and pictures.same(row.images[0].sha256, other.images[0].sha256):
            yield other


def _same(one: object, other: object) -> bool:
    return plain_words(one) == plain_words(other) if isinstance(one, str) else one == other
