"""Writes readings as JSON lines, as CSV or as tables for the terminal."""

import csv
import io
import json
import sys
import tempfile
from collections.abc import Iterable
from contextlib import nullcontext
from pathlib import Path
from typing import TextIO

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from vasculum.darwin_core import TERMS
from vasculum.errors import Conflict
from vasculum.reading import SURE, Reading
from vasculum.tables import spreadsheet_safe

_FIRST_COLUMNS = ("source", "catalogNumber", "scientificName", "recordedBy", "recordNumber", "eventDate", "country")
_LAST_COLUMNS = ("verbatimLabel", "unsure", "warnings")


def write_readings(readings: Iterable[Reading], form: str | None, output: Path | None) -> None:
    if output and output.exists():
        raise Conflict(f"{output} exists already. Remove it or name another file.")
    if form is None:
        form = "csv" if output and output.suffix.lower() == ".csv" else "jsonl"
        form = "table" if output is None and sys.stdout.isatty() else form
    encoding = "utf-8-sig" if form == "csv" else "utf-8"  # the mark makes Excel show accents
    with output.open("x", encoding=encoding) if output else nullcontext(sys.stdout) as file:
        {"jsonl": _write_jsonl, "csv": _write_csv, "table": _write_tables}[form](readings, file)


def _write_jsonl(readings: Iterable[Reading], file: TextIO) -> None:
    for reading in readings:
        print(reading.model_dump_json(), file=file, flush=True)


def _write_csv(readings: Iterable[Reading], file: TextIO) -> None:
    """The header names the terms that were found, so rows wait on disk. An interrupted run still writes them."""
    if isinstance(file, io.TextIOWrapper):
        file.reconfigure(newline="")
    found = set(_FIRST_COLUMNS)
    with tempfile.TemporaryFile("w+", encoding="utf-8") as rows:
        try:
            for reading in readings:
                found.update(reading.record)
                print(json.dumps(_row(reading)), file=rows)
        finally:
            others = [term for term in TERMS if term in found and term not in (*_FIRST_COLUMNS, *_LAST_COLUMNS)]
            writer = csv.DictWriter(file, [*_FIRST_COLUMNS, *others, *_LAST_COLUMNS])
            writer.writeheader()
            rows.seek(0)
            writer.writerows(map(json.loads, rows))


def _row(reading: Reading) -> dict[str, str]:
    unsure = [term for term in reading.record if reading.confidence.get(term, 1) < SURE]
    notes = {"source": reading.source, "unsure": " | ".join(unsure), "warnings": " | ".join(reading.warnings)}
    return {column: spreadsheet_safe(value) for column, value in {**reading.record, **notes}.items()}


def _write_tables(readings: Iterable[Reading], file: TextIO) -> None:
    console = Console(file=file, highlight=False)
    for reading in readings:
        table = Table("Term", "Value", "Confidence", box=box.SIMPLE_HEAD)
        table.columns[1].overflow = "fold"
        for term, value in reading.record.items():
            if term != "verbatimLabel":
                confidence = reading.confidence.get(term, 1)
                mark = Text(f"{confidence:.2f}") if confidence >= SURE else Text(f"{confidence:.2f} check", "yellow")
                table.add_row(term, _shown(value), mark if term in reading.confidence else "")
        console.print(_shown(reading.source, "bold"), soft_wrap=True)
        console.print(table if table.rows else "No field was read.")
        for warning in reading.warnings:
            console.print(_shown(f"Warning: {warning}", "yellow"))
        console.print()


def _shown(value: object, style: str = "") -> Text:
    """A barcode or a text file may hold terminal escapes."""
    return Text("".join(character if character.isprintable() else " " for character in str(value)), style)
