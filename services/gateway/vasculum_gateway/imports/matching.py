"""Which specimens an image belongs to: by the record that names it, by its file name, or by its barcode."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import regex
from sqlalchemy import select
from sqlalchemy.orm import Session

from vasculum.api.imports import ImportOptions
from vasculum.errors import BadInput, Conflict
from vasculum.files import IMAGE_SUFFIX, file_name, path_parts, stem
from vasculum.patterns import check_repeats
from vasculum.reading import Reading
from vasculum_gateway import specimens
from vasculum_gateway.agreement import agree
from vasculum_gateway.catalogue.exchange import NamedImageRow
from vasculum_gateway.catalogue.tables import SpecimenRow
from vasculum_gateway.identifiers import barcodes, file_key, holders, key
from vasculum_gateway.imports.model import Task
from vasculum_gateway.imports.survey import number_words

# Cameras and scanners count from one again and again, so such a name tells no two sheets apart.
_COUNTER = re.compile(
    r"_?(?:img|mg|dsc[a-z]?|image|scan|photo|pic|bild|foto|page|untitled|upload|default)[\W\d_]*", re.I
)


def checked_pattern(pattern: str) -> "regex.Pattern[str]":
    try:
        check_repeats(pattern)
        return regex.compile(pattern)
    except (regex.error, ValueError) as error:
        raise BadInput(f"name_pattern is not a usable regular expression: {error}.") from error


def number_in(name: str, pattern: str | None) -> str | None:
    if not pattern:
        return stem(name)
    try:
        found = [checked_pattern(pattern).search(text, timeout=1) for text in (stem(name), file_name(name))]
    except TimeoutError as error:
        raise BadInput("name_pattern takes too long on this file name.") from error
    return next((match[1 if match.re.groups else 0] for match in found if match), None)


@dataclass
class Matcher:
    session: Session
    collection: str
    options: ImportOptions
    task: Task
    sha256: str | None
    warnings: list[str] = field(default_factory=list)

    def naming(self) -> list[NamedImageRow]:
        """The records' references to this image. Several specimens may lie on one sheet."""
        query = select(NamedImageRow).filter_by(key=file_key(self.collection, self.task.name))
        if self.task.specimen:
            owner = specimens.get(self.session, self.collection, self.task.specimen)
            return list(self.session.scalars(query.filter_by(specimen_pk=owner.pk, name=self.task.name)))
        fits = [(row, _shared_ending(row.name, self.task)) for row in self.session.scalars(query)]
        closest = max((fit for _, fit in fits), default=0)
        best = [row for row, fit in fits if 0 < fit == closest]
        open_to_it = [row for row in best if row.sha256 in (None, self.sha256)]
        best = open_to_it if open_to_it or _COUNTER.fullmatch(stem(self.task.name)) else best
        if len({tuple(path_parts(row.name.casefold())[:-1]) for row in best}) > 1:
            raise Conflict(f"Records name this file in several folders: {best[0].name!r} and {best[-1].name!r}.")
        return best

    def by_name(self) -> list[SpecimenRow]:
        if named := self.naming():
            return [self.session.get_one(SpecimenRow, pk) for pk in dict.fromkeys(row.specimen_pk for row in named)]
        if not (number := number_in(self.task.name, self.options.name_pattern)):
            return []
        exact = specimens.find(self.session, self.collection, number)
        found = [exact] if exact else self._numbered(number)
        if self._has_own_path() or _COUNTER.fullmatch(number):
            found = [row for row in found if row.supplied and not (row.images and _COUNTER.fullmatch(number))]
        by_path = specimens.find(self.session, self.collection, self._path_id()) if self._has_own_path() else None
        return [by_path] if by_path else found

    def already_holding(self) -> list[SpecimenRow]:
        """Where the very file has been taken in before, so that there is nothing to do."""
        if named := self.naming():
            rows = [self.session.get_one(SpecimenRow, row.specimen_pk) for row in named]
            return rows if all(row.sha256 and row.sha256 == (self.sha256 or row.sha256) for row in named) else []
        by_file = holders(self.session, [each := file_key(self.collection, file_name(self.task.name))])[each]
        rows = [*self.by_name(), *by_file]
        return [row for row in rows if any(link.sha256 == self.sha256 for link in row.images)]

    def choose(self, reading: Reading | None) -> list[SpecimenRow]:
        """The specimens that get the image; one that is new has not been saved."""
        codes = [barcode.text for barcode in reading.barcodes] if reading else []
        by_barcode = self.options.match == "barcode" and bool(codes)
        named = [] if by_barcode and not self.task.specimen else self.by_name()
        coded = [row for code in codes for row in self._numbered(code) if row.supplied or by_barcode]
        coded = list(dict.fromkeys(coded))
        if named and coded and not set(named) & set(coded):
            mismatch = f"The file's name points to {named[0].id!r}, but its barcode to {coded[0].id!r}."
            if self.options.match is None:
                raise Conflict(f"{mismatch} Rename the file, or say with `match` which decides.")
            self.warnings.append(mismatch)
            return coded if by_barcode else named
        if self.options.match == "name":
            coded = []
        chosen = [row for row in named if not self._is_other_sheet(row, codes)] or coded
        if len(coded) > 1 and not named:
            self.warnings.append("The sheet has the barcodes of several specimens; its reading may mix their labels.")
        number = number_in(self.task.name, self.options.name_pattern)
        if not number and not chosen and not by_barcode:
            self.warnings.append("The file's name does not match name_pattern.")
        self._compare(named, number, codes)
        own_code = str(reading.record.get("catalogNumber", "")) if reading else ""
        return chosen or [self._new((own_code if own_code in codes else codes[0]) if by_barcode else None, number)]

    def _compare(self, named: Sequence[SpecimenRow], number: str | None, codes: Sequence[str]) -> None:
        told = [str(row.supplied["catalogNumber"]) for row in named if "catalogNumber" in row.supplied]
        if number and not told and (self.options.name_pattern or any(_shape(number) == _shape(c) for c in codes)):
            told = [number]
        if codes and told and not any(_digits(each) in _digits(code) for each in told for code in codes):
            self.warnings.append(f"The file's name points to {told[0]!r}, but its barcode reads {codes[0]!r}.")

    def _numbered(self, number: str) -> list[SpecimenRow]:
        found = holders(self.session, [each := key(self.collection, "catalog", number)])[each]
        alike = [
            row for row in found if number_words(row.supplied.get("catalogNumber", row.id)) == number_words(number)
        ]
        if len(alike or found) > 1:
            raise Conflict(f"Several specimens have the catalogue number {number!r}. Name the file in a table.")
        return alike or found

    def _is_other_sheet(self, row: SpecimenRow, codes: Sequence[str]) -> bool:
        """A file of the same name as an earlier one, with another barcode, is no new scan of it."""
        earlier = barcodes(row.reading)
        differs = codes and earlier and not any(agree("catalogNumber", a, b) for a in codes for b in earlier)
        return bool(differs and not row.supplied and not self.options.name_pattern and self.options.match != "name")

    def _new(self, code: str | None, number: str | None) -> SpecimenRow:
        wanted = code or (self._path_id() if self._has_own_path() else number) or stem(self.task.name)
        taken = specimens.find(self.session, self.collection, wanted)
        if not taken:
            return specimens.new(self.collection, wanted)
        self.warnings.append(f"{wanted!r} is already the id of what seems another sheet. This one is kept apart.")
        marked = f"{wanted[:150]}~{(self.sha256 or '')[:8]}"
        return specimens.find(self.session, self.collection, marked) or specimens.new(self.collection, marked)

    def _has_own_path(self) -> bool:
        return self.task.has_namesake and not self.options.name_pattern

    def _path_id(self) -> str:
        return IMAGE_SUFFIX.sub("", "/".join(path_parts(self.task.name)))


def _shared_ending(named: str, task: Task) -> int:
    """How many parts of their paths the two names share, from the end."""
    paths = [path_parts(IMAGE_SUFFIX.sub("", name.casefold()))[::-1] for name in (named, task.name)]
    same = [one == other for one, other in zip(*paths, strict=False)]
    if all(same):
        return len(same) + 1
    return 0 if task.has_namesake else same.index(False)


def _shape(number: str) -> list[object]:
    return [len(word) if word.isdigit() else word for word in number_words(number)]


def _digits(number: str) -> str:
    return "".join(filter(str.isdigit, number)).lstrip("0")
