"""The rows of a Darwin Core Archive, each with its determinations and images."""

import csv
import pickle
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from itertools import groupby
from pathlib import Path, PurePosixPath
from shutil import copyfileobj
from tempfile import TemporaryDirectory
from xml.etree.ElementTree import ParseError
from zipfile import ZipFile

from dwca.descriptors import ArchiveDescriptor, DataFileDescriptor
from dwca.exceptions import InvalidArchive
from dwca.files import CSVDataFile

from vasculum.darwin_core import TERM_CLASS
from vasculum.errors import BadInput, TooLarge
from vasculum.files import is_url
from vasculum_gateway.imports import state
from vasculum_gateway.imports.model import ImageRef, SourceRow

_MAX_META_BYTES = 2**22
_READ_EXTENSIONS = ("Identification", "Multimedia", "Image", "State")
_CORES = ("Occurrence", "SimpleDarwinRecord", "PreservedSpecimen", "MaterialEntity", "MaterialSample")
_DAMAGE = (InvalidArchive, ParseError, csv.Error, LookupError, AttributeError, TypeError, ValueError)


def descriptor_in(packed: ZipFile) -> str | None:
    return min((name for name in packed.namelist() if PurePosixPath(name).name == "meta.xml"), key=len, default=None)


def archive_rows(packed: ZipFile, meta: str, notes: list[str]) -> Iterator[SourceRow]:
    if packed.getinfo(meta).file_size > _MAX_META_BYTES:
        raise TooLarge(f"The archive's meta.xml is larger than the limit of {_MAX_META_BYTES:,} bytes.")
    try:
        descriptor = ArchiveDescriptor(packed.read(meta).decode("utf-8-sig"))
        if _short(descriptor.core.type) not in _CORES:
            raise BadInput(f"The archive's core is of {_short(descriptor.core.type)} rows, not of occurrences.")
        with TemporaryDirectory(prefix="vasculum-") as folder:
            yield from _joined(packed, meta.removesuffix("meta.xml"), descriptor, Path(folder), notes)
    except _DAMAGE as error:
        raise BadInput(f"The Darwin Core Archive does not agree with its meta.xml: {str(error)[:200]}") from error


def _joined(
    packed: ZipFile, prefix: str, descriptor: ArchiveDescriptor, folder: Path, notes: list[str]
) -> Iterator[SourceRow]:
    """Extensions come in any order and any size, so they are joined on disk."""
    with closing(sqlite3.connect(folder / "extensions")) as joined:
        joined.executescript("PRAGMA journal_mode=OFF; PRAGMA synchronous=OFF; CREATE TABLE rows (id, kind, cells)")
        for extension in descriptor.extensions:
            if (kind := _short(extension.type)) not in _READ_EXTENSIONS:
                notes.append(f"The archive's {kind} extension is not imported.")
                continue
            rows = _read(packed, prefix, extension, folder)
            filled = ((key, kind, pickle.dumps({t: v for t, v in cells.items() if v})) for key, cells in rows)
            joined.executemany("INSERT INTO rows VALUES (?, ?, ?)", filled)
        joined.execute("CREATE INDEX by_id ON rows (id, kind)")
        for number, (key, cells) in enumerate(_read(packed, prefix, descriptor.core, folder), 1):
            row: SourceRow = {"source": f"record {number}", "cells": cells}
            if key != cells.get("occurrenceID"):
                cells["id"] = key
            found = joined.execute("SELECT kind, cells FROM rows WHERE id = ? ORDER BY kind, rowid", (key,))
            for kind, group in groupby(found, key=lambda each: each[0]):
                _extend(row, kind, [pickle.loads(each[1]) for each in group])
            yield row


def _read(
    packed: ZipFile, prefix: str, table: DataFileDescriptor, folder: Path
) -> Iterator[tuple[str, dict[str, str]]]:
    """The table is unpacked under a name of ours: the location in meta.xml must never reach the file system."""
    with packed.open(prefix + table.file_location) as member, (folder / "table").open("wb") as copy:
        copyfileobj(member, copy)
    table.file_location = "table"
    terms = [each["term"] for each in table.fields]
    names = [_short(term) for term in terms]
    with closing(CSVDataFile(str(folder), table)) as file:
        for key, *values in file.iter_terms(["id" if table.represents_corefile else "coreid", *terms]):
            yield key, dict(zip(names, (value.replace("\0", "").strip() for value in values), strict=True))


def _short(term: str) -> str:
    return term.replace(":", "/").replace("#", "/").rpartition("/")[2]


def _extend(row: SourceRow, kind: str, found: list[dict[str, str]]) -> None:
    if kind == "State":
        row["state"] = found[0].get(_short(state.TERM), "")
    elif kind == "Identification":
        found.sort(key=lambda each: each.get("identificationIsCurrent") == "1")
        kept = ({t: v for t, v in each.items() if TERM_CLASS.get(t) in ("Identification", "Taxon")} for each in found)
        row["identifications"] = [each for each in kept if each]
    else:
        row["images"] = [*row.get("images", ()), *filter(None, map(_image, found))]


def _image(cells: dict[str, str]) -> ImageRef | None:
    address = cells.get("accessURI") or cells.get("identifier", "")
    is_other_media = cells.get("format", "").lower().startswith(("audio", "video", "text", "application/pdf"))
    if not address or is_other_media or cells.get("type", "").endswith(("Sound", "MovingImage")):
        return None
    if cells.get("hashFunction", "").upper() != "SHA-256" or "hashValue" not in cells:
        return {"name": address}
    image: ImageRef = {"name": cells.get("title") or address, "sha256": cells["hashValue"].lower()}
    if is_url(address) or "title" in cells:
        image["url"] = address
    return image
