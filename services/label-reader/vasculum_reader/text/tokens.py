"""A sheet's text as the tagger sees it: words, numbers and marks, with the kind of space before each."""

import re
from enum import IntEnum
from typing import NamedTuple

REGION_BREAK = "\f"
RUN_BREAK = "\t"

# A capital after small letters starts a word, as recognisers drop spaces.
_TOKEN = re.compile(r"[0-9]+|[^\W\d_](?:(?!(?<=[a-zà-ÿ]{2})[A-ZÀ-Þ])[^\W\d_]|[\u0300-\u036f])*|(\S)\1*")


class Gap(IntEnum):
    NONE = 0
    SPACE = 1
    WIDE = 2
    ROW = 3
    BLANK_ROW = 4
    REGION = 5


class Token(NamedTuple):
    text: str
    start: int
    end: int
    gap: Gap


def tokenize(text: str) -> list[Token]:
    tokens: list[Token] = []
    end = 0
    for match in _TOKEN.finditer(text):
        start = match.start()
        gap = _gap(text[end:start]) if tokens else Gap.REGION
        end = match.end()
        tokens.append(Token(match[0], start, end, gap))
    return tokens


def _gap(space: str) -> Gap:
    if space == " ":
        return Gap.SPACE
    if not space:
        return Gap.NONE
    if REGION_BREAK in space:
        return Gap.REGION
    if rows := space.count("\n"):
        return Gap.ROW if rows == 1 else Gap.BLANK_ROW
    return Gap.WIDE if RUN_BREAK in space or len(space) > 2 else Gap.SPACE
