"""The names of countries, states, counties and towns. `training.gazetteer` writes the file.

It holds sorted rows that are searched as they stand, as building tables of 200,000 names would slow every start.
"""

import gzip
import json
import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias, cast

from vasculum.text import fold

GAZETTEER_FILE = Path(__file__).with_name("gazetteer.txt.gz")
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
    """A name is looked up by its key: its folded words, joined by spaces."""

    def __init__(self) -> None:
        head, units, index = gzip.decompress(GAZETTEER_FILE.read_bytes()).decode().split("\f")
        self._units = units.split("\n")
        """Key, level, name and country of each country, state and county."""
        self._index = index.split("\n")
        """Every key, with a star and the countries that have such a town; and every word of a key, with nothing."""
        tables = json.loads(head)
        self.country_names: dict[str, str] = tables["countries"]
        self.adjectives = {stem: Place("country", self.country_names[c], c) for stem, c in tables["adjectives"].items()}
        self.state_codes = {code: [Place(*each) for each in places] for code, places in tables["state_codes"].items()}
        self._cells: dict[str, list[int]] = tables["cells"]
        self._entry = lru_cache(2**14)(self._find)
        self.units = lru_cache(4096)(self._units_named)

    def _find(self, name: str) -> tuple[str | None, bool]:
        """What the index says of it, and whether it begins a longer key."""
        at = bisect_left(self._index, f"{name}\t")
        rows = self._index[at : at + 2]
        own = rows[0][len(name) + 1 :] if rows and rows[0].startswith(f"{name}\t") else None
        return own, any(row.startswith(f"{name} ") for row in rows)

    def _units_named(self, name: str) -> list[Place]:
        first, stop = (bisect_left(self._units, name + mark) for mark in "\t\n")
        return [_place(row) for row in self._units[first:stop]]

    def named(self, name: str) -> list[Place]:
        """Every place with this key, the largest first."""
        countries = (self._entry(name)[0] or "").split()[1:]
        return [*self.units(name), *(Place("town", name, country) for country in countries)]

    def has_word(self, word: str) -> bool:
        return self._entry(word)[0] is not None

    def unit_keys(self, *levels: Level) -> list[str]:
        rows = (row.split("\t", 2) for row in self._units)
        return list(dict.fromkeys(name for name, level, _ in rows if level in levels))

    def scan(self, words: Sequence[str]) -> Iterator[tuple[int, int, str]]:
        """The longest names among folded words, left to right: start, end and key."""
        start = 0
        while start < len(words):
            name, longest = "", None
            for end in range(start + 1, len(words) + 1):
                name = f"{name} {words[end - 1]}" if name else words[end - 1]
                is_place, goes_on = self._entry(name)
                if is_place and len(name) > 1:
                    longest = (start, end, name)
                if not goes_on:
                    break
            if longest:
                yield longest
            start = longest[1] if longest else start + 1

    def is_near(self, country: str | None, latitude: float, longitude: float, reach: int = 2) -> bool:
        """Whether a town of the country, or of any, lies within `reach` cells; further in the empty far north."""
        reach *= 1 if abs(latitude) < 55 else 4
        steps = [step * _CELL_DEGREES for step in range(-reach, reach + 1)]
        around = {cell(latitude + up, (longitude + right + 180) % 360 - 180) for up in steps for right in steps}
        return any(not around.isdisjoint(cells) for code, cells in self._cells.items() if country in (code, None))


def _place(row: str) -> Place:
    _, level, name, country = row.split("\t")
    return Place(cast(Level, level), name, country)


@cache
def gazetteer() -> Gazetteer:
    return Gazetteer()
