"""Writes readings as JSON lines, as CSV, as a workbook, or as tables for the terminal."""

import csv
import io
import json
import sys
import tempfile
from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Any, TextIO, TypeAlias

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from vasculum.darwin_core import TERMS, Record
from vasculum.reading import SURE, Reading
from vasculum.tables import spreadsheet_safe
from vasculum_cli.listing import printable

SaveRows: TypeAlias = Callable[[Sequence[str], Iterable[Record]], None]

_FIRST_COLUMNS = ("source", "catalogNumber", "scientificName", "recordedBy", "recordNumber", "eventDate", "country")
_LAST_COLUMNS = ("verbatimLabel", "unsure", "warnings")


def write_readings(readings: Iterable[Reading], form: str, output: Path | None) -> None:
    if output and form == "xlsx":
        from vasculum_cli.workbook import save_workbook  # openpyxl is slow to import

        with output.open("xb") as workbook:
            return _write_rows(readings, partial(save_workbook, workbook))
    encoding = "utf-8-sig" if form == "csv" else "utf-8"  # the mark makes Excel show accents
    with output.open("x", encoding=encoding) if output else nullcontext(sys.stdout) as file:
        if form == "csv":
            return _write_rows(readings, partial(_save_csv, file))
        return _write_tables(readings, file) if form == "table" else _write_jsonl(readings, file)


def _write_jsonl(readings: Iterable[Reading], file: TextIO) -> None:
    for reading in readings:
        print(reading.model_dump_json(), file=file, flush=True)


def _write_rows(readings: Iterable[Reading], save: SaveRows) -> None:
    """The header names the terms that were found, so rows wait on disk. An interrupted run still writes them."""
    found: set[str] = set()
    with tempfile.TemporaryFile("w+", encoding="utf-8") as rows:
        try:
            for reading in readings:
                found.update(reading.record)
                print(json.dumps(_row(reading)), file=rows)
        finally:
            others = [term for term in TERMS if term in found and term not in (*_FIRST_COLUMNS, *_LAST_COLUMNS)]
            rows.seek(0)
            save([*_FIRST_COLUMNS, *others, *_LAST_COLUMNS], map(json.loads, rows))


def _row(reading: Reading) -> dict[str, Any]:
    unsure = [term for term in reading.record if reading.confidence.get(term, 1) < SURE]
    notes = {"source": reading.source, "unsure": " | ".join(unsure), "warnings": " | ".join(reading.warnings)}
    return reading.record | notes


def _save_csv(file: TextIO, columns: Sequence[str], rows: Iterable[Record]) -> None:
    if isinstance(file, io.TextIOWrapper):
        file.reconfigure(newline="")
    writer = csv.writer(file)
    writer.writerow(columns)
    writer.writerows([spreadsheet_safe(row.get(column)) for column in columns] for row in rows)


def _write_tables(readings: Iterable[Reading], file: TextIO) -> None:
    console = Console(file=file, highlight=False)
    for reading in readings:
        table = Table("Term", "Value", "Confidence", box=box.SIMPLE_HEAD)
        table.columns[1].overflow = "fold"
        for term, value in reading.record.items():
            if term != "verbatimLabel":
                confidence = reading.confidence.get(term, 1)
                mark = Text(f"{confidence:.2f}") if confidence >= SURE else Text(f"{confidence:.2f} check", "yellow")
                table.add_row(term, Text(printable(value)), mark if term in reading.confidence else "")
        console.print(Text(printable(reading.source), "bold"), soft_wrap=True)
        console.print(table if table.rows else "No field was read.")
        for warning in reading.warnings:
            console.print(Text(printable(f"Warning: {warning}"), "yellow"))
        console.print()
