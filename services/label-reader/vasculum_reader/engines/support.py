"""Whether the text that the default engine saw bears a value out."""

import re
from collections.abc import Iterator

from rapidfuzz import fuzz

from vasculum.darwin_core import Value
from vasculum.reading import Box, Reading
from vasculum.text import plain_words
from vasculum_reader.page import Line, Page

_CLEAR_LETTER = 0.9
_CLEAR_SHARE = 0.9
_ALIKE = 80
_MAIN_TERMS = ("scientificName", "recordedBy", "eventDate")


def words(text: object) -> list[str]:
    """Without letter case, accents or punctuation. A number is a word of its own."""
    return re.findall(r"\d+|[^\d ]+", " ".join(plain_words(text)))


def same(one: Value, other: Value) -> bool:
    if isinstance(one, str) or isinstance(other, str):
        return _spelling(one) == _spelling(other)
    return abs(one - other) < 1e-4


def _spelling(value: Value) -> tuple[str, list[str]]:
    """Spacing and punctuation do not count, except that 1-23 is not 12-3."""
    return "".join(words(value)), [word for word in words(value) if word.isdecimal()]


def support(value: str, text: str) -> float:
    """The share of the value's letters that stand in words of the text. A long word may be a little misread."""
    wanted, seen = words(value), words(text)
    known, letters = set(seen), "".join(seen)

    def found(word: str) -> bool:
        if word.isdecimal() or len(word) < 5 or len(letters) < len(word):
            return word in known
        return word in known or fuzz.partial_ratio(word, letters, score_cutoff=_ALIKE) > 0

    return sum(len(word) for word in wanted if found(word)) / max(sum(map(len, wanted)), 1)


def text_within(page: Page, box: Box | None) -> str:
    return "\n".join(line.text for line in _lines_within(page, box))


def is_legible(page: Page, reading: Reading, box: Box | None) -> bool:
    """False for what the default engine reads badly: much handwriting, faded type, and scripts that it lacks.

    Such writing may vanish and leave a form's clear print behind, so the main fields must have been found too.
    """
    if sum(term in reading.record for term in _MAIN_TERMS) < 2:
        return False
    certainties = [certainty for line in _lines_within(page, box) for certainty in line.certainties]
    return sum(certainty >= _CLEAR_LETTER for certainty in certainties) > _CLEAR_SHARE * len(certainties)


def _lines_within(page: Page, box: Box | None) -> Iterator[Line]:
    left, top, right, bottom = box or (0, 0, 1, 1)
    for line in (line for region in page.regions for row in region.rows for line in row):
        x, y = ((line.box[0] + line.box[2]) / 2, (line.box[1] + line.box[3]) / 2) if line.box else (left, top)
        if left <= x <= right and top <= y <= bottom:
            yield line
