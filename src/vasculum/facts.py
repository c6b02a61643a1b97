"""What a record says about date, place and type status, in forms that compare equal across spellings."""

import calendar
import re
from datetime import date
from functools import lru_cache

from vasculum.darwin_core import Record
from vasculum.text import plain_words

_ISO_DATE = re.compile(r"(\d{4})(?:-(\d\d?)(?:-(\d\d?))?)?(?:[T ].*)?")
_NOT_A_TYPE = re.compile(r"^(?:no|non|not|none|nontype|notatype|false|0|na|n a|null|unknown)\b")
USUAL_COUNTRY_NAMES = {  # where ISO 3166 has another, or means only one of two countries
    **{"russia": "RU", "turkey": "TR", "uk": "GB", "great britain": "GB", "kosovo": "XK", "palestine": "PS"},
    **{"ivory coast": "CI", "cote d ivoire": "CI", "cape verde": "CV", "swaziland": "SZ", "reunion": "RE"},
    **{"burma": "MM", "brunei": "BN", "east timor": "TL", "micronesia": "FM", "falkland islands": "FK"},
    **{"democratic republic of the congo": "CD", "dr congo": "CD", "congo": None},
}


def date_span(text: object) -> tuple[date, date] | None:
    """First and last day of an ISO 8601 date, month, year or interval."""
    start, _, end = str(text).strip().partition("/")
    if end and not _ISO_DATE.fullmatch(end):  # 1934-04-17/19 leaves out what both ends share
        end = "-".join(start.split("-")[: -len(end.split("-"))] + end.split("-"))
    first, last = _ISO_DATE.fullmatch(start), _ISO_DATE.fullmatch(end or start)
    if not first or not last:
        return None
    try:
        first_day = date(int(first[1]), int(first[2] or 0) or 1, int(first[3] or 0) or 1)
        year, month = int(last[1]), int(last[2] or 0) or 12
        return first_day, date(year, month, int(last[3] or 0) or calendar.monthrange(year, month)[1])
    except ValueError:
        return None


def collected(record: Record) -> tuple[date, date] | None:
    parts = "-".join(str(record.get(term, "")) for term in ("year", "month", "day"))
    return date_span(record.get("eventDate", "")) or date_span(parts.split("--")[0].rstrip("-"))


def position(record: Record) -> tuple[float, float] | None:
    """Latitude and longitude. Catalogues write 0, 0 for "not known"."""
    try:
        latitude, longitude = float(record["decimalLatitude"]), float(record["decimalLongitude"])
    except (KeyError, ValueError):
        return None
    return (latitude, longitude) if abs(latitude) <= 90 and abs(longitude) <= 180 and (latitude or longitude) else None


def type_words(record: Record) -> list[str]:
    """The kinds of type that the specimen is, such as "isotype"; plain "type" stands for any of them."""
    status = " ".join(plain_words(record.get("typeStatus", "")))
    if not status or _NOT_A_TYPE.match(status):
        return []
    return sorted({"type", *(f"{kind}type" for kind in re.findall(r"\b(\w+)t[yi]p(?:e|us|o)?\b", status))})


def facets(record: Record) -> list[tuple[str, str]]:
    """What filters compare by equality, in the catalogue and in the vector index alike."""
    found = [
        *(("country", country_key(str(record[term]))) for term in ("countryCode", "country") if term in record),
        # Catalogues write "A. Berg 4711", and a protected specimen's number must not be found by trying.
        *(("collector", word) for word in plain_words(record.get("recordedBy", "")) if word.isalpha()),
        *(("type", kind) for kind in type_words(record)),
    ]
    return [(kind, value) for kind, value in found if value]


def country_keys(typed: str) -> list[str]:
    """Every key under which a record may have this country: "Russia" is not ISO's name, and so is a key of its own."""
    key = country_key(typed)
    code = USUAL_COUNTRY_NAMES.get(key) or key
    return [code, *(name for name, named in USUAL_COUNTRY_NAMES.items() if named == code)]


@lru_cache(4096)
def country_key(name_or_code: str) -> str:
    """The ISO code where the name is known, so that "Norway", "NOR" and "no" are one country."""
    import pycountry

    try:
        return str(pycountry.countries.lookup(name_or_code.strip()).alpha_2)
    except LookupError:
        return " ".join(plain_words(name_or_code))
