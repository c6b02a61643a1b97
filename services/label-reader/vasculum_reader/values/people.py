"""Splits a team into its members, each as written."""

import re
from collections.abc import Sequence

from vasculum.text import plain_words
from vasculum_reader.page import OMISSION
from vasculum_reader.values.words import one_line

_ROLES = re.compile(
    r"(?i)(?<![\w'])(?:coll?e[ck]?t(?:or|eur)(?:e?s|\(e?s\))?|coll?ected|colls?|leg|legit|det|determ\w+|identified|by|"
    r"(?<=det[.-])-?rev|(?<=det\./)rev|"
    r"s\.\s?n|n[o°º]|nr)(?![\w'])[.:]*"
)
_AND_OTHERS = re.compile(r"(?i)(?<![,;&\s])[,;&\s]*(?:\bet\.? ?al+(?:ii)?\b\.?|et al\b\.?|& ?al\b\.?)")
_BETWEEN = re.compile(
    r"\s*(?:[;&+|/()\[\]{}]|(?<![^\s;,)])(?:and|AND|with|WITH|w/|et|e|und|u\.|och|og|ja|en|con|com|avec|mit)(?=[\s;]))\s*"
)
_INITIALS = re.compile(r"(?:(?:[A-ZÀ-Þ][a-z]{0,3}\.|[A-ZÀ-Þ](?![a-zà-ÿ])|d[aeo]s?\b|v[ao]n\b|der\b)[\s.-]{0,3}){1,6}")
_PARTICLES = ("d", "da", "das", "de", "del", "den", "der", "di", "do", "dos", "du", "la", "le", "ter", "van", "von")
_SUFFIX = re.compile(r"(?i)(?:jr|sr|ii|iii|fil|filho)\.?")
_RUN_ON = re.compile(
    r"((?<![^\s;,&])(?:[A-Z]\. ?){1,4}[A-Z][^\W\d]{2,})\.? ?(?<![^\W\d])(?=(?:Dr\. |[A-Z][. ] ?){1,4}[A-Z][^\W\d]{2})"
)
"""Two people with the mark between them lost: "A. Berg K. Lund"."""
_GIVEN_NAME = re.compile(r"(?:(?:Dr|Prof|Rev)\. )?[^\W\d]+(?: [A-Z]\.)?")
_TITLE = re.compile(r"(?i)(?:dr|mr|mrs|prof|rev)\.?")


def split_people(text: str) -> list[str]:
    text = re.sub(r"(?<=[a-z] )0(?=\. [A-Z])", "O", text.replace(OMISSION, ";"))
    text, others = _AND_OTHERS.subn(";", _ROLES.sub(";", _join_rows(text)))
    text = re.sub(r"\d+[a-zA-Z]?\b|[#:]|\*", ";", re.sub(r"(?<=\b[A-Z])\*", ".", text))
    text = re.sub(r"\sy\s(?=\S+\s\S|[A-Z]\.)", ";", text)  # but Ruiz y Pavón could be one person
    text = re.sub(r"(?<=[a-z]{3})[ .]t(?= ?[A-Z]\.)", ";", text)  # a handwritten +
    text = re.sub(r"\b([A-Z]{2,3})(?=[A-Z][a-z]{3})", r"\1 ", text)
    text = re.sub(r"(?<=[a-z]{3}) l[a-z]{2,4}\.?\s*(?=;|$)", "", text)  # a misread "leg."
    text = re.sub(r"\([A-Z]{1,5}\)", ";", text)  # a herbarium's code
    text = _RUN_ON.sub(r"\1;", text)
    people: list[str] = []
    for group in _BETWEEN.split(text):
        first = len(people)
        for part in filter(None, (each.strip(" -_'\"").lstrip(". ") for each in group.split(","))):
            last = people[-1] if len(people) > first else ""
            inverted = last and "," not in last and "." not in last and not _is_initials(last.split()[0].title())
            if last and (_SUFFIX.fullmatch(part) or (inverted and _is_initials(part))):
                people[-1] = f"{last}, {part}"
            elif any(map(str.isalpha, part)):
                people.append(part)
    people = [
        re.sub(r"(?<=[^\W\d]{3})(?<!\b[A-Z][a-z]{2})\.+$", "", person) if "," not in person else person
        for person in people
    ]
    people = _each_once(people)
    for n in reversed(range(len(people) - 1)):
        people[n] = _with_shared_surname(people[n], people[n + 1], may_be_given_name=not n)
    return [*people[:-1], f"{people[-1]} et al."] if others and people else people


def is_well_formed(person: str) -> bool:
    """A surname with initials or given names, and nothing that a name cannot hold."""
    parts = [part for part in re.split(r"[ .,'’-]+", person.removesuffix(" et al.")) if part and part not in _PARTICLES]
    return (
        2 <= len(parts) <= 8
        and max(map(len, parts)) > 1
        and all(part.isalpha() and part[0].isupper() for part in parts)
    )


def _each_once(people: Sequence[str]) -> list[str]:
    """A signature or a monogram may repeat a printed name."""
    words = {person: plain_words(person) for person in people}

    def repeats(short: list[str], full: list[str]) -> bool:
        return len("".join(short)) < len("".join(full)) and short in (full[-1:], [word[0] for word in full])

    return [person for person in words if not any(repeats(words[person], other) for other in words.values())]


def _is_initials(text: str) -> bool:
    return bool(_INITIALS.fullmatch(text)) and not re.search(r"[A-Z]{4}", text)


def _join_rows(text: str) -> str:
    """A row that ends in a whole name ends that name; one that ends in an initial or a given name runs on."""
    rows = [one_line(row) for row in re.split(r"[\n\f]+", re.sub(r"-\n(?=[a-z])|(?<=\w-)\n", "", text)) if row.strip()]
    joined = ""
    for row, following in zip(rows, [*rows[1:], ""], strict=False):
        *_, before, last = (part.strip() for part in ["", *re.split(r"[,;&]| and | e ", row)])
        inverted = "," in row and "." not in before and _is_initials(last) and "," in following[:20]
        whole = re.search(r"[\s.]\s?[^\W\d]{3,}\.?$", last) and re.match(r"[^\W\d]+[\s.]+\w", following)
        joined += row + ("; " if whole or inverted else " ")
    return joined


def _with_shared_surname(person: str, partner: str, may_be_given_name: bool) -> str:
    """R. A. & E. S. Howard; Stephen & Sandra Talbot."""
    surname = re.split(r"[\s.]+", partner.partition(",")[0].rstrip("."))[-1]
    if len(surname) < 3 or surname == partner:
        return person
    if _TITLE.fullmatch(person):
        return f"{person} {partner.partition(' ')[2]}"
    given_names = (
        may_be_given_name
        and _GIVEN_NAME.fullmatch(person)
        and re.fullmatch(r"[^\W\d]{3,} (?:[A-Z]\. )?[^\W\d]+", partner)
    )
    return (
        f"{person} {surname}"
        if given_names or (_is_initials(person) and "." in person and not re.search(r"[A-Z]{3}", person))
        else person
    )
