"""Reads a table as people save it, and writes cells that a spreadsheet will not run."""

import csv
import gzip
import re
from collections.abc import Iterable, Iterator
from datetime import datetime, time
from itertools import chain, islice
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

from vasculum.errors import BadInput

_DELIMITERS = ",\t;|"
_HEADER_SEARCH_ROWS = 30
_NUMBER = re.compile(r"[-+]?\d+(\.\d+)?([eE][-+]?\d+)?")

csv.field_size_limit(2**20)


def read_table(path: Path) -> Iterator[dict[str, str]]:
    """The rows of a CSV, TSV or XLSX file, by header. Every cell is trimmed text; empty rows are passed over."""
    try:
        yield from _by_header(_workbook_rows(path) if path.suffix.lower() == ".xlsx" else _text_rows(path))
    except UnicodeDecodeError as error:
        raise BadInput(f"{path.name} is not UTF-8 text. Save it as 'CSV UTF-8' or as XLSX.") from error
    except (csv.Error, BadZipFile, gzip.BadGzipFile, EOFError) as error:
        raise BadInput(f"{path.name} is not a readable table: {error}.") from error


def spreadsheet_safe(value: object) -> str:
    """Text that would start a formula gets a leading apostrophe. Numbers stay numbers."""
    text = "" if value is None else str(value)
    return f"'{text}" if text.startswith(tuple("=+-@\t\r")) and not _NUMBER.fullmatch(text) else text


def _text_rows(path: Path) -> Iterator[list[str]]:
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    with opener(path, "rt", encoding="utf-8-sig", newline="") as file:
        start = list(islice(file, _HEADER_SEARCH_ROWS))
        delimiter = max(_DELIMITERS, key=lambda each: _regularity(csv.reader(start, delimiter=each)))
        yield from csv.reader(chain(start, file), delimiter=delimiter)


def _regularity(rows: Iterable[list[str]]) -> tuple[int, int]:
    """The true delimiter splits the most rows into the same number of cells."""
    widths = [len(row) for row in rows if len(row) > 1]
    return max(((widths.count(width), width) for width in widths), default=(0, 0))


def _workbook_rows(path: Path) -> Iterator[list[str]]:
    import openpyxl

    workbook = openpyxl.load_workbook(path, read_only=True, data_only=True)
    try:
        for row in workbook.worksheets[0].iter_rows():
            yield [_cell_text(cell) for cell in row]
    finally:
        workbook.close()


def _cell_text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, datetime):
        return value.date().isoformat() if value.time() == time() else value.isoformat()
    if isinstance(value, int) and set(cell.number_format) == {"0"}:  # shown with leading zeros
        return str(value).zfill(len(cell.number_format))
    return "" if value is None else str(value)


def _by_header(rows: Iterable[list[str]]) -> Iterator[dict[str, str]]:
    filled = filter(any, ([cell.strip() for cell in row] for row in rows))
    start = list(islice(filled, _HEADER_SEARCH_ROWS))
    widths = [sum(map(bool, row)) for row in start]
    # A title fills far fewer cells than the header below it.
    first = next((n for n, width in enumerate(widths) if 2 * width > max(widths)), None)
    if first is None:
        return
    for row in chain(start[first + 1 :], filled):
        yield {name: cell for name, cell in zip(start[first], chain(row, [""] * len(start[first]))) if name}  # noqa: B905
