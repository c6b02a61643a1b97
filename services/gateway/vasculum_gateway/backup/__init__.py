"""Copies a live installation into a folder, and such a folder into an empty installation on any back ends.

The folder holds `files/`, shared by all backups made into it, and one `catalogue-TIME.zip` for each. That zip is
written last and lists the files that belong to it, so a backup that was cut off leaves the earlier ones whole.
"""

from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from pydantic import BaseModel
from sqlalchemy import select
from sqlalchemy.orm import Session

from vasculum.errors import BadInput, Conflict, NotFound
from vasculum_gateway.backup import files, tables
from vasculum_gateway.backup.files import Advance as Advance
from vasculum_gateway.catalogue.database import Catalogue, lacks_catalogue
from vasculum_gateway.catalogue.tables import CollectionRow, ImageRow, SpecimenRow
from vasculum_gateway.image_store import ImageStore, original_key, thumbnail_key
from vasculum_gateway.settings import GatewaySettings
from vasculum_gateway.snapshot import snapshot

_TRIES = 3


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
    if lacks_catalogue(settings):
        raise NotFound(f"There is no installation in {settings.data_dir}. Is that the server's VASCULUM_DATA_DIR?")
    catalogue, store = Catalogue(settings), ImageStore(settings)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    local = files.copy_local(settings.data_dir, folder)
    # The long copy comes first; what arrives meanwhile follows once the catalogue is fixed.
    blobs = files.copy_blobs(store, folder, {}, advance)
    for tries_left in reversed(range(_TRIES)):
        with snapshot(catalogue) as (session, moment):
            present = set(store.keys())
            blobs = files.copy_blobs(store, folder, blobs, advance)
            needed = set(_keys_needed(session))
            if (missing := needed - blobs.keys()) and tries_left:  # deleted just now, or lost
                continue
            file = folder / f"catalogue-{moment:%Y%m%dT%H%M%S%fZ}.zip"
            with files.appearing(file) as partial, ZipFile(partial, "w", ZIP_DEFLATED, compresslevel=1) as packed:
                manifest = Manifest(
                    revision=tables.revision_of(session.connection()),
                    made_at=moment,
                    rows=tables.dump(session.connection(), packed),
                    blobs={key: size for key, size in blobs.items() if key in needed or key in present},
                    local=local,
                )
                packed.writestr("manifest.json", manifest.model_dump_json())
            break
    if missing:
        raise Conflict(
            f"{file} is written, but without {len(missing):,} files that the image store lacks, such as "
            f"{min(missing)}. Is VASCULUM_IMAGE_STORE_URL set as the server has it?"
        )
    return _summary(file, manifest)


def restore(settings: GatewaySettings, path: Path, advance: Advance = lambda: None) -> Summary:
    """The catalogue arrives last and in one transaction, so a restore that was cut off can be run again."""
    file = max(path.glob("catalogue-*.zip"), default=path) if path.is_dir() else path
    if not file.is_file():
        raise NotFound(f"There is no backup in {path}. Name the folder that holds catalogue-TIME.zip.")
    try:
        with ZipFile(file) as packed:
            manifest = Manifest.model_validate_json(packed.read("manifest.json"))
            catalogue = Catalogue(settings)
            with catalogue.reading() as session:
                _check_empty(session)
                is_current = tables.revision_of(session.connection()) == manifest.revision
            with nullcontext(packed) if is_current else tables.upgraded(packed, manifest.revision) as rows:
                files.restore_blobs(ImageStore(settings), file.parent, manifest.blobs, advance)
                files.restore_local(settings.data_dir, file.parent, manifest.local)
                with catalogue.writing() as session:
                    _check_empty(session)
                    tables.load(session.connection(), rows)
    except (BadZipFile, KeyError, ValueError, FileNotFoundError) as error:
        raise BadInput(f"{path} is not a whole Vasculum backup: {str(error)[:300]}") from error
    return _summary(file, manifest)


def _summary(file: Path, manifest: Manifest) -> Summary:
    return Summary(file, manifest.rows[SpecimenRow.__tablename__], len(manifest.blobs))


def _keys_needed(session: Session) -> Iterator[str]:
    for sha256, location in session.execute(select(ImageRow.sha256, ImageRow.location)):
        yield thumbnail_key(sha256)
        if not location:
            yield original_key(sha256)


def _check_empty(session: Session) -> None:
    if session.scalar(select(CollectionRow).limit(1)):
        raise Conflict("This installation has collections already. Restore into an empty data folder or database.")
