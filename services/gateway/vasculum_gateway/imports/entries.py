"""Turns the cells of one row into a Darwin Core record. A cell that cannot be read is kept aside and reported."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property

from pydantic import BaseModel

from vasculum.darwin_core import TERM_CLASS, Record
from vasculum.dates import DateOrder
from vasculum.errors import BadInput
from vasculum.facts import date_span
from vasculum.files import is_url
from vasculum.tables import split_cell, unescaped
from vasculum_gateway.agreement import is_placeholder, parts_of_name
from vasculum_gateway.imports import cells
from vasculum_gateway.layers import DATE_PARTS, RANK_MARKS, parts_of_date
from vasculum_gateway.records import MAX_VALUE_CHARACTERS, NUMBER_RANGES, checked_value

DATES = ("eventDate", "endDate", "dateIdentified")
_MISSING = {"NA", "NULL", "NaN", "nan", "\\N", "#N/A"}  # as R, SQL and pandas write an empty cell
_NOT_FLAGGED = {"0", "0.0", "no", "n", "false", "f", "none", "public"}
_LOW, _HIGH = "minimumElevationInMeters", "maximumElevationInMeters"
_LOWER_RANKS = {"subspecies": "subspecies", "variety": "variety", "forma": "form"}
_TEXT_TERMS = TERM_CLASS.keys() - NUMBER_RANGES.keys() - set(DATES)
_YIELDS = {
    "species": ("specificEpithet",),
    "elevation": (_LOW, _HIGH),
    "determinations": ("scientificName",),
    **dict.fromkeys(_LOWER_RANKS, ("infraspecificEpithet",)),
}
_IMAGE_SEPARATOR = re.compile(r"\||(?<=\.[a-zA-Z]{3})\s*;|[;,](?=\s*https?://)")
_EXPORT_NOTES = ("unsure", "reviewedAt")
_MACHINE_MARK = re.compile(r'(?:^\{|, |; )?"machineFilled": "[^"]*"(\}?)$')


class Layout(BaseModel):
    """What each column of a source holds."""

    targets: dict[str, str | None] = {}
    date_orders: dict[str, DateOrder] = {}

    @cached_property
    def headers(self) -> dict[str, str]:
        return {target: header for header, target in self.targets.items() if target}

    @cached_property
    def terms(self) -> set[str]:
        """Those that the source speaks of, so that an empty cell means that there is no value."""
        return {term for target in self.headers for term in _YIELDS.get(target, (target,))}

    def cell(self, row: dict[str, str], target: str) -> str:
        text = row.get(self.headers.get(target, ""), "")
        return "" if text in _MISSING or is_placeholder(text) else unescaped(text)

    @cached_property
    def image_headers(self) -> list[str]:
        named = [header for header, target in self.targets.items() if target == "image"]
        return named or [header for header, target in self.targets.items() if target == "associatedMedia"]

    def image_names(self, row: dict[str, str]) -> list[str]:
        names = (name for header in self.image_headers for name in _IMAGE_SEPARATOR.split(row.get(header, "")))
        named = [name for name in dict.fromkeys(unescaped(each.strip()) for each in names) if name not in _MISSING]
        return [name for name in named if not is_placeholder(name) and ("image" in self.headers or is_url(name))]


@dataclass
class Entry:
    record: Record = field(default_factory=dict)
    extras: dict[str, str] = field(default_factory=dict)
    identifications: list[dict[str, str]] = field(default_factory=list)
    flagged: bool = False
    has_machine_mark: bool = False
    warnings: list[str] = field(default_factory=list)


def convert(layout: Layout, row: dict[str, str]) -> Entry:
    entry, raw, targets = Entry(), {}, layout.targets
    for header, text in row.items():
        target = targets.get(header)
        if "\0" in text:
            text = text.replace("\0", "").strip()
        if not text or (text in _MISSING and target != "countryCode"):  # NA is Namibia
            continue
        if len(text) > MAX_VALUE_CHARACTERS:
            raise BadInput(f"{header} is longer than the limit of {MAX_VALUE_CHARACTERS:,} characters.")
        if text[0] == "'":
            text = unescaped(text).strip()
        if target in _TEXT_TERMS:
            entry.record[target] = text
        elif target is None or target == "sourceID":
            entry.extras[header] = text
            if header not in targets and header.startswith("column "):
                entry.warnings.append(f"{header.capitalize()} has no header. Check that the cells have not shifted.")
        elif not is_placeholder(text):
            raw[target] = text
    _Reader(layout, raw, entry).read()
    return entry


@dataclass
class _Reader:
    layout: Layout
    raw: dict[str, str]
    entry: Entry

    def read(self) -> None:
        record, raw = self.entry.record, self.raw
        for step in (self._name, self._dates, self._point, self._elevation, self._machine_mark):
            step()
        for term in raw.keys() & {"coordinateUncertaintyInMeters", "coordinatePrecision"}:
            with self._trying(term):
                self._set(term, cells.number(raw[term]))
        if others := raw.get("associatedCollectors"):
            if is_placeholder(record.get("recordedBy", "")):
                self.entry.extras[self.layout.headers["associatedCollectors"]] = others
            else:
                record["recordedBy"] = " | ".join([str(record["recordedBy"]), *split_cell(others, ";|")])
        self.entry.flagged = raw.get("protected", "no").lower() not in _NOT_FLAGGED

    def _name(self) -> None:
        record, raw = self.entry.record, self.raw
        if listed := raw.get("determinations"):  # Specify: "Poa glauca (current); Poa nemoralis"
            names = sorted(split_cell(listed, ";"), key=lambda name: name.endswith("(current)"))
            history = [{"scientificName": name.removesuffix("(current)").strip()} for name in names if name]
            if history and (len(history) == 1 or names[-1].endswith("(current)")):
                record.setdefault("scientificName", history[-1]["scientificName"])
            self.entry.identifications = history if len(history) > 1 else []
        if species := raw.get("species"):
            parts = parts_of_name(species) if species[0].isupper() else {}
            genus = str(record.get("genus", "")).capitalize()
            is_whole = parts.get("genus") == genus or (parts and (not genus or "specificEpithet" in parts))
            term, value = ("scientificName", species) if is_whole else ("specificEpithet", species)
            if record.setdefault(term, value) != value:
                self.entry.extras[self.layout.headers["species"]] = species
        lower = [target for target in _LOWER_RANKS if target in raw]
        if lower and "infraspecificEpithet" not in record:
            record["infraspecificEpithet"], record["taxonRank"] = raw[lower[-1]], _LOWER_RANKS[lower[-1]]
            name = str(record.get("scientificName", ""))
            if name.count(" ") == 1:
                record["scientificName"] = f"{name} {RANK_MARKS[_LOWER_RANKS[lower[-1]]]} {raw[lower[-1]]}"
            lower.pop()
        self.entry.extras |= {self.layout.headers[target]: raw[target] for target in lower}

    def _dates(self) -> None:
        record, raw = self.entry.record, self.raw
        start, end, identified = (self._date(target) if target in raw else None for target in DATES)
        if identified:
            record["dateIdentified"] = identified
        if start and end and end != start and "/" not in start:
            if (span := date_span(f"{start}/{end}")) and span[0] <= span[1]:
                start = f"{start}/{end}"
            else:
                self._set_aside("endDate", "is not after the start")
        elif end and not start:
            self._set_aside("endDate", "has no start")
        if start:
            record["eventDate"] = start
        implied = parts_of_date(start.partition("/")[0]) if start else {}
        for term in DATE_PARTS:
            if term in raw:
                try:
                    part = cells.date_part(term, raw[term])
                    if part and implied.get(term, part) != part:
                        raise ValueError(f"contradicts the date {start}")
                    if part:
                        self._set(term, part)
                except (ValueError, BadInput) as error:
                    self._set_aside(term, _cause(error))

    def _date(self, target: str) -> str | None:
        text = self.raw[target]
        iso, doubt = cells.iso_date(text, self.layout.date_orders.get(self.layout.headers[target]))
        if doubt:
            self._set_aside(target, doubt, "verbatimEventDate" if target == "eventDate" else None)
        return iso

    def _point(self) -> None:
        for axis, hemispheres in (("Latitude", "NS"), ("Longitude", "EW")):
            if (term := f"decimal{axis}") in self.raw:
                parts = (self.raw.get(axis.lower() + part) for part in ("Minutes", "Seconds", "Hemisphere"))
                self.raw[term] = " ".join(filter(None, (self.raw[term], *parts)))
                with self._trying(term, f"verbatim{axis}"):
                    self._set(term, cells.degrees(self.raw[term], hemispheres))

    def _elevation(self) -> None:
        for target in ("elevation", _LOW, _HIGH):
            if target in self.raw:
                with self._trying(target, "verbatimElevation"):
                    low, high = cells.heights(self.raw[target], self._unit(self.layout.headers[target]))
                    self._set(_HIGH if target == _HIGH else _LOW, low)
                    if high is not None:
                        self._set(_HIGH, high)

    def _unit(self, header: str) -> float | None:
        by_column = "elevationUnit" in self.layout.headers
        return cells.unit_in(header) or (cells.metres_per(self.raw.get("elevationUnit", "")) if by_column else 1)

    def _machine_mark(self) -> None:
        """An export's notes on a record are no part of it."""
        entry, properties = self.entry, str(self.entry.record.get("dynamicProperties", ""))
        if match := _MACHINE_MARK.search(properties):
            entry.has_machine_mark = True
            if match.start():
                entry.record["dynamicProperties"] = properties[: match.start()] + match[1]
            else:
                del entry.record["dynamicProperties"]
        if "machineFilled" in self.layout.headers:
            entry.extras = {name: text for name, text in entry.extras.items() if name not in _EXPORT_NOTES}

    def _set(self, term: str, number: object) -> None:
        if (value := checked_value(term, number)) is not None:
            self.entry.record[term] = value

    @contextmanager
    def _trying(self, target: str, verbatim: str | None = None) -> Iterator[None]:
        try:
            yield
        except (ValueError, BadInput) as error:
            self._set_aside(target, _cause(error), verbatim)

    def _set_aside(self, target: str, cause: str, verbatim: str | None = None) -> None:
        header, text = self.layout.headers[target], self.raw[target]
        if not verbatim or self.entry.record.setdefault(verbatim, text) != text:
            self.entry.extras[header] = text
        self.entry.warnings.append(f"{header}: {text[:60]!r} {cause}. It is kept as text.")


def _cause(error: Exception) -> str:
    return "is out of range" if isinstance(error, BadInput) else str(error)
