"""Joins two engines' readings: agreement raises confidence, and disagreement goes to review."""

from collections.abc import Mapping, Sequence

from vasculum.darwin_core import TERM_CLASS, TERMS
from vasculum.reading import Reading
from vasculum_reader.engines.support import same

DISPUTED = 0.5
_WORTH_FILLING = 0.5

_NAME = ("scientificName", *(term for term in TERMS if TERM_CLASS[term] in ("Taxon", "Identification")))
_FACTS = (
    _NAME,
    ("eventDate", "verbatimEventDate", "year", "month", "day", "startDayOfYear", "endDayOfYear"),
    ("countryCode", "country", "continent", "stateProvince", "county", "municipality"),
    ("locality", "verbatimLocality"),
    ("minimumElevationInMeters", "maximumElevationInMeters", "verbatimElevation"),
    (
        *("decimalLatitude", "decimalLongitude", "verbatimCoordinates", "verbatimLatitude", "verbatimLongitude"),
        *("geodeticDatum", "coordinateUncertaintyInMeters", "coordinatePrecision", "verbatimCoordinateSystem"),
    ),
)
"""Terms that state one fact, led by the main one. Taken from two engines, they could contradict each other."""


def merge(first: Reading, second: Reading, engine: str, ceilings: Mapping[str, float]) -> Reading:
    """`ceilings` is the confidence each of the second's terms would have if read perfectly.

    Agreement removes the doubt of reading, not that of meaning: two engines that see 3/4/50 know no more than one.
    """
    merged = first.model_copy(deep=True)
    for fact in [*_FACTS, *((term,) for term in second.record if not any(term in fact for fact in _FACTS))]:
        shared = [term for term in dict.fromkeys(fact) if term in first.record and term in second.record]
        disputed = [term for term in shared if not same(first.record[term], second.record[term])]
        if not disputed:
            _take(merged, second, _gaps(fact, first, second, bool(shared)))
        elif _outweighs(second, first, disputed[0]):
            _take(merged, second, fact)
        if fact is _NAME:
            _join_histories(merged, first, second)
        for term in shared:
            one, other = first.confidence.get(term, 0), second.confidence.get(term, 0)
            if term not in disputed:
                merged.confidence[term] = max(one, min(_agreed(one, other), ceilings.get(term, 0)))
        if disputed:
            _send_to_review(merged, [term for term in fact if term in disputed or _rests_on(term, disputed, shared)])
            term = disputed[0]
            merged.warnings.append(
                f'The engines disagree on {term}: "{first.record[term]}", but {engine} reads "{second.record[term]}".'
            )
    merged.warnings += [warning for warning in second.warnings if warning not in merged.warnings]
    return merged


def _agreed(one: float, other: float) -> float:
    """Less than for independent witnesses: a blot misleads both."""
    return round(max(one, other) + (1 - max(one, other)) * 0.8 * min(one, other), 3)


def _gaps(fact: Sequence[str], first: Reading, second: Reading, linked: bool) -> list[str]:
    """What only the second has, unless nothing shows that the two speak of the same thing."""
    offered = [term for term in fact if term in second.record and term not in first.record]
    if not linked and any(term in first.record and not term.startswith("verbatim") for term in fact[:2]):
        return []
    return [term for term in offered if second.confidence.get(term, 0) >= _WORTH_FILLING]


def _outweighs(second: Reading, first: Reading, term: str) -> bool:
    return not _from_barcode(first, term) and second.confidence.get(term, 0) > first.confidence.get(term, 0)


def _from_barcode(reading: Reading, term: str) -> bool:
    return term in reading.evidence and reading.evidence[term].origin == "barcode"


def _take(merged: Reading, source: Reading, terms: Sequence[str]) -> None:
    for part in ("record", "confidence", "evidence"):
        into, taken = getattr(merged, part), getattr(source, part)
        for term in terms:
            if term in taken:
                into[term] = taken[term]
            else:
                into.pop(term, None)


def _join_histories(merged: Reading, first: Reading, second: Reading) -> None:
    """The history must hold the name that the record has."""
    name = merged.record.get("scientificName")
    if name != first.record.get("scientificName") and name not in [i.scientificName for i in merged.identifications]:
        theirs = [each for each in second.identifications if each.scientificName == name]
        merged.identifications += [each.model_copy(update={"label": None}) for each in theirs[-1:]]


def _rests_on(term: str, disputed: Sequence[str], shared: Sequence[str]) -> bool:
    """A term that only one engine has is in doubt when the fact's main term is."""
    return term not in shared and disputed[0] == shared[0]


def _send_to_review(merged: Reading, terms: Sequence[str]) -> None:
    for term in terms:
        if term in merged.record and not _from_barcode(merged, term):
            merged.confidence[term] = min(merged.confidence.get(term, DISPUTED), DISPUTED)
