"""Merges what the machine read, what the herbarium supplied and what a person corrected. The later layer wins."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from vasculum.api.specimens import Corrections, Disagreement, Layer
from vasculum.darwin_core import Record, Value
from vasculum.taxa import name_parts
from vasculum.text import plain_words

_PLACEHOLDERS = {
    *("", "unknown", "undetermined", "unidentified", "indet", "not determined", "not recorded", "not given"),
    *("no data", "n a", "none", "null", "illegible", "s n", "s d", "s loc", "s coll", "0000 00 00"),
    *("unknown collector", "collector unknown", "desconocido", "desconhecido", "inconnu", "unbekannt"),
}
_SPECIES_DETAILS = (
    *("infraspecificEpithet", "taxonRank", "verbatimTaxonRank", "scientificNameAuthorship", "acceptedNameUsage"),
    *("taxonomicStatus", "identificationQualifier"),
)
_DATE_PARTS = ("year", "month", "day")
_POINT_DETAILS = ("coordinatePrecision", "coordinateUncertaintyInMeters")

# When a later layer changes a term, what earlier layers said of these no longer holds.
_FOLLOWERS: dict[str, tuple[str, ...]] = {
    "scientificName": ("genus", "specificEpithet", *_SPECIES_DETAILS),
    "genus": ("scientificName", "family", "order", *_SPECIES_DETAILS),
    "specificEpithet": ("scientificName", *_SPECIES_DETAILS),
    "eventDate": _DATE_PARTS,
    **dict.fromkeys(_DATE_PARTS, ("eventDate",)),
    "country": ("countryCode",),
    "countryCode": ("country",),
    "decimalLatitude": _POINT_DETAILS,
    "decimalLongitude": _POINT_DETAILS,
    "minimumElevationInMeters": ("maximumElevationInMeters",),
}
# The label's determiner did not give the herbarium's other name. A person who corrects one sees both.
_DETERMINER = ("identifiedBy", "dateIdentified")


@dataclass
class Merged:
    record: Record = field(default_factory=dict)
    sources: dict[str, Layer] = field(default_factory=dict)

    def lay(self, layer: Layer, given: Mapping[str, Value | None]) -> None:
        values = {**_implied_by(given), **given}
        changed = [term for term, value in values.items() if not _agree(self.record.get(term), value)]
        stale = {follower for term in changed if term in self.record for follower in _FOLLOWERS.get(term, ())}
        if layer == "supplied" and "scientificName" in self.record and {"genus", "specificEpithet"} & set(changed):
            stale.update(_DETERMINER)
        for term in stale:
            self._set(layer, term, None)
        for term, value in values.items():
            self._set(layer, term, value)
        for term, value in _composed_from(self.record).items():
            if term not in self.record and term not in given and changed:
                self._set(layer, term, value)

    def _set(self, layer: Layer, term: str, value: Value | None) -> None:
        if value is None:
            self.record.pop(term, None)
            self.sources.pop(term, None)
        else:
            self.record[term], self.sources[term] = value, layer


def merge(read: Record, supplied: Record, corrected: Corrections) -> Merged:
    merged = Merged(dict(read), dict.fromkeys(read, "read"))
    merged.lay("supplied", _informative(supplied, read))
    if corrected:
        merged.lay("corrected", corrected)
    return merged


def disagreements(read: Record, supplied: Record, corrected: Corrections) -> list[Disagreement]:
    layers: dict[Layer, Mapping[str, Value | None]] = {
        "read": read,
        "supplied": _informative(supplied, read),
        "corrected": corrected,
    }
    found = []
    for term in {**layers["supplied"], **corrected}:
        values = {layer: record[term] for layer, record in layers.items() if term in record}
        first, *others = values.values()
        if not all(_agree(first, other) for other in others):
            found.append(Disagreement(term=term, values=values))
    return found


def _informative(supplied: Record, read: Record) -> Record:
    """Where the label says more, drops "unknown" and its kin, and a bare genus or family used for filing."""
    kept = {
        term: value
        for term, value in supplied.items()
        if term not in read or " ".join(plain_words(value)) not in _PLACEHOLDERS
    }
    filed_under = name_parts(str(kept.get("scientificName", "")))
    if "specificEpithet" in read and len(filed_under) == 1 and filed_under.get("genus") in (None, read.get("genus")):
        del kept["scientificName"]
        return {**filed_under, **kept}
    return kept


def _agree(one: Value | None, other: Value | None) -> bool:
    if isinstance(one, str) and isinstance(other, str):
        return one == other or plain_words(one) == plain_words(other)
    return one == other


def _implied_by(given: Mapping[str, Value | None]) -> Record:
    name = str(given.get("scientificName") or "")
    implied = {} if " ".join(plain_words(name)) in _PLACEHOLDERS else name_parts(name)
    if date := re.fullmatch(r"(\d{4})(?:-(\d\d)(?:-(\d\d)(?:T[^/]*)?)?)?", str(given.get("eventDate"))):
        implied |= {part: int(value) for part, value in zip(_DATE_PARTS, date.groups(), strict=True) if int(value or 0)}
    return implied


def _composed_from(record: Record) -> Record:
    composed: Record = {}
    if "genus" in record:
        composed["scientificName"] = f"{record['genus']} {record.get('specificEpithet', '')}".strip()
    if "year" in record:
        known = _DATE_PARTS[: 1 if "month" not in record else 2 if "day" not in record else 3]
        composed["eventDate"] = "-".join(str(record[part]).zfill(2) for part in known)
    return composed
