"""Merges what the machine read, what the herbarium supplied and what a person corrected. The later layer wins.

Terms hang together: a name has parts, as has a date. The merge never joins halves that nobody put together.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import takewhile
from typing import TypeAlias

from vasculum.api.specimens import Corrections, Disagreement, Layer
from vasculum.darwin_core import TERM_CLASS, Record, Value
from vasculum.facts import date_span
from vasculum.text import plain_words
from vasculum_gateway.agreement import agree, is_placeholder, iso_country, parts_of_name

Values: TypeAlias = Mapping[str, Value | None]

DATE_PARTS = ("year", "month", "day")
RANK_MARKS = {"subspecies": "subsp.", "variety": "var.", "form": "f."}
_NAME_PARTS = ("genus", "specificEpithet", "infraspecificEpithet")
_ABOVE_GENUS = ("order", "superfamily", "family", "subfamily", "tribe", "subtribe", "higherClassification")
_OF_THE_NAME = (
    *({term for term, kind in TERM_CLASS.items() if kind == "Taxon"} - {"kingdom", "phylum", "class"})
    - {"scientificName", "nomenclaturalCode", *_ABOVE_GENUS, *_NAME_PARTS},
    "identificationQualifier",
)
_DETERMINER = ("identifiedBy", "dateIdentified")
_POINT = ("decimalLatitude", "decimalLongitude")
_OF_THE_POINT = ("coordinatePrecision", "coordinateUncertaintyInMeters")
_ELEVATION = ("minimumElevationInMeters", "maximumElevationInMeters")
_DAYS = (*DATE_PARTS, "startDayOfYear", "endDayOfYear")

# When a later layer changes a term, what earlier layers said of these no longer holds.
_FOLLOWERS: dict[str, tuple[str, ...]] = {
    "scientificName": (*_NAME_PARTS, *_OF_THE_NAME),
    "genus": ("scientificName", *_ABOVE_GENUS, *_OF_THE_NAME),
    "specificEpithet": ("scientificName", "infraspecificEpithet", *_OF_THE_NAME),
    "infraspecificEpithet": ("scientificName", "scientificNameAuthorship", "acceptedNameUsage", "taxonomicStatus"),
    "eventDate": _DAYS,
    **dict.fromkeys(DATE_PARTS, ("eventDate", "startDayOfYear", "endDayOfYear")),
    "country": ("countryCode",),
    "countryCode": ("country",),
    **dict.fromkeys(_POINT, _OF_THE_POINT),
}
# A person who mends one part has seen the others. The herbarium's catalogue has not seen the reading.
_FOLLOWERS_UNSEEN: dict[str, tuple[str, ...]] = {
    "genus": (*_NAME_PARTS, *_DETERMINER),
    "specificEpithet": _DETERMINER,
    **dict.fromkeys(DATE_PARTS, DATE_PARTS),
    **dict.fromkeys(_POINT, (*_POINT, "geodeticDatum")),
    **dict.fromkeys(_ELEVATION, _ELEVATION),
    "countryCode": ("continent", "stateProvince", "county", "municipality"),
}
WHOLE_OF = {**dict.fromkeys(_NAME_PARTS, "scientificName"), **dict.fromkeys(DATE_PARTS, "eventDate")}


@dataclass
class Merged:
    record: Record = field(default_factory=dict)
    sources: dict[str, Layer] = field(default_factory=dict)

    def lay(self, layer: Layer, given: Values) -> None:
        values = {**_implied_by(given), **given}
        if self.record:
            self._clear(_outdated(self.record, values, seen=layer == "corrected"))
            self._change_author(layer, given)
        if None in values.values():
            self._clear([term for term, value in values.items() if value is None])
        self._set(layer, {term: value for term, value in values.items() if value is not None})
        for whole, compose in (("scientificName", _composed_name), ("eventDate", _composed_date)):
            if whole not in self.record and whole not in given and (value := compose(self.record)):
                laid = any(WHOLE_OF.get(term) == whole for term in given)
                self._set(layer if laid else "read", {whole: value})

    def _change_author(self, layer: Layer, given: Values) -> None:
        name, old = str(self.record.get("scientificName", "")), str(self.record.get("scientificNameAuthorship", ""))
        new = given.get("scientificNameAuthorship", old)
        if old and new != old and name.endswith(f" {old}"):
            self._set(layer, {"scientificName": f"{name.removesuffix(old)}{new or ''}".strip()})

    def _set(self, layer: Layer, values: Record) -> None:
        self.record |= values
        self.sources |= dict.fromkeys(values, layer)

    def _clear(self, terms: Collection[str]) -> None:
        for term in terms:
            self.record.pop(term, None)
            self.sources.pop(term, None)


def merge(read: Record, supplied: Record, corrected: Corrections) -> Merged:
    merged = Merged()
    if read:
        merged.lay("read", read)
    merged.lay("supplied", informative(supplied, read))
    for term in supplied.keys() - merged.record.keys():
        if is_placeholder(supplied[term]) and term not in _NAME_PARTS:  # "s.n." stands where nothing better is known
            merged.record[term], merged.sources[term] = supplied[term], "supplied"
    if corrected:
        merged.lay("corrected", corrected)
    return merged


def updated(layer: Layer, old: Values, new: Values) -> Corrections:
    """One layer after more has been said in it. What the new values overtake is mended or dropped."""
    merged = Merged()
    merged.lay(layer, old)
    merged.lay(layer, new)
    implied = _implied_by(new)
    kept = {term: merged.record.get(term) for term in old if term not in implied}
    return {term: value for term, value in kept.items() if value is not None or old[term] is None} | dict(new)


def updated_record(old: Record, new: Record) -> Record:
    """The herbarium's layer after a table with some of its terms. "Unknown" does not displace what is known."""
    if not old:
        return new
    told = {term: value for term, value in new.items() if not is_placeholder(value)}
    return new | {term: value for term, value in updated("supplied", old, told).items() if value is not None}


