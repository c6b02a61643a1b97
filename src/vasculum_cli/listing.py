"""Prints the gateway's answers: as a table to read, or as CSV or JSON lines to keep."""

import csv
import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Annotated, Literal

import typer

if TYPE_CHECKING:
    from pydantic import BaseModel

    from vasculum.api.search import Sheet
    from vasculum.api.specimens import Specimen

Format = Annotated[Literal["table", "csv", "jsonl"], typer.Option(help="JSON lines hold every detail.")]

SHEET_COLUMNS = ("collection", "id", "scientificName", "recordedBy", "recordNumber", "eventDate", "countryCode")


def sheet_cells(sheet: "Sheet | Specimen") -> list[object]:
    return [sheet.collection, sheet.id, *(sheet.record.get(term) for term in SHEET_COLUMNS[2:])]


def show(
    format: str,
    items: "Iterable[BaseModel]",
    header: Sequence[str],
    rows: Iterable[Sequence[object]],
    if_none: str = "",
) -> None:
    """Only one of `items` and `rows` is gone through."""
    from vasculum.tables import spreadsheet_safe

    if format == "jsonl":
        for item in items:
            print(item.model_dump_json())
    elif format == "csv":
        writer = csv.writer(sys.stdout, lineterminator="\n")
        writer.writerow(header)
        writer.writerows([spreadsheet_safe(cell) for cell in row] for row in rows)
    else:
        lines = [list(header)]
        try:
            lines.extend([_cell_text(cell) for cell in row] for row in rows)
        finally:  # the rows before a failure are still worth having
            widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
            for line in lines if len(lines) > 1 else []:
                print("  ".join(cell.ljust(width) for cell, width in zip(line, widths, strict=True)).rstrip())
        if if_none and len(lines) == 1:
            note(if_none)


def note(text: str) -> None:
    print(printable(text), file=sys.stderr)


def printable(value: object) -> str:
    """A label, a barcode or a cell may hold terminal escapes."""
    return "".join(character if character.isprintable() else " " for character in str(value))


def _cell_text(cell: object) -> str:
    return "" if cell is None else f"{cell:.3f}" if isinstance(cell, float) else printable(cell)
