"""Imports what lies on this machine into a gateway that may be elsewhere, one image at a time."""

import hashlib
import os
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Any

import httpx

from vasculum.api.imports import ImportPreview
from vasculum.api.jobs import Job
from vasculum.client.exchange import ExchangeCalls
from vasculum.client.jobs import JobCalls
from vasculum.client.specimens import SpecimenCalls
from vasculum.errors import BadInput, NotFound, TooLarge
from vasculum.files import IMAGE_SUFFIX, is_visible, stem
from vasculum.parallel import in_order
from vasculum.tables import TABLE_SUFFIXES

_UPLOADS_AT_ONCE = 4
_TABLE_OPTIONS = ("mapping", "date_order")


class IngestCalls(ExchangeCalls, SpecimenCalls, JobCalls):
    def ingest(
        self,
        collection: str,
        path: str | os.PathLike[str],
        *,
        images: str | os.PathLike[str] | None = None,
        on_progress: Callable[[Job], object] | None = None,
        uploads: int = _UPLOADS_AT_ONCE,
        **options: Any,
    ) -> list[Job]:
        """Imports a folder or a file, creating the collection if need be, and returns the ended jobs.

        A table comes first. The images that it names are then sent from `images`, or from beside it.
        """
        path, done = _existing(path), []
        table = self._table_in(collection, path, options) if path.is_dir() else None if _is_image(path) else path
        folder = path if path.is_dir() else Path(images) if images and Path(images).is_dir() else None
        files = [] if options.get("skip_images") else _images_in(folder) if folder else [path] if not table else []
        if not table and not files:
            raise BadInput(f"There is no image in {path}, and no table that names any.")
        self.put_collection(collection)
        if table:
            on_server = {"images": str(images)} if images and not folder else {}
            quiet = {"webhook_url": None} if files else {}
            done.append(self.wait(self.start_import(collection, table, **options | on_server | quiet), on_progress))
            if not folder and not images and not options.get("skip_images"):
                folder, files = table.parent, self._awaited_beside(collection, table)
        if files:
            others = {name: value for name, value in options.items() if name not in _TABLE_OPTIONS}
            done.append(self._upload(collection, folder or path.parent, files, others, on_progress, uploads))
        return done

    def preview_ingest(self, collection: str, path: str | os.PathLike[str], **options: Any) -> list[ImportPreview]:
        path = _existing(path)
        if not path.is_dir() and not _is_image(path):
            return [self.preview_import(collection, path, **options)]
        folder, files = (path, _images_in(path)) if path.is_dir() else (path.parent, [path])
        tables = [table] if path.is_dir() and (table := self._table_in(collection, path, options)) else []
        previews = [self.preview_import(collection, table, **options) for table in tables]
        return [*previews, self.preview_uploads(collection, _names(folder, files), **options)]

    def _table_in(self, collection: str, folder: Path, options: dict[str, Any]) -> Path | None:
        """The one table at the top of the folder that names image files."""
        tables = []
        for file in sorted(folder.iterdir()):
            if file.name.lower().endswith(TABLE_SUFFIXES) and is_visible(file.name) and file.is_file():
                with suppress(BadInput) if file.suffix.lower() == ".txt" else nullcontext():
                    columns = self.preview_import(collection, file, **options).columns
                    tables += [file] if any(column.target == "image" for column in columns) else []
        if len(tables) > 1:
            raise BadInput(f"Several tables name images ({', '.join(t.name for t in tables)}). Ingest one of them.")
        return tables[0] if tables else None

    def _awaited_beside(self, collection: str, table: Path) -> list[Path]:
        awaited = {stem(each.name).casefold() for each in self.awaited_images(collection) if "://" not in each.name}
        return [file for file in _images_in(table.parent) if stem(file.name).casefold() in awaited] if awaited else []

    def _upload(
        self,
        collection: str,
        folder: Path,
        files: Sequence[Path],
        options: dict[str, Any],
        on_progress: Callable[[Job], object] | None,
        uploads: int,
    ) -> Job:
        job = self.start_uploads(collection, _names(folder, files), **options)

        def send(numbered: tuple[int, Path]) -> None:
            number, file = numbered
            try:
                with file.open("rb") as content:
                    sha256 = hashlib.file_digest(content, "sha256").hexdigest()
                if self.send_item(job.id, number, sha256=sha256).status == "waiting":
                    self.send_item(job.id, number, file)
            except (OSError, TooLarge) as error:  # one file fails alone
                self.request("PUT", f"/v1/jobs/{job.id}/items/{number}", params={"error": str(error)[:500]})

        try:
            for _, sent in in_order(send, enumerate(files, 1), uploads):
                sent.result()
                if on_progress:
                    on_progress(self.job(job.id))
        except BaseException:
            with suppress(httpx.HTTPError):
                self.http.post(f"/v1/jobs/{job.id}/cancel", timeout=5)
            raise
        return self.wait(job, on_progress)


def _existing(path: str | os.PathLike[str]) -> Path:
    if not Path(path).exists():
        raise NotFound(f"{path} does not exist.")
    return Path(path)


def _is_image(path: Path) -> bool:
    return bool(IMAGE_SUFFIX.search(path.name))


def _images_in(folder: Path) -> list[Path]:
    return sorted(_walk(folder))


def _walk(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = filter(is_visible, folders)
        yield from (Path(parent, name) for name in names if IMAGE_SUFFIX.search(name) and is_visible(name))


def _names(folder: Path, files: Sequence[Path]) -> list[str]:
    names = (unicodedata.normalize("NFC", file.relative_to(folder).as_posix()) for file in files)
    return [re.sub(r"[^\S ]|[\0-\x1f]", " ", name) for name in names]
