"""What every engine gives: each label's fields as written, before any of them is understood."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol, TypeAlias

from vasculum.images import SourceImage
from vasculum.reading import Box, Reading, ReadingOptions
from vasculum_reader.page import Line, Page
from vasculum_reader.text import Interpreter

Fields: TypeAlias = Mapping[str, Line]

WRITTEN_TERMS = (
    *("family", "verbatimIdentification", "typeStatus", "identifiedBy", "dateIdentified"),
    *("country", "stateProvince", "county", "locality", "habitat", "verbatimCoordinates", "verbatimElevation"),
    *("recordedBy", "recordNumber", "verbatimEventDate", "catalogNumber"),
)
DATE_PARTS = ("day", "month", "year")
METRES = "minimumElevationInMeters"
ENGINE_TERMS = (*WRITTEN_TERMS, *DATE_PARTS, METRES)
"""Many catalogues, HeR-T's among them, keep a date or a height but not its wording."""
HER_T_KEYS = {
    "Nome_verbatim": "verbatimIdentification",
    "Locality": "locality",
    "Elevation": METRES,
    "Day": "day",
    "Month": "month",
    "Year": "year",
}

READ_WITHOUT = "so the sheet was read without it."
"""Ends the warning of an engine that gave no answer."""

_MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split()  # noqa: SIM905


@dataclass
class Transcript:
    labels: list[Fields] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


class Engine(Protocol):
    name: str

    def transcribe(self, image: SourceImage, page: Page, reading: Reading) -> Transcript:
        """`page` and `reading` are the default engine's. Safe to call from several threads."""
        ...

    def ready(self) -> bool: ...


def value(text: str, certainty: float, box: Box | None = None) -> Line:
    return Line(text, box, [certainty] * len(text))


def interpret(interpreter: Interpreter, labels: Sequence[Fields], options: ReadingOptions) -> Reading:
    """By the default engine's date, place and name code."""
    reading = interpreter.interpret_fields([_in_words(fields) for fields in labels], options)
    for term in ("verbatimEventDate", "verbatimElevation", "verbatimLabel"):
        if all(term not in fields for fields in labels):
            for by_term in (reading.record, reading.confidence, reading.evidence):
                by_term.pop(term, None)  # our wording, not the label's
    return reading


def _in_words(fields: Fields) -> Fields:
    worded = {term: line for term, line in fields.items() if term in WRITTEN_TERMS}
    if metres := fields.get(METRES):
        worded.setdefault("verbatimElevation", _reworded(f"{metres.text} m", [metres]))
    if year := fields.get("year"):
        day, month = (fields[part].text if part in fields else "" for part in ("day", "month"))
        month = _MONTHS[int(month) - 1] if month.isdecimal() and len(month) < 3 and 1 <= int(month) <= 12 else ""
        words = " ".join(filter(None, (month and day, month, year.text)))
        worded.setdefault("verbatimEventDate", _reworded(words, [fields[p] for p in DATE_PARTS if p in fields]))
    return worded


def _reworded(text: str, parts: Sequence[Line]) -> Line:
    return value(text, min(min(part.certainties, default=1) for part in parts), parts[0].box)
