"""Checks a record that comes from outside: Darwin Core terms only, and numbers where numbers belong."""

import difflib
import math
from collections.abc import Mapping

from vasculum.api.specimens import Corrections
from vasculum.darwin_core import TERMS, Record, Value
from vasculum.errors import BadInput

MAX_VALUE_CHARACTERS = 50_000
NUMBER_RANGES: dict[str, tuple[float, float]] = {
    "decimalLatitude": (-90, 90),
    "decimalLongitude": (-180, 180),
    "minimumElevationInMeters": (-12_000, 9_000),
    "maximumElevationInMeters": (-12_000, 9_000),
    "coordinateUncertaintyInMeters": (0, 20_037_509),
    "coordinatePrecision": (0, 360),
    "year": (1400, 2200),
    "month": (1, 12),
    "day": (1, 31),
}
_TERMS = {term.lower(): term for term in TERMS}


def checked_record(given: Mapping[str, object]) -> Record:
    return {term: value for term, value in _checked(given).items() if value is not None}


def checked_corrections(given: Mapping[str, object]) -> Corrections:
    """An empty value becomes None."""
    if "occurrenceID" in (corrections := _checked(given)):
        raise BadInput("An occurrenceID cannot be corrected: other systems know the specimen by it.")
    return corrections


def _checked(given: Mapping[str, object]) -> Corrections:
    return {(term := checked_term(name)): checked_value(term, value) for name, value in given.items()}


def checked_term(name: str) -> str:
    if term := _TERMS.get(name.lower().removeprefix("dwc:")):
        return term
    hint = "".join(f" Did you mean {close}?" for close in difflib.get_close_matches(name[:60], TERMS, n=1))
    raise BadInput(f"{name[:60]!r} is not a Darwin Core term.{hint}")


def checked_value(term: str, value: object) -> Value | None:
    if value is None:
        return None
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise BadInput(f"{term} must be text or a number.")
    text = str(value).replace("\0", "").strip()
    if len(text) > MAX_VALUE_CHARACTERS:
        raise BadInput(f"{term} is longer than the limit of {MAX_VALUE_CHARACTERS:,} characters.")
    return _number(term, text) if text and term in NUMBER_RANGES else text or None


def _number(term: str, text: str) -> int | float:
    low, high = NUMBER_RANGES[term]
    whole = term in ("year", "month", "day")
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not low <= number <= high or (whole and not number.is_integer()):
        raise BadInput(f"{term} must be a {'whole ' * whole}number from {low} to {high}, not {text[:60]!r}.")
    return int(number) if number.is_integer() else number
