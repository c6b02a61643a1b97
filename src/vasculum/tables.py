"""Reads a table as people save it, and writes cells that a spreadsheet will not run."""

import csv
import gzip
import re
import zlib
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from datetime import datetime, time
from itertools import chain, islice
from pathlib import Path
from typing import Any

from vasculum.errors import BadInput
from vasculum.packed import check_expansion

TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".txt", ".xlsx", ".csv.gz", ".tsv.gz", ".txt.gz")
MAX_COLUMNS = 2000
TOTAL = re.compile(r"(?:grand |sub)?totals?:?|sum:?", re.IGNORECASE)

_DELIMITERS = ",\t;|"
_HEADER_SEARCH_ROWS = 30
_LONGEST_LINE = 2**24
EXCEL_ROWS = 2**20
_RULE = re.compile(r"(?:```|~~~)\w*|[-–—=_:]*")  # Markdown's fence, or a line of dashes
_ORNAMENT = re.compile(f"{_RULE.pattern}|{TOTAL.pattern}", re.IGNORECASE)
_UNIT = re.compile(r"[(\[]?(?:(?P<feet>ft|feet)|[ckm]?m|met(?:er|re)s|°|deg|degrees|%|-?)\.?[)\]]?", re.IGNORECASE)
_HARMLESS = re.compile(
    r"[-+]?[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]+)?"  # a number
    r"|[-+][0-9.]+ ?[,;°º][0-9 .,;°º'\"′″NSEW+-]*"  # coordinates
)
_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=+\-@])")

csv.field_size_limit(2**20)


def read_table(path: Path) -> Iterator[dict[str, str]]:
    """The rows of a CSV, TSV or XLSX file, by header. Every cell is trimmed text; rows with no data are passed over."""
    return (cells for _, cells in numbered_rows(path))


def numbered_rows(
    path: Path, name: str | None = None, is_header: Callable[[str], bool] | None = None
) -> Iterator[tuple[int, dict[str, str]]]:
    """With each row, its number as a spreadsheet shows it. `is_header` helps to tell the header from a title."""
    name = name or path.name
    with path.open("rb") as file:
        start = file.read(4)
    if start == b"\xd0\xcf\x11\xe0":
        raise BadInput(f"{name} is in Excel's old format. Save it as XLSX or as 'CSV UTF-8'.")
    try:
        rows = _workbook_rows(path) if start == b"PK\3\4" else _text_rows(path, start.startswith(b"\x1f\x8b"))
        yield from _by_header(rows, is_header)
    except UnicodeDecodeError as error:
        raise BadInput(f"{name} is not UTF-8 text. Save it as 'CSV UTF-8' or as XLSX.") from error
    except (csv.Error, gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise BadInput(f"{name} is not a readable table: {error}.") from error


def plain_header(header: str) -> str:
    """Without case, marks or a namespace: "dwc:Scientific_Name" is "scientificname"."""
    return re.sub(r"^.*[:/]|[\W_]", "", header.lower())


def split_cell(cell: object, marks: str) -> list[str]:
    """The values that any of the marks keeps apart."""
    return [value.strip() for value in re.split(f"[{re.escape(marks)}]", str(cell))]


def starts_formula(text: str) -> bool:
    return bool(_FORMULA.match(text)) and not _HARMLESS.fullmatch(text.lstrip("'"))


def spreadsheet_safe(value: object) -> str:
    """Text that would start a formula gets a leading apostrophe. Numbers stay numbers."""
    text = "" if value is None else str(value)
    return f"'{text}" if starts_formula(text) else text


def unescaped(cell: str) -> str:
    """Undoes `spreadsheet_safe`."""
    return cell[1:] if cell.startswith("'") and starts_formula(cell) else cell


def _text_rows(path: Path, packed: bool) -> Iterator[list[str]]:
    with closing(_lines(path, packed)) as lines:
        start = list(islice(lines, _HEADER_SEARCH_ROWS))
        if start and (declared := re.fullmatch(r"sep=(.)\s*", start[0])):
            delimiter, start[0] = declared[1], "\n"
        else:
            delimiter = max(_DELIMITERS, key=lambda each: _regularity(csv.reader(start, delimiter=each)))
        yield from _parsed(chain(start, lines), delimiter)


def _lines(path: Path, packed: bool) -> Generator[str, None, None]:
    size, read = path.stat().st_size, 0
    with (gzip.open if packed else open)(path, "rt", encoding="utf-8-sig", newline="") as file:
        while line := file.readline(_LONGEST_LINE):
            if len(line) == _LONGEST_LINE:
                raise csv.Error(f"a line is longer than {_LONGEST_LINE:,} characters")
            check_expansion(read := read + len(line), size)
            yield line.replace("\0", "")  # fixed-width exports pad with it


def _parsed(lines: Iterable[str], delimiter: str) -> Iterator[list[str]]:
    """A quotation mark that is never closed would swallow the rows after it, so those are read one by one."""
    taken: list[str] = []

    def taking() -> Iterator[str]:
        for line in lines:
            taken.append(line)
            yield line

    for row in csv.reader(taking(), delimiter=delimiter, skipinitialspace=True):
        if len(taken) > 1 and not _is_well_quoted(taken, delimiter):
            yield from (line.rstrip("\r\n").split(delimiter) for line in taken)
        else:
            yield row
        taken.clear()


def _is_well_quoted(lines: list[str], delimiter: str) -> bool:
    try:
        return bool(list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)))
    except csv.Error as error:
        if delimiter == "\t":  # where writers seldom quote
            return False
        raise csv.Error(f"a quotation mark is not closed in the line that begins {lines[0][:40].strip()!r}") from error


