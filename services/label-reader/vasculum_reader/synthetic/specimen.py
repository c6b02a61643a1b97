"""One made-up specimen: the facts that all of its labels agree on, as the values that the phrases call for."""

import random
import re
from dataclasses import replace
from functools import cache
from string import ascii_lowercase, ascii_uppercase

from babel import Locale

from vasculum.dates import ROMAN_MONTHS
from vasculum_reader.names.parsing import Name
from vasculum_reader.synthetic.grammar import Writer
from vasculum_reader.synthetic.material import LANGUAGES, Material, common_words, personal_names
from vasculum_reader.values.gazetteer import bare, cell_corner, gazetteer

_NUMBERS = {"day": 28, "month": 12, "small": 9, "two": 99, "three": 999, "sixty": 59}
_LATIN_MONTHS = "Januario Februario Martio Aprili Majo Junio Julio Augusto Septembri Octobri Novembri Decembri"


class Specimen:
    def __init__(self, material: Material, rng: random.Random, language: str | None = None) -> None:
        self.material, self.rng = material, rng
        self.language = language or any_language(rng)
        home = rng.choice(LANGUAGES[self.language].countries.split())
        self.county = rng.choice(material.counties[home if rng.random() < 0.72 else rng.choice(material.countries)])
        self.year = rng.choice((rng.randint(1820, 2025), rng.randint(1900, 2025)))
        self.name = self.any_name()
        self.accession = str(rng.randrange(100, 10 ** rng.randint(4, 7)))

    def any_name(self) -> Name:
        name = self.rng.choice(self.material.names)
        if self.rng.random() < 0.12:  # no checklist is whole
            name = replace(name, epithet=self.rng.choice(self.material.names).epithet)
        elif self.rng.random() < 0.08:  # and one of vascular plants has no lichen's genus
            name = replace(name, genus=name.genus[:4] + self.rng.choice(self.material.names).genus[3:])
        return name if self.rng.random() < 0.45 else replace(name, rank="", infra="")

    def writer(self, language: str | None = None) -> Writer:
        return Writer(language or self.language, self._value, self.rng)

    def _value(self, name: str, writer: Writer) -> str:
        rng = self.rng
        if name in _NUMBERS:
            return str(rng.randint(1, _NUMBERS[name]))
        if name.endswith("0") and name[:-1] in _NUMBERS:
            return f"{rng.randint(1, _NUMBERS[name[:-1]]):02}"
        if name.startswith("recorded_"):
            field = name.removeprefix("recorded_")
            known = self.material.phrases.get((field, writer.language), ())
            return rng.choice(known) if rng.random() < len(known) / 300 else writer.write(f"<made_{field}>").text
        for kind in (self._taxon, self._person, self._place, self._number):
            if (value := kind(name, writer.language)) is not None:
                return value
        raise KeyError(f"No phrase or value is called {name}")

    def _taxon(self, value: str, language: str) -> str | None:
        match value:
            case "genus" | "epithet":
                return str(getattr(self.name, value))
            case "genus_initial":
                return self.name.genus[0]
            case "authority" | "any_authority":
                author = (self.name if value == "authority" else self.any_name()).author or "L."
                return re.sub(r"\.(?=\w)", ". ", author) if self.rng.random() < 0.5 else author
            case "any_genus" | "any_epithet" | "any_species":
                return str(getattr(self.any_name(), value[4:]))
            case "family_name":
                return self.rng.choice(self.material.families).capitalize()
            case "word":
                return self.rng.choice(common_words(language))
        return None

    def _person(self, value: str, language: str) -> str | None:
        rng = self.rng
        if value == "catalogued_team":
            if self.material.people:
                return rng.choice(self.material.people)
            return f"{rng.choice(ascii_uppercase)}. {self._person('surname', language)}"
        if value not in ("given", "surname"):
            return None
        if value == "surname" and rng.random() < 0.2:
            return str(rng.choice(re.findall(r"[^\W\d]{5,}", self.any_name().author) or ["Berg"]))
        locales = LANGUAGES[language if rng.random() < 0.8 else any_language(rng)].locales.split()
        return rng.choice(personal_names(rng.choice(locales))[value == "surname"])

    def _place(self, value: str, language: str) -> str | None:
        rng, county = self.rng, self.county
        match value:
            case "country_name":
                return _translated(county.country, language, rng)
            case "state_name":
                others = _spellings().get(("state", county.country))
                return rng.choice(others) if others and rng.random() < 0.3 else bare(county.state)
            case "state_code":
                return "".join(word[0] for word in county.state.split()).ljust(2, county.state[-1]).upper()
            case "county_name":
                return bare(county.name) or rng.choice(county.towns.split("|"))
            case "town":
                return rng.choice(rng.choice(self.material.counties[county.country]).towns.split("|"))
            case "seat" | "seat_state" | "seat_country":  # of an institution, which says nothing of the plant
                seat = rng.choice(self.material.counties[rng.choice(LANGUAGES[language].countries.split())])
                if value == "seat_country":
                    return _translated(seat.country, language, rng)
                return bare(seat.state) if value == "seat_state" else rng.choice(seat.towns.split("|"))
            case "lat" | "lon" | "ns" | "ew":
                degrees = cell_corner(int(county.cells.partition("|")[0]))[value in ("lon", "ew")]
                return str(abs(degrees)) if value in ("lat", "lon") else value[degrees < 0].upper()
        return None

    def _number(self, value: str, language: str) -> str | None:
        rng = self.rng
        match value:
            case "year":
                return str(self.year)
            case "short_year":
                return str(self.year)[2:]
            case "month_name" | "month_short":
                name = rng.choice(_months(language))
                return name if value == "month_name" else name[: rng.choice((3, 3, 3, 4))]
            case "roman":
                return rng.choice(list(ROMAN_MONTHS)).upper()
            case "serial":
                return str(rng.randrange(1, 10 ** rng.choice((2, 3, 3, 4, 4, 4, 5))))
            case "height":
                return str(rng.choice((rng.randint(1, 45) * 100, rng.randint(1, 250) * 10, rng.randint(1, 3000))))
            case "accession_number":
                return self.accession
            case "padded_number":
                return (self.accession if rng.random() < 0.4 else str(rng.randrange(3_000_000))).zfill(
                    rng.randint(7, 9)
                )
            case "digit":
                return str(rng.randrange(10))
            case "capital" | "letter":
                return rng.choice(ascii_uppercase if value == "capital" else ascii_lowercase)
        return None


def any_language(rng: random.Random) -> str:
    return rng.choices(list(LANGUAGES), [language.share for language in LANGUAGES.values()])[0]


@cache
def _months(language: str) -> list[str]:
    return _LATIN_MONTHS.split() if language == "la" else list(Locale(language).months["format"]["wide"].values())


@cache
def _spellings() -> dict[tuple[str, str], list[str]]:
    spellings: dict[tuple[str, str], list[str]] = {}
    for name in gazetteer().unit_keys("country", "state"):
        for place in gazetteer().units(name):
            spellings.setdefault((place.level, place.country), []).append(name.title())
    return spellings


def _translated(country: str, language: str, rng: random.Random) -> str:
    if country == "US" and rng.random() < 0.7:
        return rng.choice(("USA", "U.S.A.", "U. S. A."))
    if language == "la" or rng.random() < 0.12:
        return rng.choice(_spellings().get(("country", country), ["Europa"]))
    return str(Locale(language).territories.get(country, country))
