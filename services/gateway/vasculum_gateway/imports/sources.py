"""Tells what a file, folder or address holds, and opens it as a source of rows and images."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from pathlib import Path
from shutil import copyfileobj
from typing import BinaryIO
from zipfile import ZipFile

from vasculum.drafts import scratch_file
from vasculum.errors import BadInput, TooLarge, UnsupportedMedia
from vasculum.files import IMAGE_SUFFIX, file_name, is_visible, path_parts, stem
from vasculum.packed import check_expansion, unpacking
from vasculum.tables import TABLE_SUFFIXES, numbered_rows
from vasculum_gateway.imports.archives import archive_rows, descriptor_in
from vasculum_gateway.imports.columns import is_known, match_columns
from vasculum_gateway.imports.iiif import iiif_source, read_json
from vasculum_gateway.imports.model import Source, SourceRow, Task
from vasculum_gateway.locations import Locations, below

_MOST_TABLES = 20
_MOST_ANNOUNCED, _MOST_LISTING_BYTES = 2_000_000, 2**28


def open_location(locations: Locations, location: str, stack: ExitStack) -> Source:
    names = locations.names_below(location)
    if names is None:
        file = stack.enter_context(locations.open(location))
        return open_file(locations, file, file_name(location), stack, location)
    source = Source("images", files=tasks_for(names, location))
    tables = [name for name in names if "/" not in name]
    return _with_table(source, tables, lambda name: locations.open(below(location, name)), {"image"}, stack)


def open_file(locations: Locations, file: Path, name: str, stack: ExitStack, location: str | None = None) -> Source:
    with file.open("rb") as content:
        start = content.read(1024)
    if start.startswith(b"PK"):
        with unpacking(name):
            packed = stack.enter_context(ZipFile(file))
            check_expansion(sum(each.file_size for each in packed.infolist()), file.stat().st_size)
        if "[Content_Types].xml" not in packed.namelist():
            return _zip_source(packed, stack)
    if re.match(rb"(?:\xef\xbb\xbf)?\s*[{\[]\s*[\"{]", start):
        return iiif_source(locations, read_json(file))
    if IMAGE_SUFFIX.search(name):
        return Source("images", files={name: Task(name=name, location=location)}, single=None if location else file)
    if re.match(rb"%PDF|\s*<|\xff\xd8\xff|\x89PNG", start):
        raise UnsupportedMedia(f"{name} is no table, zip, Darwin Core Archive or IIIF manifest.")
    return Source("table", table_rows(file, name))


def announced(listing: BinaryIO) -> Source:
    """Images that the caller will upload, from their names, one a line."""
    content = listing.read(_MOST_LISTING_BYTES + 1)
    if len(content) > _MOST_LISTING_BYTES or max(map(content.count, b"\r\n")) > _MOST_ANNOUNCED:
        raise TooLarge(f"One import takes up to {_MOST_ANNOUNCED:,} file names, in {_MOST_LISTING_BYTES >> 20} MiB.")
    names = [line.decode("utf-8-sig", "replace").strip() for line in content.rstrip().splitlines()]
    if len(set(names)) < len(names) or not all("\0" not in name and 0 < len(name) <= 2000 for name in names):
        raise BadInput("Each line must hold one file name, and no name may stand twice.")
    return Source("images", files=_tasks(names))


def table_rows(file: Path, name: str) -> Iterator[SourceRow]:
    return ({"source": f"row {number}", "cells": cells} for number, cells in numbered_rows(file, name, is_known))


def tasks_for(names: Iterable[str], base: str | None = None) -> dict[str, Task]:
    """For the images among the names. Hidden files, such as macOS puts into a zip, are none."""
    return _tasks([name for name in names if IMAGE_SUFFIX.search(name) and is_visible(name)], base)


def _tasks(names: list[str], base: str | None = None) -> dict[str, Task]:
    folders = defaultdict(set)
    for name in names:
        folders[stem(name).casefold()].add(tuple(path_parts(name)[:-1]))
    shared = {each for each, places in folders.items() if len(places) > 1}
    return {
        name: Task(name=name, location=base and below(base, name), has_namesake=stem(name).casefold() in shared)
        for name in names
    }


@contextmanager
def unpacked(packed: ZipFile, name: str) -> Iterator[Path]:
    with scratch_file() as file:
        with unpacking(name), packed.open(name) as member, file.open("wb") as copy:
            copyfileobj(member, copy)
        yield file


def _zip_source(packed: ZipFile, stack: ExitStack) -> Source:
    source = Source("images", files=tasks_for(packed.namelist()), packed=packed)
    if meta := descriptor_in(packed):
        source.kind, source.only_named = "archive", True
        source.rows = _guarded(archive_rows(packed, meta, source.notes))
        return source
    telling = {"image", "catalogNumber", "specimenID"} if source.files else None
    return _with_table(source, packed.namelist(), lambda name: unpacked(packed, name), telling, stack)


def _guarded(rows: Iterator[SourceRow]) -> Iterator[SourceRow]:
    with unpacking("The archive"):
        yield from rows


def _with_table(
    source: Source,
    names: Iterable[str],
    opened: Callable[[str], AbstractContextManager[Path]],
    telling: set[str] | None,
    stack: ExitStack,
) -> Source:
    """Adds the one table among the files that is about the images, as a column in `telling` shows."""
    tables = {}
    for name in [name for name in names if name.lower().endswith(TABLE_SUFFIXES) and is_visible(name)][:_MOST_TABLES]:
        file = stack.enter_context(opened(name))
        targets = _targets(file, name)
        if targets & telling if telling else targets:
            tables[name] = file
        else:
            source.notes.append(f"{name} is left out: it is no readable table of these specimens.")
    if len(tables) > 1:
        raise BadInput(f"There are several tables ({', '.join(tables)}). Import them one at a time.")
    for name, file in tables.items():
        source.kind, source.rows = "table", table_rows(file, name)
    return source


def _targets(file: Path, name: str) -> set[str]:
    """A table that cannot be read stops the import, unless it may be a mere text."""
    with suppress(BadInput) if name.lower().endswith(".txt") else nullcontext():
        for row in table_rows(file, name):
            return set(filter(None, match_columns({h: [c] for h, c in row["cells"].items()}, {}).values()))
    return set()