def _regularity(rows: Iterable[list[str]]) -> tuple[float, int]:
    """The true delimiter splits the greatest share of the rows into the same number of cells."""
    widths = [len(row) for row in rows if "".join(row).strip()]
    split = [width for width in widths if width > 1]
    if split and widths[0] == 1 and (len(split) == 1 or widths[widths.index(split[0]) :].count(1) >= len(split)):
        return -1, 0  # one column, with this mark in a cell or two
    return max(((split.count(width) / len(widths), width) for width in split), default=(0, 0))


def _workbook_rows(path: Path) -> Iterator[list[str]]:
    import openpyxl

    try:
        with path.open("rb") as file, closing(openpyxl.load_workbook(file, read_only=True, data_only=True)) as book:
            for sheet in book.worksheets:
                sheet.reset_dimensions()  # some programs declare too few rows
            shown = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            fullest = max(shown or book.worksheets, key=_filled_cells)  # the first may be a cover or a legend
            for number, row in enumerate(fullest.iter_rows(), 1):
                if number > EXCEL_ROWS:
                    raise ValueError("it has more rows than Excel allows")
                yield [_cell_text(cell) for cell in row[: MAX_COLUMNS + 1]]
    except Exception as error:  # openpyxl has no error of its own for a damaged workbook
        raise csv.Error(str(error)[:200]) from error


def _filled_cells(sheet: Any) -> int:
    rows = islice(sheet.iter_rows(values_only=True), _HEADER_SEARCH_ROWS)
    return min(6, sum(value is not None for row in rows if sum(v is not None for v in row) > 1 for value in row))


def _cell_text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, datetime):
        shown = cell.number_format.lower()
        if "d" not in shown and "y" in shown:  # Excel makes "July 1950" the first of that month
            return value.isoformat()[: 7 if "m" in shown else 4]
        return value.date().isoformat() if value.time() == time() else value.isoformat()
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, int) and set(cell.number_format) == {"0"}:  # shown with leading zeros
        return str(value).zfill(len(cell.number_format))
    return "" if value is None or cell.data_type == "e" else str(value)


def _by_header(
    rows: Iterable[list[str]], is_header: Callable[[str], bool] | None
) -> Iterator[tuple[int, dict[str, str]]]:
    trimmed = ([cell.strip() for cell in row] for row in rows)
    filled = ((number, row) for number, row in enumerate(trimmed, 1) if _has_data(row))
    start = list(islice(filled, _HEADER_SEARCH_ROWS))
    if not start:
        return
    first = _header_position([row for _, row in start], is_header)
    header = start[first][1]
    if len(header) > MAX_COLUMNS and any(header[MAX_COLUMNS:]):
        raise csv.Error(f"it has more than {MAX_COLUMNS:,} columns")
    names, body = _distinct(header[:MAX_COLUMNS]), start[first + 1 :]
    if body and (units := _units(body[0][1])):
        names = [f"{name} (ft)" if units.get(position) else name for position, name in enumerate(names)]
        del body[0]
    all_named, blank = all(header), [""] * len(names)
    for number, row in chain(body, filled):
        if row == header:  # tables pasted together
            continue
        cells = dict(zip(names, row if len(row) >= len(names) else row + blank, strict=False))
        if not all_named:
            cells = {name: cell for (name, cell), given in zip(cells.items(), header, strict=False) if given or cell}
        if len(row) > len(names):
            cells |= {f"column {n}": cell for n, cell in enumerate(row[:MAX_COLUMNS], 1) if n > len(names) and cell}
        yield number, cells


def _has_data(row: list[str]) -> bool:
    cells = filter(None, row)
    if not _ORNAMENT.fullmatch(first := next(cells, "")):
        return True
    if TOTAL.fullmatch(first):
        return not all(cell.lstrip("-−")[:1].isdigit() for cell in cells)
    return not all(map(_RULE.fullmatch, cells))


def _units(row: list[str]) -> dict[int, bool]:
    """If the row holds nothing but units: whether each column is in feet."""
    found = [_UNIT.fullmatch(cell) for cell in row]
    return {n: bool(unit["feet"]) for n, unit in enumerate(found) if unit} if len(row) > 1 and all(found) else {}


def _header_position(rows: list[list[str]], is_header: Callable[[str], bool] | None) -> int:
    """A title fills far fewer cells than the header below it, and fewer of them are known headers."""
    widths = [sum(map(bool, row)) for row in rows]
    first = next(n for n, width in enumerate(widths) if 2 * width > max(widths))
    if is_header:
        counts = (sum(map(is_header, set(row[:MAX_COLUMNS]))) for row in rows[: first + 5])
        # A word of a title, or a value such as "Species", makes no header.
        known = [
            n if n >= widths[first] or 2 * n >= max(width, 3) else 0 for n, width in zip(counts, widths, strict=False)
        ]
        return known.index(max(known)) if max(known) > known[first] else first
    return first


def _distinct(header: list[str]) -> list[str]:
    seen: Counter[str] = Counter()
    names = []
    for position, cell in enumerate(header, 1):
        name = " ".join(cell.split()) or f"column {position}"
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} #{seen[name]}")
    return names
