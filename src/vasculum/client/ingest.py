"""Imports what lies on this machine into a gateway that may be elsewhere, one image at a time."""

import os
import re
import unicodedata
from collections.abc import Callable, Sequence
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Any

import httpx

from vasculum.api.imports import ImportPreview
from vasculum.api.jobs import Job
from vasculum.client.exchange import ExchangeCalls
from vasculum.client.jobs import JobCalls
from vasculum.client.specimens import SpecimenCalls
from vasculum.client.transport import job_path
from vasculum.digests import file_digest
from vasculum.errors import BadInput, NotFound, TooLarge
from vasculum.files import IMAGE_SUFFIX, is_url, is_visible, path_parts, stem
from vasculum.folders import images_below, is_image, shown_name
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
        folder, files, table = self._contents(collection, path, options)
        if not table and not files:
            raise BadInput(f"There is no image in {path}, and no table that names any.")
        on_server = str(images) if images and not Path(images).is_dir() else None
        self.put_collection(collection)
        if table:
            may_send = not on_server and not options.get("skip_images")
            own: dict[str, Any] = options | {"images": on_server}
            if may_send and (files or images):  # the webhook is for the end of the images' job
                own["webhook_url"] = None
            done.append(self.wait(self.start_import(collection, table, **own), on_progress))
            if may_send and table == path:
                folder = Path(images or folder)
                files = self._named_by(collection, table, folder if images else None, options)
        if files and not options.get("skip_images"):
            others = {name: value for name, value in options.items() if name not in _TABLE_OPTIONS}
            done.append(self._upload(collection, folder, files, others, on_progress, uploads))
        return done

    def preview_ingest(self, collection: str, path: str | os.PathLike[str], **options: Any) -> list[ImportPreview]:
        folder, files, table = self._contents(collection, _existing(path), options)
        previews = [self.preview_import(collection, table, **options)] if table else []
        if files or not table:
            previews.append(self.preview_uploads(collection, _names(folder, files), **options))
        return previews

    def _contents(self, collection: str, path: Path, options: dict[str, Any]) -> tuple[Path, list[Path], Path | None]:
        """The folder, its images, and the one table at its top that names image files."""
        if not path.is_dir():
            return (path.parent, [path], None) if IMAGE_SUFFIX.search(path.name) else (path.parent, [], path)
        tables = [
            file
            for file in sorted(path.iterdir())
            if file.name.lower().endswith(TABLE_SUFFIXES) and is_visible(file.name) and file.is_file()
            if self._names_images(collection, file, options)
        ]
        if len(tables) > 1:
            raise BadInput(f"Several tables name images ({', '.join(t.name for t in tables)}). Ingest one of them.")
        return path, images_below(path), next(iter(tables), None)

    def _names_images(self, collection: str, table: Path, options: dict[str, Any]) -> bool:
        with suppress(BadInput) if table.suffix.lower() == ".txt" else nullcontext():
            return any(column.target == "image" for column in self.preview_import(collection, table, **options).columns)
        return False

    def _named_by(self, collection: str, table: Path, folder: Path | None, options: dict[str, Any]) -> list[Path]:
        """With no folder given, only the table's own is searched: a namesake further off may be anything."""
        if folder and not self._names_images(collection, table, options):
            return images_below(folder)
        names = [each.name for each in self.awaited_images(collection, arrived=True) if not is_url(each.name)]
        if folder:
            near = set(images_below(folder))
        else:
            paths = (Path(*parts) for parts in map(path_parts, names) if ".." not in parts)
            places = {Path(), Path("images"), *(path.parent for path in paths if not path.anchor)} if names else set()
            near = {file for place in places for file in (table.parent / place).glob("*") if is_image(file)}
        stems = {stem(name).casefold() for name in names}
        return sorted(file for file in near if stem(file.name).casefold() in stems)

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
                sha256 = file_digest(file)
                if self.send_item(job.id, number, sha256=sha256).status == "waiting":
                    self.send_item(job.id, number, file)
            except (OSError, TooLarge) as error:  # one file fails alone
                self.request(
                    "PUT", f"{job_path(job.id)}/items/{number}", params={"error": shown_name(str(error))[:500]}
                )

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


def _names(folder: Path, files: Sequence[Path]) -> list[str]:
    names = (unicodedata.normalize("NFC", shown_name(file.relative_to(folder).as_posix())) for file in files)
    return [re.sub(r"[^\S ]|[\0-\x1f]", " ", name) for name in names]
