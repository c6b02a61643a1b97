"""Copies a live installation into a folder, and such a folder into an empty installation on any back ends.

The folder holds `files/`, shared by all backups made into it, and one `catalogue-TIME.zip` for each. That zip is
written last and lists the files that belong to it, so a backup that was cut off leaves the earlier ones whole.
"""

import base64
import importlib
import os
import pkgutil
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import Any, TypeAlias
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from pydantic import BaseModel
from pydantic_core import from_json, to_json
from sqlalchemy import Column, LargeBinary, Table, delete, func, insert, select, text
from sqlalchemy.orm import Session

from vasculum.digests import file_digest
from vasculum.errors import BadInput, Conflict, NotFound
from vasculum.parallel import in_order
from vasculum_gateway import catalogue as catalogue_package
from vasculum_gateway.catalogue.database import Catalogue
from vasculum_gateway.catalogue.tables import CollectionRow, ImageRow, KeyRow, ReplicaRow, Row, SpecimenRow, UtcTime
from vasculum_gateway.image_store import ImageStore, original_key, thumbnail_key
from vasculum_gateway.settings import GatewaySettings
from vasculum_gateway.snapshot import snapshot

Advance: TypeAlias = Callable[[], object]

_NOT_COPIED = ("images", "index", "models", "tile-features")
"""The image store, and what makes itself again. Other folders hold the checklist and the models trained here."""

_PAGE, _COPIERS, _TRIES = 1000, 8, 3
_REVISION = text("SELECT version_num FROM alembic_version")


class Manifest(BaseModel):
    revision: str
    made_at: datetime
    rows: dict[str, int]
    blobs: dict[str, int]
    local: dict[str, str]
    """The files of the data folder, each with its hash."""


@dataclass(frozen=True)
class Summary:
    file: Path
    specimens: int
    files: int

    def __str__(self) -> str:
        return f"{self.specimens:,} specimens and {self.files:,} files"


def back_up(settings: GatewaySettings, folder: Path, advance: Advance = lambda: None) -> Summary:
    _check_source(settings)
    catalogue, store = Catalogue(settings), ImageStore(settings)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    local = _copy_local(settings.data_dir, folder)
    # The long copy comes first; what arrives meanwhile follows once the catalogue is fixed.
    blobs = _copy_blobs(store, folder, {}, advance)
    for tries_left in reversed(range(_TRIES)):
        with snapshot(catalogue) as (session, moment):
            present = set(store.keys())
            blobs = _copy_blobs(store, folder, blobs, advance)
            needed = set(_keys_needed(session))
            if (missing := needed - blobs.keys()) and tries_left:  # deleted just now, or lost
                continue
            file = folder / f"catalogue-{moment:%Y%m%dT%H%M%S%fZ}.zip"
            with _appearing(file) as partial, ZipFile(partial, "w", ZIP_DEFLATED, compresslevel=1) as packed:
                rows = {table.name: _dump(session, table, packed) for table in _tables()}
                kept = {key: size for key, size in blobs.items() if key in needed or key in present}
                revision = session.scalar(_REVISION)
                manifest = Manifest(revision=revision, made_at=moment, rows=rows, blobs=kept, local=local)
                packed.writestr("manifest.json", manifest.model_dump_json())
            break
    if not missing:
        return Summary(file, rows[SpecimenRow.__tablename__], len(kept))
    raise Conflict(
        f"{file} is written, but without {len(missing):,} files that the image store lacks, such as {min(missing)}. "
        "Is VASCULUM_IMAGE_STORE_URL set as the server has it?"
    )


def restore(settings: GatewaySettings, path: Path, advance: Advance = lambda: None) -> Summary:
    """The catalogue arrives last and in one transaction, so a restore that was cut off can be run again."""
    file = max(path.glob("catalogue-*.zip"), default=path) if path.is_dir() else path
    try:
        with ZipFile(file) as packed:
            manifest = Manifest.model_validate_json(packed.read("manifest.json"))
            catalogue, store = Catalogue(settings), ImageStore(settings)
            with catalogue.reading() as session:
                _check_target(session, manifest)
            _restore_files(store, settings.data_dir, file.parent, manifest, advance)
            with catalogue.writing() as session:
                _check_target(session, manifest)
                for table in _tables():
                    _load(session, table, packed)
    except (BadZipFile, KeyError, ValueError, IsADirectoryError, PermissionError, FileNotFoundError) as error:
        raise BadInput(f"{path} is not a whole Vasculum backup: {str(error)[:300]}") from error
    return Summary(file, manifest.rows[SpecimenRow.__tablename__], len(manifest.blobs))


def _check_source(settings: GatewaySettings) -> None:
    if not settings.database_url and not (settings.data_dir / "catalogue.sqlite").exists():
        raise NotFound(f"There is no installation in {settings.data_dir}. Is that the server's VASCULUM_DATA_DIR?")


def _tables() -> list[Table]:
    """Parents before children. Running processes are no part of a backup."""
    for module in pkgutil.iter_modules(catalogue_package.__path__):
        if not module.ispkg:
            importlib.import_module(f"{catalogue_package.__name__}.{module.name}")
    return [table for table in Row.metadata.sorted_tables if table is not ReplicaRow.__table__]


