"""Writes a zip or a Parquet file as a stream."""

import io
import pickle
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZipFile


class Outlet(io.RawIOBase):
    """A file that hands on what has been written to it."""

    def __init__(self) -> None:
        self._pieces: list[bytes] = []
        self._position = 0

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self._pieces.append(bytes(data))
        self._position += len(self._pieces[-1])
        return len(self._pieces[-1])

    def tell(self) -> int:
        return self._position

    def take(self) -> bytes:
        pieces, self._pieces = self._pieces, []
        return b"".join(pieces)


def zipped(members: Iterable[tuple[str, Iterable[bytes]]]) -> Iterator[bytes]:
    """A member is asked for only when the one before it has been written."""
    outlet = Outlet()
    with ZipFile(outlet, "w", ZIP_DEFLATED, compresslevel=1) as packed:
        for name, content in members:
            with packed.open(name, "w", force_zip64=True) as member:
                for piece in content:
                    member.write(piece)
                    if ready := outlet.take():
                        yield ready
    yield outlet.take()


class Spool:
    """Rows for a later file of the zip, kept on disk meanwhile."""

    def __init__(self) -> None:
        self._file: IO[bytes] = tempfile.TemporaryFile()  # noqa: SIM115
        self._rows: list[Any] = []
        self.is_empty = True

    def add(self, row: Any) -> None:
        self._rows.append(row)
        self.is_empty = False
        if len(self._rows) >= 500:
            pickle.dump(self._rows, self._file)
            self._rows = []

    def __iter__(self) -> Iterator[Any]:
        self._file.seek(0)
        with self._file, suppress(EOFError):
            while True:
                yield from pickle.load(self._file)
        yield from self._rows
