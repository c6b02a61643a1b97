"""What only a whole table shows: which identifiers are unique, which rows repeat, and how dates are written."""

import pickle
import re
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import get_args

from vasculum.api.imports import Column, ImportOptions
from vasculum.dates import DateOrder
from vasculum.files import is_url, stem
from vasculum_gateway.imports import cells
from vasculum_gateway.imports.columns import match_columns
from vasculum_gateway.imports.entries import DATES, Layout
from vasculum_gateway.imports.model import Identifier, ImageRef, SourceRow

CHUNK = 500
_EXAMPLE_ROWS = 2000
_IDENTIFIERS: tuple[Identifier, ...] = get_args(Identifier)[:-1]
# A catalogue's export repeats a specimen's row for each attachment and each determiner.
_VARY_IN_REPEATS = {"image", "associatedMedia", "identifiedBy", "dateIdentified", None}
_PLAIN_SPACES = str.maketrans("\xa0\u202f", "  ", "\0\u200b\ufeff")
_INVISIBLE = re.compile(f"[{''.join(map(chr, _PLAIN_SPACES))}]")
_SQUASHED = re.compile(r"[0-9]+[.,][0-9]+E\+[0-9]+")


def number_words(text: object) -> tuple[str, ...]:
    """Equal for "NY 123" and "ny123", but not for "12-3" and "123"."""
    return tuple(re.findall(r"\d+|[^\W\d_]+", str(text).casefold()))


class Survey:
    """Reads the rows once and keeps them on disk, so that memory grows only by a few numbers a row."""

    def __init__(self, rows: Iterable[SourceRow], options: ImportOptions) -> None:
        rows = iter(rows)
        start = list(islice(rows, _EXAMPLE_ROWS))
        examples = _examples(start)
        self.layout = Layout(targets=match_columns(examples, options.mapping if start else {}))
        self.columns = [
            Column(header=header, target=target, example=next(iter(examples[header]), "")[:200])
            for header, target in self.layout.targets.items()
        ]
        self.count = 0
        self._telling = [header for header, target in self.layout.targets.items() if target not in _VARY_IN_REPEATS]
        self._dates = _DateColumns(self.layout)
        self._holders: dict[int, int] = {}
        self._shared: set[int] = set()
        self._first: dict[int, int] = {}
        self._more_images: dict[int, list[ImageRef]] = defaultdict(list)
        self._spool = tempfile.TemporaryFile()  # noqa: SIM115
        rows = chain(start, rows)
        while chunk := [(row, self._see(row)) for row in islice(rows, CHUNK)]:
            pickle.dump(chunk, self._spool)
        self.blockers = self._dates.settle(options.date_order)

    def close(self) -> None:
        self._spool.close()

    def chunks(self) -> Iterator[list[SourceRow]]:
        self._spool.seek(0)
        with suppress(EOFError):
            while True:
                yield [self._completed(row, marks) for row, marks in pickle.load(self._spool)]

    def _see(self, row: SourceRow) -> list[int]:
        self.count += 1
        layout, given = self.layout, row["cells"]
        row["number"] = self.count
        if _INVISIBLE.search("".join(given.values())) and "state" not in row:
            given = row["cells"] = {header: text.translate(_PLAIN_SPACES).strip() for header, text in given.items()}
        images = row["images"] = row.get("images") or [{"name": name} for name in layout.image_names(given)]
        found = row["identifiers"] = {kind: text for kind in _IDENTIFIERS if (text := layout.cell(given, kind))}
        if "catalogNumber" in found and _SQUASHED.fullmatch(found["catalogNumber"]):
            row["warnings"] = [f"A spreadsheet has rounded the catalogue number to {found.pop('catalogNumber')}."]
        if images and not is_url(images[0]["name"]) and (not found or "sourceID" in found):
            found["file"] = stem(images[0]["name"])
        content = hash(tuple(map(given.get, self._telling)) if found.keys() - {"file"} else tuple(given.values()))
        if (first := self._first.setdefault(content, self.count)) != self.count:
            row["repeats"] = f"item {first}"
            self._more_images[first] += images
        marks = [hash((kind, number_words(text) if kind == "catalogNumber" else text)) for kind, text in found.items()]
        self._shared.update(mark for mark in marks if self._holders.setdefault(mark, content) != content)
        self._dates.see(row)
        return marks

    def _completed(self, row: SourceRow, marks: list[int]) -> SourceRow:
        if not self._shared.isdisjoint(marks):
            found = row["identifiers"].items()
            row["identifiers"] = dict(each for each, mark in zip(found, marks, strict=True) if mark not in self._shared)
            if "occurrenceID" in dict(found) and "occurrenceID" not in row["identifiers"]:
                row["warnings"] = [*row.get("warnings", ()), "A different row has the same occurrenceID."]
            if marks[0] in self._shared:
                row["shared"] = next(iter(found))[1]
        if more := self._more_images.get(row["number"]):
            row["images"] = list({image["name"]: image for image in (*row["images"], *more)}.values())
        if "repeats" in row:
            row["images"] = []
        return row


def _examples(rows: list[SourceRow]) -> dict[str, list[str]]:
    """Each column's values. A cell under no header, in a row or two, makes no column."""
    columns = defaultdict(list)
    for row in rows:
        for header, text in row["cells"].items():
            columns[header].append(text)
    return {
        header: list(filter(None, texts))
        for header, texts in columns.items()
        if 2 * len(texts) > len(rows) or not header.startswith("column ")
    }


class _DateColumns:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._proven: dict[str, set[DateOrder]] = {layout.headers[t]: set() for t in DATES if t in layout.headers}
        self._open: dict[str, str] = {}

    def see(self, row: SourceRow) -> None:
        for header, proven in self._proven.items():
            text = row["cells"].get(header)
            shown = cells.order_shown(text) if text else None
            if isinstance(shown, str):
                proven.add(shown)
            elif shown:
                self._open.setdefault(header, f"{text!r} ({row['source']})")
                if header == self._layout.headers.get("eventDate"):
                    proven.update(self._agreeing_with_month(row, shown))

    def _agreeing_with_month(self, row: SourceRow, readings: tuple[str | None, str | None]) -> list[DateOrder]:
        with suppress(ValueError):
            month = cells.date_part("month", self._layout.cell(row["cells"], "month"))
            orders = zip(get_args(DateOrder), readings, strict=True)
            return [order for order, iso in orders if iso and month and iso[5:7] == f"{month:02}"]
        return []

    def settle(self, given: DateOrder | None) -> list[str]:
        """Notes each column's order in the layout. Returns the causes that leave one open."""
        blockers, in_table = [], set().union(*self._proven.values())
        for header, example in self._open.items():
            orders = {given} if given else self._proven[header] or in_table
            if len(orders) == 1:
                self._layout.date_orders[header] = next(iter(orders))
            else:
                others = "others in the table are written both ways" if orders else "no other date in the table tells"
                blockers.append(
                    f"In the column {header!r}, {example} could be day-first or month-first, and {others}. "
                    "Say which with date_order (--date-order)."
                )
        return blockers
