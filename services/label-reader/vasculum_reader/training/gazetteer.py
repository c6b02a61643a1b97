"""Writes the gazetteer from ISO 3166, CLDR, the table of towns, and the old names in values/places.ini.

python -m vasculum_reader.training.gazetteer
"""

import configparser
import gzip
import json
import re
from collections import defaultdict
from collections.abc import Iterator

import pycountry
from babel import Locale

from vasculum_reader.values.gazetteer import GAZETTEER_FILE, UNIT_WORDS, Place, bare
from vasculum_reader.values.towns import counties
from vasculum_reader.values.words import key

_LANGUAGES = ("en", "es", "pt", "fr", "de", "it", "nl", "sv", "no", "da", "fi")
_WITH_POSTAL_CODES = ("US", "CA", "AU", "BR")


def write_gazetteer() -> None:
    lists = own_lists()
    english = Locale("en").territories
    names = {
        each.alpha_2: re.sub(r" \(.*| SAR .*", "", english[each.alpha_2]).replace("&", "and")
        for each in pycountry.countries
    }
    units = _units(names, lists)
    state_codes: dict[str, list[Place]] = defaultdict(list)
    cells: dict[str, set[int]] = defaultdict(set)
    towns: dict[str, set[str]] = defaultdict(set)
    for code, place in _subdivisions():
        if place.country in _WITH_POSTAL_CODES:
            state_codes[code].append(place)
    for county in counties():
        cells[county.country].update(map(int, county.cells.split("|")))
        for town in county.town_keys.split("|"):
            towns[town].add(county.country)
    head = {
        "countries": names,
        "adjectives": {stem: code.upper() for code, stems in lists["adjectives"].items() for stem in stems.split()},
        "state_codes": state_codes,
        "cells": {country: sorted(each) for country, each in cells.items()},
    }
    index = dict.fromkeys(" ".join([*towns, *units]).split(), "")
    index |= {name: " ".join(["*", *sorted(towns.get(name, ()))]) for name in (*towns, *units) if name}
    parts = (
        [json.dumps(head)],
        ["\t".join((name, *place)) for name in sorted(units) for place in units[name]],
        [f"{name}\t{index[name]}" for name in sorted(index)],
    )
    GAZETTEER_FILE.write_bytes(gzip.compress("\f".join(map("\n".join, parts)).encode(), mtime=0))


def own_lists() -> configparser.ConfigParser:
    lists = configparser.ConfigParser(delimiters="=", interpolation=None)
    lists.read(GAZETTEER_FILE.with_name("places.ini"), encoding="utf-8")
    return lists


def _units(names: dict[str, str], lists: configparser.ConfigParser) -> dict[str, list[Place]]:
    """Each name's countries, states and counties, in that order. The first spelling of a unit is the one given out."""
    units: dict[str, list[Place]] = defaultdict(list)
    former = {key(name): [Place("country", name.strip(), "")] for name in lists["former"]["names"].split("|")}
    for spelling, place in _spellings(names, lists):
        known = units[key(spelling)]
        if not any((each.level, each.country) == (place.level, place.country) for each in known):
            known.append(place)
    units.update(former)  # the Virgin Islands are not only a part of the United States
    for county in counties():
        place = Place("county", county.name, county.country)
        if county.key and place not in units[county.key]:
            units[county.key].append(place)
    return {name: places for name, places in units.items() if name and name not in UNIT_WORDS}


def _spellings(names: dict[str, str], lists: configparser.ConfigParser) -> Iterator[tuple[str, Place]]:
    translations = [Locale(language).territories for language in _LANGUAGES]
    for country in pycountry.countries:
        code, name = country.alpha_2, names[country.alpha_2]
        own = (name, country.name, getattr(country, "official_name", name))
        for spelling in (*own, *(each.get(code, name) for each in translations)):
            yield spelling, Place("country", name, code)
    for code, old_names in lists["countries"].items():
        yield from ((name, Place("country", names[code.upper()], code.upper())) for name in old_names.split("|"))
    for code, entries in lists["states"].items():
        for spellings in (re.split("[:,]", entry) for entry in entries.split("|")):
            yield from ((each, Place("state", spellings[0].strip(), code.upper())) for each in spellings)
    yield from ((bare(place.name), place) for _, place in _subdivisions())
    yield from ((county.state, Place("state", county.state, county.country)) for county in counties())


def _subdivisions() -> Iterator[tuple[str, Place]]:
    for unit in sorted(pycountry.subdivisions, key=lambda unit: unit.code):
        name = re.sub(r" \[.*| \(.*|, .*", "", unit.name)
        yield unit.code[3:], Place("county" if unit.parent_code else "state", name, unit.country_code)


if __name__ == "__main__":
    write_gazetteer()
