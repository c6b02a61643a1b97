"""The stock that labels are filled from: catalogue records, plant names, people's names and places."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache
from typing import NamedTuple

from faker import Faker

from vasculum.text import plain_words
from vasculum_reader.names.checklist import Checklist
from vasculum_reader.names.parsing import Name, parse_name
from vasculum_reader.synthetic.grammar import own_rules
from vasculum_reader.values.gazetteer import gazetteer
from vasculum_reader.values.towns import County, counties


class Language(NamedTuple):
    share: int
    locales: str
    """Of its speakers' names."""
    countries: str
    """Where its labels mostly come from."""


LANGUAGES = {
    "en": Language(
        40,
        "en_US en_US en_GB en_IE en_NZ en_IN",
        "US US US US US US US US CA CA CA GB GB AU AU AU NZ ZA ZA IN IE JM KE TZ PG CN JP KR ID MY PH BR PE",
    ),
    "es": Language(9, "es_ES es_MX es_CO", "MX MX ES ES AR CO PE EC BO VE CR CU CL DO PY GT"),
    "pt": Language(9, "pt_BR pt_PT", "BR BR BR BR BR PT AO MZ"),
    "fr": Language(8, "fr_FR fr_CA fr_CH", "FR FR FR FR BE CH CA MG CD DZ MA NC CM GF"),
    "de": Language(8, "de_DE de_AT de_CH", "DE DE DE AT AT CH IT GR"),
    "it": Language(3, "it_IT", "IT"),
    "nl": Language(3, "nl_NL nl_BE", "NL NL NL BE ID SR"),
    "sv": Language(4, "sv_SE", "SE SE SE SE FI"),
    "no": Language(5, "no_NO", "NO"),
    "da": Language(3, "da_DK", "DK DK DK GL FO"),
    "fi": Language(3, "fi_FI", "FI"),
    "cs": Language(3, "cs_CZ sk_SK", "CZ CZ CZ SK"),
    "pl": Language(3, "pl_PL", "PL"),
    "hu": Language(1, "hu_HU", "HU"),
    "et": Language(1, "et_EE", "EE"),
    "la": Language(7, "de_DE cs_CZ pl_PL hu_HU sv_SE ro_RO tr_TR et_EE", "AT HU CZ PL RO SE FI ES IT GR TR BR RU EE"),
}

# Faker's nearest list of common words.
_WORD_LISTS = {
    **{"en": "en_US", "es": "es_ES", "pt": "es_ES", "fr": "fr_FR", "de": "de_DE", "it": "it_IT", "nl": "nl_NL"},
    **{"da": "da_DK", "no": "da_DK", "sv": "da_DK", "cs": "cs_CZ", "pl": "pl_PL"},
}
_COLUMNS = {
    "locality": ("locality", "verbatimlocality", "localityname", "location"),
    "habitat": ("habitat",),
    "remark": ("occurrenceremarks", "fieldnotes"),
    "people": ("recordedby", "collectors", "othercollectorsaswritten"),
    "name": ("scientificname", "acceptedscientificname"),
    "family": ("family",),
}
_PHRASE_FIELDS = ("locality", "habitat", "remark")
# Text that holds another field's value, or a catalogue's own remarks, would teach the tagger wrongly.
_MIXED = re.compile(
    r"(?i)[°º=_\[{@]|:.*:|\b(alt|elev\w*|leg|col|det|NA|nan|locality|dispon\w+|data)\b|\d{3} ?(m|ft)\b|\d{4}"
)
_BUILT_IN_NAMES = """Carex nigra (L.) Reichard|Poa annua L.|Quercus robur L.|Salix arctica Pall.|Viola canina L.
|Miconia albicans (Sw.) Steud.|Solanum nigrum L.|Acacia dealbata Link|Cladonia rangiferina (L.) F.H.Wigg."""


class Material:
    """With no records, labels are filled from the phrase lists and a few names alone."""

    def __init__(self, records: Iterable[Mapping[str, str]] = (), checklist: Checklist | None = None) -> None:
        values: dict[str, set[str]] = defaultdict(set)
        for record in records:
            for header, value in record.items():
                if value and (field := _field(header)):
                    values[field].add(value)
        self.from_records = bool(values)
        self.people = sorted(team for team in values["people"] if len(team) < 80 and not re.search(r"[\d\[|]", team))
        self.phrases: dict[tuple[str, str], list[str]] = defaultdict(list)
        for field in _PHRASE_FIELDS:
            for text in sorted(values[field]):
                if 3 < len(text) < 170 and not _MIXED.search(text) and (language := _language(text)):
                    self.phrases[field, language].append(" ".join(text.split()).strip(" .;,"))
        recorded = map(parse_name, sorted(values["name"]) or _BUILT_IN_NAMES.replace("\n", "").split("|"))
        self.names: list[Name] = [name for name in recorded if name and name.epithet]
        self.families = sorted(values["family"] - {"NA"}) or ["Cyperaceae", "Poaceae", "Fagaceae", "Violaceae"]
        if checklist:
            self.names += [entry.name for entry in checklist.sample(60_000) if entry.epithet]
            self.families += checklist.families
        self.counties: dict[str, list[County]] = defaultdict(list)
        for county in counties():
            if county.state and county.country in gazetteer().country_names:
                self.counties[county.country].append(county)
        self.countries = sorted(self.counties)
        self.towns = sorted({word for county in counties() for word in re.findall(r"\w{4,}", county.towns)})
        recorded_words = {
            word for texts in self.phrases.values() for word in re.findall(r"\b[a-zà-ÿ]{4,}", " ".join(texts))
        }
        self.words = sorted(recorded_words.union(*map(common_words, LANGUAGES)))


@cache
def personal_names(locale: str) -> tuple[list[str], list[str]]:
    """Given names and surnames."""
    (people,) = (provider for provider in Faker(locale).providers if hasattr(provider, "last_names"))
    surnames = {*people.last_names, *getattr(people, "male_last_names", ())}  # where Polish has them
    return sorted(people.first_names), sorted(surnames)


@cache
def common_words(language: str) -> list[str]:
    locale = _WORD_LISTS.get(language, "la")
    return sorted(word for word in Faker(locale).get_words_list() if word.isalpha())


@cache
def _field(header: str) -> str | None:
    last_part = re.sub(r"^.*[._:/]|\W", "", header.lower())
    return next((field for field, spellings in _COLUMNS.items() if last_part in spellings), None)


@cache
def _vocabulary(language: str) -> frozenset[str]:
    ways = (way for rule in own_rules(language).values() for way in rule.ways)
    return frozenset(word for way in ways for word in plain_words(re.sub(r"<\w+", "", way)) if len(word) > 1)


def _language(text: str) -> str | None:
    """None where the words leave it open, or name a country, which is a field of its own."""
    found = plain_words(text)
    *_, (second, _), (hits, language) = sorted((len(_vocabulary(each).intersection(found)), each) for each in LANGUAGES)
    if hits < 2 or hits == second:
        return None
    places = (place for *_, name in gazetteer().scan(found) for place in gazetteer().units(name))
    return None if any(place.level == "country" for place in places) else language
