"""The names of countries, states, counties and towns: ISO 3166, CLDR, GeoNames, and the old names in places.ini."""

import configparser
import gzip
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import groupby
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

import pycountry
from babel import Locale

from vasculum.text import fold
from vasculum_reader.values.words import key

TOWNS_FILE = Path(__file__).with_name("towns.tsv.gz")
_LANGUAGES = ("en", "es", "pt", "fr", "de", "it", "nl", "sv", "no", "da", "fi", "cs", "pl", "hu", "et")
_LONGEST_NAME = 6
_CELL_DEGREES = 2

UNIT_WORDS = frozenset(
    """county co cty counties parish par borough census area district dist distr distrito dtto province prov provincia
    provincie state estado est edo etat department dept depto dpto dep departamento departement municipality municipio
    mun munic mpio kommune kommun herred hd amt fylke lan sogn socken sn kreis kr landkreis lkr bezirk canton kanton
    region regione prefecture pref oblast comte commune comune gemeente gem shi gun okr okres pow powiat woj megye
    bez dto""".split()  # noqa: SIM905
)
_LINKS = frozenset(("of", "the", "de", "del", "do", "da", "di", "du", "des", "d"))

Level: TypeAlias = Literal["country", "state", "county", "town"]


class Place(NamedTuple):
    level: Level
    name: str
    country: str
    """ISO 3166 code; empty for a land that is now several countries."""
    state: str = ""


class County(NamedTuple):
    country: str
    state: str
    name: str
    cells: str
    towns: str
    key: str
    town_keys: str
    """Stored, as folding 150,000 names would double the start-up."""


def cell(latitude: float, longitude: float) -> int:
    return int((latitude + 90) // _CELL_DEGREES) * 1000 + int((longitude + 180) // _CELL_DEGREES)


def cell_corner(number: int) -> tuple[int, int]:
    return number // 1000 * _CELL_DEGREES - 90, number % 1000 * _CELL_DEGREES - 180


def bare(name: str) -> str:
    """A unit's own name: Sevier of "Sevier Co.", Pará of "Estado do Pará"."""
    parts = re.findall(r"[^\s.:,;]+[.:,;]*\s*", name)
    kinds = [fold(part).strip(" .:,;()\n\t") for part in parts]
    start, end = 0, len(parts)
    while start < end - 1 and (kinds[start] in UNIT_WORDS or (start and kinds[start] in _LINKS)):
        start += 1
    while start < end - 1 and kinds[end - 1] in UNIT_WORDS:
        end -= 1
    return "".join(parts[start:end]).strip(" .:,;-()")


class Gazetteer:
    def __init__(self) -> None:
        self.places: dict[str, list[Place]] = defaultdict(list)
        self.country_names: dict[str, str] = {}
        self.adjectives: dict[str, Place] = {}
        self.state_codes: dict[str, list[Place]] = defaultdict(list)
        table = gzip.decompress(TOWNS_FILE.read_bytes()).decode()
        self.counties = [County(*row.split("\t")) for row in table.splitlines()]
        self._add_countries()
        self._add_old_names()
        self._add_subdivisions()
        self.places = dict(self.places)
        self._cells: dict[str, set[str]] = {}
        self._towns: dict[str, frozenset[str]] = {}
        for country, group in groupby(self.counties, lambda county: county.country):
            counties = list(group)
            self._cells[country] = set("|".join(county.cells for county in counties).split("|"))
            self._towns[country] = frozenset("|".join(county.town_keys for county in counties).split("|"))
        self._all_towns: frozenset[str] = frozenset().union(*self._towns.values())
        self.words = frozenset(" ".join([*self._all_towns, *self.places]).split())
        self.named = lru_cache(4096)(self._named)

    def _named(self, name: str) -> list[Place]:
        """Every place with this key, the largest first."""
        towns = (Place("town", name, country) for country, names in self._towns.items() if name in names)
        return [*self.places.get(name, ()), *(towns if name in self._all_towns else ())]

    def scan(self, words: Sequence[str]) -> Iterator[tuple[int, int, str]]:
        """The longest names among folded words, left to right: start, end and key."""
        start = 0
        while start < len(words):
            name, longest = "", None
            for end in range(start + 1, min(start + _LONGEST_NAME, len(words)) + 1):
                if words[end - 1] not in self.words:
                    break
                name = f"{name} {words[end - 1]}" if name else words[end - 1]
                if len(name) > 1 and (name in self.places or name in self._all_towns):
                    longest = (start, end, name)
            if longest:
                yield longest
            start = longest[1] if longest else start + 1

    def is_near(self, country: str | None, latitude: float, longitude: float, reach: int = 2) -> bool:
        """Whether a town of the country, or of any, lies within `reach` cells; further in the empty far north."""
        reach *= 1 if abs(latitude) < 55 else 4
        steps = [step * _CELL_DEGREES for step in range(-reach, reach + 1)]
        around = {str(cell(latitude + up, (longitude + right + 180) % 360 - 180)) for up in steps for right in steps}
        return any(not cells.isdisjoint(around) for code, cells in self._cells.items() if country in (code, None))

    def _add(self, spelling: str, place: Place) -> None:
        if (name := key(spelling)) in UNIT_WORDS:
            return
        known = self.places[name]
        if not any((p.level, p.country, p.state) == (place.level, place.country, place.state) for p in known):
            known.append(place)

    def _add_countries(self) -> None:
        translations = [Locale(language).territories for language in _LANGUAGES]
        for country in pycountry.countries:
            code = country.alpha_2
            name = self.country_names[code] = re.sub(r" \(.*| SAR .*", "", translations[0][code]).replace("&", "and")
            spellings = {name, country.name, getattr(country, "official_name", name)}
            for spelling in spellings | {names.get(code, name) for names in translations}:
                self._add(spelling, Place("country", name, code))

    def _add_old_names(self) -> None:
        lists = configparser.ConfigParser(delimiters="=", interpolation=None)
        lists.read(Path(__file__).with_name("places.ini"), encoding="utf-8")
        for code, names in lists["countries"].items():
            for name in names.split("|"):
                self._add(name, Place("country", self.country_names[code.upper()], code.upper()))
        for code, stems in lists["adjectives"].items():
            self.adjectives |= dict.fromkeys(
                stems.split(), Place("country", self.country_names[code.upper()], code.upper())
            )
        for name in lists["former"]["names"].split("|"):
            self.places[key(name)] = [Place("country", name.strip(), "")]
        for code, entries in lists["states"].items():
            for entry in entries.split("|"):
                spellings = re.split("[:,]", entry)
                for spelling in spellings:
                    self._add(spelling, Place("state", spellings[0].strip(), code.upper()))

    def _add_subdivisions(self) -> None:
        for unit in sorted(pycountry.subdivisions, key=lambda unit: unit.code):
            name = re.sub(r" \[.*| \(.*|, .*", "", unit.name)
            place = Place("county" if unit.parent_code else "state", name, unit.country_code)
            self._add(bare(name), place)
            if unit.country_code in ("US", "CA", "AU", "BR"):  # where labels use the postal codes
                self.state_codes[unit.code[3:]].append(place)
        for country, state in dict.fromkeys(county[:2] for county in self.counties if county.state):
            self._add(state, Place("state", state, country))
        for county in self.counties:
            if county.key:
                self.places[county.key].append(Place("county", county.name, county.country, county.state))


@cache
def gazetteer() -> Gazetteer:
    return Gazetteer()