def _keys_needed(session: Session) -> Iterator[str]:
    for sha256, location in session.execute(select(ImageRow.sha256, ImageRow.location)):
        yield from (thumbnail_key(sha256), *(() if location else (original_key(sha256),)))


def _dump(session: Session, table: Table, packed: ZipFile) -> int:
    """The names of the columns, then a line for each row."""
    count = 0
    query = select(table).order_by(*table.primary_key).execution_options(yield_per=_PAGE // 10)
    with packed.open(f"{table.name}.jsonl", "w", force_zip64=True) as member:
        member.write(to_json(table.columns.keys()) + b"\n")
        for rows in session.execute(query).partitions():
            member.write(b"".join(to_json(tuple(row), bytes_mode="base64") + b"\n" for row in rows))
            count += len(rows)
    return count


def _load(session: Session, table: Table, packed: ZipFile) -> None:
    with packed.open(f"{table.name}.jsonl") as member:
        names = from_json(next(member))
        decoders = {name: decode for name in names if (decode := _decoder(table.columns[name]))}
        while rows := [dict(zip(names, from_json(line), strict=True)) for line in islice(member, _PAGE)]:
            for row in rows:
                row.update({name: decode(row[name]) for name, decode in decoders.items() if row[name] is not None})
            if table is KeyRow.__table__:  # a first start has made a key of its own
                ids, digests = ([row[name] for row in rows] for name in ("id", "digest"))
                session.execute(delete(KeyRow).where(KeyRow.id.in_(ids) | KeyRow.digest.in_(digests)))
            session.connection().execute(insert(table), rows)
    if session.get_bind().dialect.name == "postgresql" and (counter := table.autoincrement_column) is not None:
        sequence = func.pg_get_serial_sequence(table.name, counter.name)
        session.execute(select(func.setval(sequence, func.coalesce(func.max(counter), 0) + 1, False)))


def _decoder(column: Column[Any]) -> Callable[[str], Any] | None:
    if isinstance(column.type, LargeBinary):
        return base64.urlsafe_b64decode
    return datetime.fromisoformat if isinstance(column.type, UtcTime) else None


def _check_target(session: Session, manifest: Manifest) -> None:
    if session.scalar(select(CollectionRow).limit(1)):
        raise Conflict("This installation has collections already. Restore into an empty data folder or database.")
    if session.scalar(_REVISION) != manifest.revision:
        raise Conflict("The backup is of another catalogue format. Restore it with the version that made it.")


def _copy_blobs(store: ImageStore, folder: Path, known: dict[str, int], advance: Advance) -> dict[str, int]:
    def copy(key: str) -> int | None:
        target = _inside(folder / "files", key)
        with suppress(FileNotFoundError):
            if not target.exists():  # a key never changes its content
                with store.file(key) as source, _appearing(target) as partial:
                    shutil.copyfile(source, partial)
            return target.stat().st_size
        return None

    sizes = dict(known)
    for key, copied in in_order(copy, (key for key in store.keys() if key not in known), _COPIERS):  # noqa: SIM118
        if (size := copied.result()) is not None:
            sizes[key] = size
        advance()
    return sizes


def _copy_local(data_dir: Path, folder: Path) -> dict[str, str]:
    own = (each for each in data_dir.glob("*/") if each.name not in _NOT_COPIED and not any(each.glob("catalogue-*")))
    files = (f for each in own for f in each.rglob("*") if f.is_file() and folder.resolve() not in f.resolve().parents)
    digests = {file.relative_to(data_dir).as_posix(): file_digest(file) for file in files}
    for name, digest in digests.items():
        if not (target := folder / "files" / "local" / digest).exists():
            with _appearing(target) as partial:
                shutil.copyfile(data_dir / name, partial)
    return digests


def _restore_files(store: ImageStore, data_dir: Path, folder: Path, manifest: Manifest, advance: Advance) -> None:
    def put(key: str) -> None:
        file = _inside(folder / "files", key)
        is_original = key == original_key(file.name)
        if file.stat().st_size != manifest.blobs[key] or (is_original and file_digest(file) != file.name):
            raise ValueError(f"files/{key} is damaged")
        store.put(key, file)

    for _, done in in_order(put, manifest.blobs, _COPIERS):
        done.result()
        advance()
    for name, digest in manifest.local.items():
        with _appearing(_inside(data_dir, name)) as partial:
            shutil.copyfile(_inside(folder / "files" / "local", digest), partial)


def _inside(folder: Path, name: str) -> Path:
    path = folder.joinpath(*PurePosixPath(name).parts)
    if ".." in path.parts[len(folder.parts) :] or not path.is_relative_to(folder):
        raise ValueError(f"{name!r} lies outside its folder")
    return path


@contextmanager
def _appearing(file: Path) -> Iterator[Path]:
    """The file exists only once it is whole and on the disk."""
    file.parent.mkdir(parents=True, exist_ok=True)
    partial = file.with_name(f".{file.name}.partial")
    try:
        yield partial
        with partial.open("r+b") as written:
            os.fsync(written.fileno())
        partial.replace(file)
    finally:
        partial.unlink(missing_ok=True)
