"""A collector and a collecting number, however a catalogue or a label spells them."""

import re
from functools import lru_cache
from typing import NamedTuple

from vasculum.text import plain_words

_BETWEEN_PEOPLE = re.compile(r"[|;&+/]|\s(?:and|with|et|und|og|och|con|com|cum|avec)\s|\s[ey]\s(?=\w\.)|\bet\.? ?al\b")
_NO_SURNAME = {
    *("jr", "sr", "junior", "filho", "neto", "sobrinho", "fil", "ii", "iii", "dr", "prof", "mr", "mrs", "miss", "rev"),
    *("leg", "legit", "coll", "col", "by", "de", "da", "do", "das", "dos", "del", "van", "von", "der", "den", "la"),
}
NOBODY = {
    *("unknown", "anon", "anonymous", "anonimo", "collector", "coletor", "colector", "illegible", "unspecified"),
    *("desconhecido", "desconocido", "inconnu", "unbekannt", "ignotus", "ignoto", "ilegivel", "none", "null", "na"),
    *("sn", "sc", "data", "recorded", "given", "present", "translated", "stated"),
}
_NUMBER = re.compile(
    r"(?:(?:no|nr|n|num|numero)(?: |(?=\d)))?(?P<series>.*?) ?0*(?P<count>\d{1,9}) ?(?P<suffix>[a-z]{0,3})"
)


class Collector(NamedTuple):
    surname: str
    initials: str
    """First letters of the other names. They may include a second surname."""

    def may_be(self, other: "Collector") -> bool:
        shared = not self.initials or not other.initials or set(self.initials) & set(other.initials)
        return self.surname == other.surname and bool(shared)


class Number(NamedTuple):
    series: str
    serial: int
    suffix: str


@lru_cache(2**16)
def first_collector(recorded_by: str) -> Collector | None:
    """The one whose number a gathering bears: Berg in "A. Berg & K. Lund", "Berg, Anna; Lund, K." and "Berg AB"."""
    first, *others = _BETWEEN_PEOPLE.split(re.sub(r"\([^()]*\)", " ", recorded_by[:200]))
    if others and re.fullmatch(r"(?:\w\b[. ]*){1,3}", first.strip()):  # "J. & M. Clemens"
        first += " " + (others[0].split(",")[0].split() or [""])[-1]
    name, _, rest = str(first).partition(",")
    before, after = _names_and_initials(name), _names_and_initials(rest.partition(",")[0], alone_is_a_name=False)
    if not before[0] or before[0][-1] in NOBODY:
        return None
    *given, surname = before[0]
    initials = "".join(name[0] for name in given) + before[1]
    if not before[1] and not (after[0] and given):  # after the comma stand given names, and not the next person
        initials += "".join(name[0] for name in after[0]) + after[1]
    return Collector(surname, initials)


def _names_and_initials(text: str, alone_is_a_name: bool = True) -> tuple[list[str], str]:
    names, initials = [], ""
    written = re.findall(r"[^\W\d_]+", re.sub(r"['’\u0300-\u036f]", "", text))
    for word in written:
        plain = "".join(plain_words(word))
        longest = 2 if text.isupper() and alone_is_a_name else 3
        run_together = word.isupper() and len(word) <= longest and not (alone_is_a_name and len(written) == 1)
        if len(plain) == 1 or run_together:
            initials += plain
        elif plain and plain not in _NO_SURNAME:
            names.append(plain)
    return names, initials


def collecting_number(record_number: str, collector: Collector) -> Number | None:
    """None for "s.n." and whatever else numbers nothing."""
    text = re.sub(r"^(\d{1,3})[., ](\d{3})$", r"\1\2", record_number[:60].strip()).removesuffix(".0")
    plain = " ".join(plain_words(text.replace("º", " ")))
    match = _NUMBER.fullmatch(plain)
    if not match or not int(match["count"]) or re.search(r"\bs ?[nd](?![a-z])", plain):
        return None
    series = match["series"]
    monogram = series.isalpha() and 2 <= len(series) <= 4 and series[-1] == collector.surname[0]
    return Number(
        "" if monogram or collector.surname in series.split() else series, int(match["count"]), match["suffix"]
    )
