"""Expands the rules in `phrases/` into text in which every character knows its tag.

A rule is `name = one way | 3*a likelier way`, and `name@TAG = ...` tags all that it yields but for what an inner rule
tags. `<name>` is another rule or a value, `<name^>` the same with a capital, `<name!>` often in capitals, `{a/b}` one
of a few words, and `[...]` is there half the time. `¶` ends a row, `→` is a wide gap, `␣` a space that is kept, and
`∅` nothing. A language's file overrides `common.ini`, and falls back on English.
"""

import configparser
import random
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from vasculum_reader.text.tags import Tag

PHRASES = Path(__file__).with_name("phrases")
_MARKS = str.maketrans({"¶": "\n", "→": "\t", "␣": " ", "∅": None})
_OPTIONAL = re.compile(r"\[([^][]*)\]")
_CHOICE = re.compile(r"\{([^{}]*)\}")
_REFERENCE = re.compile(r"<(\w+)([\^!]?)>")


@dataclass(frozen=True)
class Marked:
    text: str = ""
    tags: bytes = b""

    @classmethod
    def of(cls, text: str, tag: Tag = Tag.OTHER) -> "Marked":
        return cls(text, bytes([tag]) * len(text))

    def __bool__(self) -> bool:
        return bool(self.text.strip())

    def __getitem__(self, part: slice) -> "Marked":
        return Marked(self.text[part], self.tags[part])

    def join(self, parts: Iterable["Marked"]) -> "Marked":
        parts = list(parts)
        return Marked(self.text.join(part.text for part in parts), self.tags.join(part.tags for part in parts))

    def split(self, separators: str) -> list["Marked"]:
        return [self[part.start() : part.end()] for part in re.finditer(f"[^{separators}]+", self.text)]

    def recased(self, case: Callable[[str], str]) -> "Marked":
        text = case(self.text)
        return Marked(text, self.tags) if len(text) == len(self.text) else self

    def runs(self) -> Iterator[tuple[Tag, str]]:
        start = 0
        for tag, same in groupby(self.tags):
            end = start + len(list(same))
            yield Tag(tag), self.text[start:end]
            start = end


class Rule(NamedTuple):
    tag: Tag | None
    ways: list[str]


@cache
def own_rules(language: str) -> dict[str, Rule]:
    file = configparser.ConfigParser(delimiters="=", interpolation=None)
    file.read_string("[rules]\n" + (PHRASES / f"{language}.ini").read_text(encoding="utf-8"))
    rules = {}
    for head, body in file["rules"].items():
        name, _, tag = head.partition("@")
        weighted = (re.findall(r"(?s)^(?:(\d+)\*)?(.*)", way.strip())[0] for way in body.split("|"))
        ways = [way.translate(_MARKS) for weight, way in weighted for _ in range(int(weight or 1))]
        rules[name] = Rule(Tag[tag.upper()] if tag else Tag.PROMPT if name.startswith("k_") else None, ways)
    return rules


@cache
def rules_of(language: str) -> dict[str, Rule]:
    return own_rules("en") | own_rules("common") | own_rules(language)


class Writer:
    def __init__(self, language: str, values: Callable[[str, "Writer"], str], rng: random.Random) -> None:
        self.language = language
        self.rng = rng
        self._rules = rules_of(language)
        self._values = values

    def in_language(self, language: str) -> "Writer":
        return Writer(language, self._values, self.rng)

    def write(self, template: str, tag: Tag = Tag.OTHER) -> Marked:
        pieces: list[Marked] = []
        while "[" in template:
            template = _OPTIONAL.sub(lambda part: part[1] if self.rng.random() < 0.5 else "", template)
        while "{" in template:
            template = _CHOICE.sub(lambda part: self.rng.choice(part[1].split("/")), template)
        parts = _REFERENCE.split(template)
        for literal, name, case in zip(parts[::3], parts[1::3], parts[2::3], strict=False):
            rule = self._rules.get(name)
            if rule:
                piece = self.write(self.rng.choice(rule.ways), tag if rule.tag is None else rule.tag)
            else:
                piece = Marked.of(self._values(name, self), tag)
            if case:
                piece = piece.recased(str.upper if case == "!" and self.rng.random() < 0.35 else _with_capital)
            pieces += [Marked.of(literal, tag), piece]
        return Marked().join([*pieces, Marked.of(parts[-1], tag)])


def _with_capital(text: str) -> str:
    return text[:1].upper() + text[1:]
