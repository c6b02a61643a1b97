"""What a record says about name, date, place and collector, in forms that compare equal across spellings."""

import calendar
import re
import unicodedata
from datetime import date
from functools import lru_cache
from typing import Literal, NamedTuple, TypeAlias

from vasculum.darwin_core import Record

Rank: TypeAlias = Literal["family", "genus", "species"]
RANKS: tuple[Rank, ...] = ("family", "genus", "species")

# Letters that Unicode does not decompose into a base and an accent.
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th"})
_NO_NAME = {"sp", "spp", "spec", "indet", "indetermined", "undetermined", "unknown", "unidentified", "incertae", "na"}
_DOUBT = re.compile(r"\b(?:cf|cfr|aff|nr)\b|\?")
_AUTHOR_PARTICLES = {"de", "del", "der", "du", "van", "von", "la", "le", "ex", "et", "sect", "subg", "auct", "hort"}
_ISO_DATE = re.compile(r"(\d{4})(?:-(\d\d?)(?:-(\d\d?))?)?(?:[T ].*)?")
_NOT_A_TYPE = re.compile(r"^(?:no|non|not|none|nontype|notatype|false|0|na|n a)\b")


class Taxon(NamedTuple):
    """Empty at the ranks that the record does not determine."""

    family: str = ""
    genus: str = ""
    species: str = ""


def fold(text: object) -> str:
    """Lower case, without accents."""
    decomposed = unicodedata.normalize("NFKD", str(text).casefold())
    if decomposed.isascii():
        return decomposed
    return "".join(letter for letter in decomposed if not unicodedata.combining(letter)).translate(_PLAIN_LETTERS)


def words(text: object) -> list[str]:
    return re.findall(r"[^\W_]+", fold(text))


def taxon_of(record: Record) -> Taxon:
    """Authors and ranks below the species are dropped. "Carex sp." and "Carex cf. nigra" determine only the genus."""
    name = str(record.get("scientificName", ""))
    family = _name_part(record.get("family", ""))
    genus, epithet = _binomial(name)
    if genus.endswith("aceae") or (genus and genus == family):
        family, genus, epithet = family or genus, "", ""
    stated_genus = _name_part(record.get("genus", ""))
    if not genus or genus == stated_genus:
        genus, epithet = stated_genus, epithet or _name_part(record.get("specificEpithet", ""))
    if _DOUBT.search(f"{name} {fold(record.get('identificationQualifier', ''))}"):
        epithet = ""
    genus = genus.capitalize()
    return Taxon(family.capitalize(), genus, f"{genus} {epithet}" if genus and epithet else "")


def _name_part(value: object) -> str:
    found = re.match(r"[\s×]*([a-z][a-z-]+)", fold(value))
    return found[1] if found and found[1] not in _NO_NAME else ""


def _binomial(name: str) -> tuple[str, str]:
    first, second, *_ = [*(part for part in name.replace("×", " ").split() if part not in ("x", "X")), "", ""]
    is_author = (
        fold(second) in _AUTHOR_PARTICLES or second.endswith(".") or (second[:1].isupper() and not name.isupper())
    )
    return _name_part(first), "" if is_author else _name_part(second)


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
    status = " ".join(words(record.get("typeStatus", "")))
    if not status or _NOT_A_TYPE.match(status):
        return []
    return sorted({"type", *(f"{kind}type" for kind in re.findall(r"\b(\w+)t[yi]p(?:e|us|o)?\b", status))})


@lru_cache(4096)
def country_key(name_or_code: str) -> str:
    """The ISO code where the name is known, so that "Norway", "NOR" and "no" are one country."""
    import pycountry

    try:
        return str(pycountry.countries.lookup(name_or_code.strip()).alpha_2)
    except LookupError:
        return " ".join(words(name_or_code))
