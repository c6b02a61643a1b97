"""Prints the gateway's answers: as a table to read, or as CSV or JSON lines to keep."""

import csv
import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Annotated, Literal

import typer

if TYPE_CHECKING:
    from pydantic import BaseModel

Format = Annotated[Literal["table", "csv", "jsonl"], typer.Option(help="JSON lines hold every detail.")]


def show(format: str, items: "Iterable[BaseModel]", header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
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
            lines.extend([_printable(cell) for cell in row] for row in rows)
        finally:  # the rows before a failure are still worth having
            widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
            for line in lines if len(lines) > 1 else []:
                print("  ".join(cell.ljust(width) for cell, width in zip(line, widths, strict=True)).rstrip())


def note(text: str) -> None:
    print(text, file=sys.stderr)


def _printable(cell: object) -> str:
    text = "" if cell is None else f"{cell:.3f}" if isinstance(cell, float) else str(cell)
    return "".join(character if character.isprintable() else " " for character in text)
