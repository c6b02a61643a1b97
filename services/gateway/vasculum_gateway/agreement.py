"""Whether two values of a term say the same, and whether one says anything at all."""

import math
import re
from functools import lru_cache

from vasculum.darwin_core import Record, Value
from vasculum.facts import country_key, date_span
from vasculum.taxa import name_parts
from vasculum.text import plain_words

_PLACEHOLDERS = {
    *("", "unknown", "undetermined", "unidentified", "indet", "not determined", "not recorded", "not given", "sp"),
    *("no data", "n a", "none", "null", "illegible", "s n", "sn", "s d", "n d", "s loc", "s coll", "spp"),
    *("unknown collector", "collector unknown", "not shown", "not stated", "not specified", "unspecified", "no date"),
    *("no locality", "no locality given", "locality unknown", "data not captured", "not available", "sine loco"),
    *("desconocido", "no disponible", "no aplica", "sin datos", "indeterminado", "indeterminada", "desconhecido"),
    *("sem dados", "inconnu", "unbekannt", "onbekend", "sconosciuto", "ukjent", "ukendt", "okand"),
}
_LONGEST_PLACEHOLDER = 24
_RANKS = {"subsp": "subspecies", "ssp": "subspecies", "var": "variety", "f": "form", "fo": "form", "forma": "form"}
_BELOW_SPECIES = re.compile(rf" ({'|'.join(_RANKS)})(?:\. ?| )(?!(?:ex|et|in|var|subsp|ssp)\b)([a-zë][a-zë-]+)(?!\S)")
_TOLERANCES = {
    **dict.fromkeys(("decimalLatitude", "decimalLongitude"), 0.0001),
    **dict.fromkeys(("minimumElevationInMeters", "maximumElevationInMeters"), 1),  # feet, rounded or not
}


def is_placeholder(value: Value | None) -> bool:
    is_short = isinstance(value, str) and len(value) <= _LONGEST_PLACEHOLDER
    return (is_short and not str(value)[-1:].isdigit() and _is_listed(value)) or value == "0000-00-00"


@lru_cache(8192)
def _is_listed(text: str) -> bool:
    return " ".join(plain_words(text)) in _PLACEHOLDERS


@lru_cache(8192)
def parts_of_name(name: str) -> Record:
    """Down to the lowest rank named. The result is shared: do not change it."""
    parts = {} if is_placeholder(name) else name_parts(name)
    if "specificEpithet" in parts and (lower := _BELOW_SPECIES.findall(name)):
        rank, epithet = lower[-1]
        return parts | {"taxonRank": _RANKS[rank], "infraspecificEpithet": epithet}
    return parts


def iso_country(name_or_code: Value | None) -> str | None:
    key = country_key(str(name_or_code or ""))
    return key if key.isupper() else None


def agree(term: str, one: Value | None, other: Value | None) -> bool:
    """A name with and without its author agree, as do "Berg, A." and "A. Berg"."""
    if one == other or one is None or other is None:
        return one == other
    if not isinstance(one, str) and not isinstance(other, str):
        return math.isclose(one, other, abs_tol=_TOLERANCES.get(term, 0))
    one, other = str(one), str(other)
    if term == "scientificName" and "specificEpithet" in parts_of_name(one):
        return parts_of_name(one) == parts_of_name(other)
    if term == "country":
        return country_key(one) == country_key(other)
    if term in ("eventDate", "dateIdentified") and (span := date_span(one)):
        return span == date_span(other)
    if term in ("recordedBy", "identifiedBy"):
        return sorted(plain_words(one)) == sorted(plain_words(other))
    if term == "catalogNumber":
        return "".join(plain_words(one)) == "".join(plain_words(other))
    return plain_words(one) == plain_words(other)
