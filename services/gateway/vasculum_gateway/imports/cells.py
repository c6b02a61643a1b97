"""The value in one cell: a number, an angle, a height or a date. ValueError says why there is none."""

import re
from functools import lru_cache

from vasculum.darwin_core import Value
from vasculum.dates import MONTHS, ROMAN_MONTHS, DateOrder, parse_date
from vasculum.facts import date_span
from vasculum.text import plain_words

_FOOT = 0.3048
_UNITS = {
    **dict.fromkeys(("m", "meter", "meters", "metre", "metres", "metros", "msm", "msnm", "masl", "mts"), 1.0),
    **dict.fromkeys(("ft", "feet", "foot"), _FOOT),
}
_ASCII = {ord("−"): "-"} | {wide: chr(wide - 0xFEE0) for wide in range(0xFF01, 0xFF5F)}  # as East Asian keyboards type
_HEIGHTS = (-500, 9000)
_NUMBER = r"-?[0-9]+(?:[.,' ][0-9]+)*"
_HEIGHT = re.compile(rf"(?:ca?\.? ?|~)?({_NUMBER}) ?([a-z]*|')\.?(?: ?(?:-|–|to) ?({_NUMBER}) ?([a-z]*|')\.?)?")
_DECIMAL = re.compile(r"-?[0-9]{1,3}\.[0-9]+")
_PART = r"([0-9]+(?:[.,][0-9]+)?)"
_ANGLE = re.compile(
    rf"([NSEW]?) ?([-+]?) ?{_PART}(?:[°º⁰d: ]+{_PART}(?:['′’m: ]+{_PART})?)?[°º⁰'′’\"″” ]*([NSEW]?)\.?", re.IGNORECASE
)
_MOMENT = r"[0-9]{4}(?:-[0-9]{2}(?:-[0-9]{2}(?:T[0-9:.]+(?:Z|[-+][0-9:]+)?)?)?)?"
_ISO_DATE = re.compile(rf"{_MOMENT}(?:/(?:{_MOMENT}|[0-9]{{2}}(?:-[0-9]{{2}})?))?")
_MIDNIGHT = re.compile(r"[T ]00:00(?::00(?:\.0+)?)?(?:Z|[-+]00:?00)?(?=/|$)")


def metres_per(unit: str) -> float | None:
    return _FOOT if unit == "'" else _UNITS.get("".join(plain_words(unit)))


@lru_cache(256)
def unit_in(header: str) -> float | None:
    words = plain_words(re.sub("(?<=[a-z])(?=[A-Z])", " ", header))
    return next(filter(None, map(_UNITS.get, words)), None)


def number(text: str) -> float:
    """With a decimal point or comma, and perhaps a mark between thousands."""
    text = re.sub(r"(?<=[0-9])[\s'](?=[0-9]{3}\b)", "", text.translate(_ASCII))
    if "," in text and "." in text:
        text = text.replace(min(",.", key=text.index), "")
    if not re.fullmatch(r"[-+]?[0-9]*[.,]?[0-9]+(?:[eE][-+]?[0-9]{1,2})?", text):
        raise ValueError("is not a number")
    return float(text.replace(",", "."))


def quantity(text: str) -> float:
    if re.fullmatch(r"-?[1-9][0-9]?[.,][0-9]{3}", text):
        raise ValueError("could hold a decimal mark or a mark between thousands")
    return number(text)


@lru_cache(2**14)
def heights(text: str, unit: float | None) -> tuple[float, float | None]:
    """Metres, and the upper end of a range. `unit`, in metres, holds where the cell names none."""
    match = _HEIGHT.fullmatch(" ".join(text.translate(_ASCII).lower().split()))
    if not match:
        raise ValueError("is not an elevation")
    named = {metres_per(each) for each in (match[2], match[4]) if each}
    if None in named or len(named) > 1:
        raise ValueError("has no single unit of metres or feet")
    if not (factor := next(iter(named), None) or unit):
        raise ValueError("has no unit")
    low, high = (round(quantity(each) * factor, 2) if each else None for each in (match[1], match[3]))
    if low is None or not _HEIGHTS[0] <= low <= (low if high is None else high) <= _HEIGHTS[1]:
        raise ValueError("is not a possible elevation")
    return low, high


def degrees(text: str, hemispheres: str) -> float:
    """Decimal, or with minutes and seconds. `hemispheres` is "NS" or "EW"."""
    if _DECIMAL.fullmatch(text):
        return float(text)
    match = _ANGLE.fullmatch(" ".join(text.translate(_ASCII).split()))
    if not match:
        return number(text)
    before, sign, *written, after = match.groups()
    parts = [float(part.replace(",", ".")) for part in written if part]
    hemisphere = (before + after).upper()
    if hemisphere not in ("", *hemispheres) or (sign == "-" and hemisphere == hemispheres[0]):
        raise ValueError("names the wrong hemisphere")
    if any(part >= 60 for part in parts[1:]) or not all(part.is_integer() for part in parts[:-1]):
        raise ValueError("is not in degrees, minutes and seconds")
    value = parts[0] if len(parts) == 1 else round(sum(part / 60**n for n, part in enumerate(parts)), 6)
    return -value if sign == "-" or hemisphere == hemispheres[1] else value


@lru_cache(4096)
def date_part(term: str, text: str) -> Value | None:
    """Catalogues write 0 for a part that is not known."""
    if re.fullmatch(r"[0-9]{1,4}(?:[.,]0*)?", text):
        return int(re.split("[.,]", text)[0]) or None
    months = {int(w) if w.isdecimal() else MONTHS.get(w) or ROMAN_MONTHS.get(w) for w in plain_words(text[:40])}
    if term == "month" and len(months) == 1 and None not in months:
        return months.pop()
    raise ValueError(f"is not a {term}")


@lru_cache(2**16)
def iso_date(text: str, order: DateOrder | None) -> tuple[str | None, str | None]:
    """As much of the date as is certain, and why that is not all of it."""
    plain = _MIDNIGHT.sub("", text).removesuffix(".0")
    if _ISO_DATE.fullmatch(plain) and "-00" not in plain[:10] and (span := date_span(plain)):
        return (plain, None) if span[0] <= span[1] else (None, "ends before it begins")
    written = parse_date(text, order)
    if not written:
        is_serial = re.fullmatch(r"[0-9]{5}(?:\.[0-9]+)?", text)
        return None, "seems a spreadsheet's count of days: format the column as dates" if is_serial else "is not a date"
    causes = {"century": "does not show its century", "order": "could be day or month first", "unread": "is not a date"}
    return written.iso, causes[written.doubts[0]] if written.doubts else None


@lru_cache(2**16)
def order_shown(text: str) -> DateOrder | tuple[str | None, str | None] | None:
    """The order that a date proves, or else its day-first and month-first readings if those differ."""
    written = None if _ISO_DATE.match(text) and text[4:5] in ("", "-") else parse_date(text)
    if written and "order" in written.doubts:
        return iso_date(text, "day-first")[0], iso_date(text, "month-first")[0]
    return written.order if written else None
