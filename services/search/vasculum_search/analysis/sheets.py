"""A collection's vectors and names, read from the index into memory."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np
from numpy.typing import NDArray

from vasculum.taxa import Taxon
from vasculum.wire.index import SpecimenRef
from vasculum_search.index.payload import country_in, taxon_in
from vasculum_search.index.store import Condition, Index, Rows

_PAGE = 250  # a search waits while a page is read
_BLOCK_CELLS = 2_000_000


@dataclass(frozen=True)
class Sheets:
    keys: list[tuple[str, str]]
    """Collection and id."""
    taxa: list[Taxon]
    rows: Rows
    countries: Sequence[str] = ()
    years: Sequence[int | None] = ()

    def reference(self, row: int) -> SpecimenRef:
        collection, specimen = self.keys[row]
        return SpecimenRef(collection=collection, id=specimen)

    def select(self, rows: list[int]) -> "Sheets":
        """For a classifier, which needs no countries or years."""
        if len(rows) == len(self.keys):
            return self
        return Sheets([self.keys[row] for row in rows], [self.taxa[row] for row in rows], self.rows[rows])


def read_sheets(index: Index | None, where: Sequence[Condition]) -> Sheets:
    """In the order of their hashed ids, which is as good as shuffled."""
    keys, taxa, countries, years = [], [], [], []
    distinct: dict[Taxon, Taxon] = {}
    values, start = bytearray(), None
    while index:
        points, start = index.scroll(where, start, _PAGE, with_vectors=True)
        for _, payload, _ in points:
            keys.append((sys.intern(payload["collection"]), payload["id"]))
            taxa.append(distinct.setdefault(taxon := taxon_in(payload), taxon))
            countries.append(sys.intern(country_in(payload)))
            years.append(date.fromordinal(payload["first_day"]).year if "first_day" in payload else None)
        values += np.array([point.vector for point in points], np.float32).tobytes()
        if not start:
            break
    rows = np.frombuffer(values, np.float32).reshape(-1, index.dimension if index else 1)
    return Sheets(keys, taxa, rows, countries, years)


def most_similar(rows: Rows, among: Rows, count: int) -> tuple[Rows, NDArray[np.intp]]:
    """For each row, the similarities and numbers of the `count` nearest in `among`, in no order."""
    count = min(count, len(among))
    similarities, nearest = np.empty((len(rows), count), np.float32), np.empty((len(rows), count), np.intp)
    for part in blocks(len(rows), len(among)):
        block = rows[part] @ among.T
        nearest[part] = np.argpartition(block, -count, axis=1)[:, -count:]
        similarities[part] = np.take_along_axis(block, nearest[part], axis=1)
    return similarities, nearest


def blocks(rows: int, columns: int) -> Iterator[slice]:
    """Cuts a rows x columns computation into parts of bounded memory."""
    step = max(256, _BLOCK_CELLS // max(columns, 1))
    return (slice(start, min(start + step, rows)) for start in range(0, rows, step))
