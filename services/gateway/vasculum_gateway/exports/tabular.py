"""Darwin Core as CSV and as JSON lines."""

import csv
import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from pydantic_core import to_json

from vasculum.tables import spreadsheet_safe
from vasculum_gateway.exports.selection import Selection, Shown

BLOCK = 2**16
_FIRST = ("occurrenceID", "catalogNumber", "scientificName", "recordedBy", "recordNumber", "eventDate")
_MARKS = ("imageFiles", "recordSecurity", "machineFilled", "unsure", "reviewedAt")


def csv_bytes(columns: Sequence[str], rows: Iterable[Mapping[str, object]], mark: bool = True) -> Iterator[bytes]:
    """The byte order mark makes Excel show accents, and would become part of a portal's first header."""
    text = io.StringIO()
    writer = csv.writer(text)
    text.write("\ufeff" * mark)
    writer.writerow(columns)
    for row in rows:
        writer.writerow([spreadsheet_safe(cell) if isinstance(cell, str) else cell for cell in map(row.get, columns)])
        if text.tell() > BLOCK:
            yield text.getvalue().encode()
            text.seek(0)
            text.truncate()
    yield text.getvalue().encode()


def in_blocks(pieces: Iterable[bytes]) -> Iterator[bytes]:
    block = bytearray()
    for piece in pieces:
        block += piece
        if len(block) > BLOCK:
            yield bytes(block)
            block.clear()
    yield bytes(block)


def listed(values: Iterable[str]) -> str | None:
    return " | ".join(values) or None


def marks(shown: Shown) -> dict[str, Any]:
    row = shown.row
    return {
        "imageFiles": listed(link.filename for link in shown.images if link.filename),
        "recordSecurity": 1 if row.protected else None,
        "machineFilled": listed(shown.machine_filled),
        "unsure": listed(shown.unsure),
        "reviewedAt": row.reviewed_at and row.reviewed_at.isoformat(timespec="seconds"),
    }


def write_csv(selection: Selection) -> Iterator[bytes]:
    rows = ({"specimenID": each.row.id, **each.record, **marks(each)} for each in selection)
    return csv_bytes(["specimenID", *selection.terms(*_FIRST), *_MARKS], rows)


def write_jsonl(selection: Selection) -> Iterator[bytes]:
    return in_blocks(to_json(_line(each)) + b"\n" for each in selection)


def _line(shown: Shown) -> dict[str, Any]:
    lists = {
        "imageFiles": [link.filename for link in shown.images if link.filename],
        "machineFilled": shown.machine_filled,
        "unsure": shown.unsure,
        "identifications": [{t: v for t, v in each.items() if v and t != "label"} for each, _ in shown.determinations],
    }
    return {"specimenID": shown.row.id, **shown.record, **{k: v for k, v in (marks(shown) | lists).items() if v}}
