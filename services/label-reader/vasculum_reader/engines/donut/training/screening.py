"""Checks a catalogue's values against the sheet, so that the model is not taught to write what it cannot see."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from vasculum.reading import Label, Reading
from vasculum_reader.engines.fields import DATE_PARTS, ENGINE_TERMS, METRES
from vasculum_reader.engines.support import is_legible, support, words
from vasculum_reader.page import Page

_FOUND = 0.75
_DETERMINATION = ("family", "verbatimIdentification", "typeStatus", "identifiedBy", "dateIdentified")


@dataclass(frozen=True)
class Target:
    """What the model should write for one picture."""

    fields: dict[str, str]
    unknown: tuple[str, ...] = ()
    """Terms that the picture may show in other words. The model is taught neither to write them nor to skip them."""


@dataclass(frozen=True)
class Screened:
    sheet: Target
    labels: list[Target]
    left_out: dict[str, str]
    unchecked: dict[str, str]
    """Not found, but kept: the sheet has writing that the default engine cannot read."""


def written_fields(record: Mapping[str, str]) -> dict[str, str]:
    """The record's nearest thing to the label's words, in the order that the model writes them."""
    fields = dict(record)
    if name := record.get("scientificName"):
        authors = record.get("scientificNameAuthorship", "")
        fields.setdefault("verbatimIdentification", name if authors in name else f"{name} {authors}")
    if "verbatimLocality" in record:
        fields["locality"] = record["verbatimLocality"]
    if date := re.fullmatch(r"(\d{4})(?:-(\d\d)(?:-(\d\d))?)?(?:[T ][^/]*)?", record.get("eventDate", "")):
        fields |= {part: number for part, number in zip(DATE_PARTS, date.groups()[::-1], strict=True) if number}
    fields |= {part: fields[part].lstrip("0") for part in DATE_PARTS if part in fields}
    if METRES in fields:
        fields[METRES] = fields[METRES].removesuffix(".0")
    worded = (DATE_PARTS if "verbatimEventDate" in fields else ()) + (
        (METRES,) if "verbatimElevation" in fields else ()
    )
    return {term: fields[term] for term in ENGINE_TERMS if fields.get(term) and term not in worded}


def screen(fields: Mapping[str, str], page: Page, reading: Reading, labels: Sequence[Label]) -> Screened:
    """A value is left out only where every label is legible and none shows it."""
    on_sheet = _found(fields, "\n".join([reading.text, *(barcode.text for barcode in reading.barcodes)]))
    missing = {term: value for term, value in fields.items() if term not in on_sheet}
    unclear = [label for label in labels if not is_legible(page, reading, label.box)]
    left_out, unchecked = ({}, missing) if unclear or not labels else (missing, {})
    targets = []
    for label in labels:
        own = _found(fields, label.text) | (_handwritten(label, unchecked, labels) if label in unclear else {})
        # Any label may bear a name of its own, which the catalogue does not have.
        unknown = {*missing, *_DETERMINATION, *(fields if label in unclear else ())} - own.keys()
        targets.append(Target({term: own[term] for term in fields if term in own}, tuple(sorted(unknown))))
    kept = {term: value for term, value in fields.items() if term not in left_out}
    return Screened(Target(kept, tuple(left_out)), targets, left_out, unchecked)


def _handwritten(label: Label, unchecked: Mapping[str, str], labels: Sequence[Label]) -> dict[str, str]:
    """What could not be found stands on the collector's label, unless another label may hold it."""
    others = [other.kind for other in labels if other is not label]
    rivals = (other for other in labels if other is not label and other.kind == "collector")
    if (others and label.kind != "collector") or any(2 * len(rival.text) > len(label.text) for rival in rivals):
        return {}
    elsewhere = ("catalogNumber", *(_DETERMINATION if {"determination", "type"} & set(others) else ()))
    return {term: value for term, value in unchecked.items() if term not in elsewhere}


def _found(fields: Mapping[str, str], text: str) -> dict[str, str]:
    found = {term: value for term, value in fields.items() if term not in DATE_PARTS and _shows(term, value, text)}
    if "year" in fields and {fields["year"], fields["year"][-2:]} & set(words(text)):
        found |= {part: fields[part] for part in DATE_PARTS if part in fields}
    return found


def _shows(term: str, value: str, text: str) -> bool:
    """A name must be there in both genus and epithet: a changed name keeps most of its letters."""
    binomial = words(value)[:2] if term == "verbatimIdentification" else []
    return support(value, text) >= _FOUND and all(support(word, text) for word in binomial)
