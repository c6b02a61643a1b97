"""Reads transcribed sheets from JSON lines or from a table, for scoring and for training."""

import codecs
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path, PureWindowsPath
from typing import Any

from pydantic_core import from_json

from vasculum.client import Client
from vasculum.darwin_core import TERMS
from vasculum.errors import BadInput, NotFound
from vasculum.files import IMAGE_SUFFIX
from vasculum.images import ImageSource
from vasculum.tables import plain_header, read_table
from vasculum_reader.engines.fields import HER_T_KEYS
from vasculum_reader.evaluation.spelling import respell

_USUAL_FILES = ("truth.jsonl", "metadata.jsonl", "specimens.csv")
_IMAGE_COLUMNS = ("file", "filename", "image", "imagefile", "source", "associatedmedia")
_NAME_COLUMNS = ("id", "catalognumber")
_RECORD_KEYS = ("record", "fields", "ground_truth", "gt_parse")


@dataclass(frozen=True)
class Transcribed:
    name: str
    record: dict[str, str]
    text: str = ""
    """All the words on the sheet, where someone typed them."""
    image: Callable[[], ImageSource] | None = None
    """None for a row that is only text. Raises if the image is missing."""


def read_truth(source: Path, images: Path | None = None) -> list[Transcribed]:
    """`source` is a file, or a folder with one of the usual files. Images lie in or below `images`, or its folder."""
    file = next((source / name for name in _USUAL_FILES if (source / name).is_file()), source)
    if not file.is_file():
        raise NotFound(f"{source} is neither a file nor a folder that holds {' or '.join(_USUAL_FILES)}.")
    finder = _ImageFinder(images or file.parent)
    rows = json_lines(file) if file.suffix.lower() in (".jsonl", ".ndjson", ".json") else read_table(file)
    sheets = [finder.attach(transcribed_row(row, f"row {number}")) for number, row in enumerate(rows, 1)]
    if not any(sheet.record for sheet in sheets):
        raise BadInput(f"{file.name} has no value under a Darwin Core term, such as scientificName or locality.")
    respell([sheet.record for sheet in sheets])
    return sheets


def read_collection(client: Client, collection: str) -> list[Transcribed]:
    """Only what people supplied, corrected or reviewed. A model could give a protected locality away."""
    sheets = []
    for specimen in client.specimens(collection):
        by_people = specimen.record.keys() if specimen.reviewed_by else {*specimen.supplied, *specimen.corrected}
        known = {term: value for term, value in specimen.record.items() if term in by_people}
        if specimen.images and known and not specimen.protected:
            name = f"{specimen.id} ({specimen.images[0].sha256[:12]})"
            sheets.append(
                Transcribed(name, darwin_core_values(known), "", partial(client.image, collection, specimen.id))
            )
    if not sheets:
        raise BadInput(f"No specimen of {collection} has both an image and a supplied, corrected or reviewed record.")
    return sheets


def json_lines(file: Path) -> Iterator[dict[str, Any]]:
    """An object on each line, or one array of them."""
    text = file.read_bytes().removeprefix(codecs.BOM_UTF8)
    is_array = text.lstrip().startswith(b"[")
    for number, line in enumerate([text] if is_array else text.splitlines(), 1):
        if line.strip():
            try:
                yield from map(_unnested, from_json(line) if is_array else [from_json(line)])
            except (ValueError, TypeError, RecursionError) as error:
                if is_array:
                    raise BadInput(f"{file.name} is not one array of JSON objects in UTF-8.") from error
                raise BadInput(f"Line {number} of {file.name} is not one JSON object in UTF-8.") from error


def darwin_core_values(row: Mapping[str, Any]) -> dict[str, str]:
    named = ((_TERMS.get(plain_header(header)), cell) for header, cell in row.items())
    return {term: text for term, cell in named if term and (text := _text(cell))}


_TERMS = {plain_header(key): term for key, term in ({term: term for term in TERMS} | HER_T_KEYS).items()}


def _text(cell: Any) -> str:
    if isinstance(cell, list):
        return " | ".join(filter(None, map(_text, cell)))
    text = "" if cell is None else " ".join(unicodedata.normalize("NFC", str(cell)).split())
    return "" if text in ("NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL") else text


def _unnested(row: Any) -> dict[str, Any]:
    """Donut's data sets hold the record as JSON within the JSON."""
    if not isinstance(row, dict):
        raise TypeError("not an object")
    for key in _RECORD_KEYS:
        if inner := row.get(key):
            return row | _unnested(from_json(inner) if isinstance(inner, str) else inner)
    return row


def transcribed_row(row: Mapping[str, Any], place: str) -> Transcribed:
    cells = {plain_header(header): cell for header, cell in row.items() if _text(cell)}
    record, text = darwin_core_values(row), str(cells.get("text") or cells.get("verbatimlabel") or "")
    file = next((str(cells[column]).split("|")[0].strip() for column in _IMAGE_COLUMNS if column in cells), None)
    name = file or next((str(cells[column]) for column in _NAME_COLUMNS if column in cells), place)
    return Transcribed(name, record, text)


class _ImageFinder:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def attach(self, sheet: Transcribed) -> Transcribed:
        only_text = sheet.text and not IMAGE_SUFFIX.search(sheet.name) and not self.candidates(sheet.name)
        return sheet if only_text else replace(sheet, image=partial(self.find, sheet.name))

    def find(self, name: str) -> Path:
        found = self.candidates(name)
        if not found:
            raise NotFound(f"No image is named {name} in {self._folder}. Name each row's image in a column 'file'.")
        if len(found) > 1:
            raise BadInput(f"Several images are named {name} in {self._folder}. Give the path in a column 'file'.")
        return found[0]

    def candidates(self, name: str) -> list[Path]:
        """By its path, or else by its last part, with or without the suffix: a table often holds old addresses."""
        last = PureWindowsPath(name).name.casefold()
        if IMAGE_SUFFIX.search(last) and len(name) < 250 and (self._folder / name).is_file():
            return [self._folder / name]
        return self._by_name.get(name.casefold()) or self._by_name.get(last, [])

    @cached_property
    def _by_name(self) -> dict[str, list[Path]]:
        files: dict[str, list[Path]] = defaultdict(list)
        for file in self._folder.rglob("[!.]*"):
            if IMAGE_SUFFIX.search(file.name):
                files[file.name.casefold()].append(file)
                files[file.stem.casefold()].append(file)
        return files