def disagreements(read: Record, supplied: Record, corrected: Corrections) -> list[Disagreement]:
    told = informative(supplied, read)
    layers: dict[Layer, Values] = {"read": read, "supplied": told, "corrected": corrected}
    if read.keys() & {"scientificName", "eventDate"} - told.keys():  # the herbarium may have given them in parts
        layers["supplied"] = _wholes(told, read) | told
    found = []
    for term in {**layers["supplied"], **corrected}:
        values = {layer: record[term] for layer, record in layers.items() if term in record}
        first, *others = values.values()
        if not all(agree(term, first, other) for other in others):
            found.append(Disagreement(term=term, values=values))
    return found


def informative(supplied: Record, read: Record) -> Record:
    """Without "unknown" and its kin, a position of 0, 0, or a bare genus or family where the label says more."""
    kept = {term: value for term, value in supplied.items() if not is_placeholder(value)}
    if not any(kept.get(term) for term in _POINT):
        kept = {term: value for term, value in kept.items() if term not in _POINT}
    if read and "scientificName" in kept:
        filed, labelled = parts_of_name(str(kept["scientificName"])), {**_implied_by(read), **read}
        in_genus = filed == {"genus": labelled.get("genus")} and "specificEpithet" in labelled
        if in_genus or (filed.keys() == {"family"} and "genus" in labelled):
            of_filing = ("scientificName", "scientificNameAuthorship", "taxonRank")
            return {term: value for term, value in (filed | kept).items() if term not in of_filing}
    return kept


def _wholes(told: Record, read: Record) -> Record:
    wholes = {"scientificName": _composed_name(told), "eventDate": _composed_date(told)}
    differing = {WHOLE_OF[t] for t in told.keys() & read.keys() & WHOLE_OF.keys() if not agree(t, told[t], read[t])}
    return {whole: value for whole, value in wholes.items() if value and whole in differing}


def _outdated(record: Record, values: Values, seen: bool) -> set[str]:
    """The terms of the record that the values contradict, or that go with those."""
    changed = {term for term, value in values.items() if term in record and not agree(term, record[term], value)}
    countries = [iso_country(each.get("countryCode") or each.get("country")) for each in (record, values)]
    if all(countries) and countries[0] != countries[1]:
        changed |= {"country", "countryCode"}
    stale = {follower for term in changed for follower in _FOLLOWERS.get(term, ())}
    if not seen:
        stale.update(follower for term in changed for follower in _FOLLOWERS_UNSEEN.get(term, ()))
    if "genus" in changed and values["genus"] is None:
        stale.update(_NAME_PARTS)
    for part, whole in WHOLE_OF.items():
        if values.get(part) is not None and part not in record:
            stale.update(_FOLLOWERS[part] if part != "genus" else (whole,))
    if name := values.get("scientificName"):
        if "scientificName" not in record:
            stale.update(_NAME_PARTS)
        if "genus" in record and "genus" not in values:
            stale.update(_ABOVE_GENUS)
        if not _begins(record.get("scientificName", ""), name) or (seen and _respells_author(record, str(name))):
            stale.add("scientificNameAuthorship")
    if values.get("eventDate") and "eventDate" not in record:
        stale.update(_DAYS)
    low, high = (values.get(term, record.get(term)) for term in _ELEVATION)
    was_one_height = record.get(_ELEVATION[0]) == record.get(_ELEVATION[1]) and _ELEVATION[0] in changed
    if was_one_height or (isinstance(low, int | float) and isinstance(high, int | float) and low > high):
        stale.update(_ELEVATION)
    return stale


def _begins(text: Value, start: Value) -> bool:
    words = plain_words(start)
    return plain_words(text)[: len(words)] == words


def _respells_author(record: Record, name: str) -> bool:
    author = record.get("scientificNameAuthorship", "")
    old = str(record.get("scientificName", ""))
    return old.endswith(f" {author}") and plain_words(name) == plain_words(old) and not name.endswith(f" {author}")


def _implied_by(given: Values) -> Record:
    name, date = given.get("scientificName"), given.get("eventDate")
    return (parts_of_name(str(name)) if name else {}) | (parts_of_date(str(date)) if date else {})


@lru_cache(2**16)
def parts_of_date(text: str) -> Record:
    """The year, month and day that the whole of an ISO date or interval shares. Do not change the result."""
    if not (span := date_span(text)):
        return {}
    shared = takewhile(lambda part: getattr(span[0], part) == getattr(span[1], part), DATE_PARTS)
    return {part: getattr(span[0], part) for part in shared}


def _composed_name(record: Record) -> str | None:
    if "genus" not in record:
        return None
    words = [record["genus"], record.get("specificEpithet")]
    if words[1] and "infraspecificEpithet" in record:
        rank = str(record.get("taxonRank", "")).lower()
        words += [RANK_MARKS.get(rank, rank if rank.endswith(".") else None), record["infraspecificEpithet"]]
    return " ".join(str(word) for word in (*words, record.get("scientificNameAuthorship")) if word)


def _composed_date(record: Record) -> str | None:
    """As much of the date as exists: 31 April gives the month."""
    parts = [str(record.get(part, "")).zfill(2) for part in DATE_PARTS]
    dates = ("-".join(parts[:length]) for length in (3, 2, 1) if "00" not in parts[:length])
    return next(filter(date_span, dates), None)
