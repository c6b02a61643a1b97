"""Imports and exports."""

import json
import os
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

from vasculum.api.exports import ExportFormat
from vasculum.api.imports import (
    AwaitedImage,
    AwaitedImages,
    ImportItem,
    ImportPreview,
    ImportReport,
    ItemStatus,
)
from vasculum.api.jobs import Job
from vasculum.client.transport import File, Transport, collection_path, job_path


class ExchangeCalls(Transport):
    """`options` are the fields of `ImportOptions` or `ExportOptions`."""

    def start_import(
        self,
        collection: str,
        file: File | None = None,
        *,
        source: str | None = None,
        jacq: Sequence[int | str] = (),
        **options: Any,
    ) -> Job:
        """Uploads a table, zip, archive or manifest, or has the gateway read a `source` or JACQ's specimens."""
        form = _form(options, source=source, jacq=" ".join(map(str, jacq)))
        return self._call(Job, "POST", f"{collection_path(collection)}/imports", file=file, form=form)

    def preview_import(
        self, collection: str, file: File | None = None, *, source: str | None = None, **options: Any
    ) -> ImportPreview:
        form = _form(options, source=source, dry_run=True)
        return self._call(ImportPreview, "POST", f"{collection_path(collection)}/imports", file=file, form=form)

    def start_uploads(self, collection: str, names: Sequence[str], **options: Any) -> Job:
        """An import that waits for `send_item` with each of these images, numbered from 1."""
        path = f"{collection_path(collection)}/imports/uploads"
        return self._call(Job, "POST", path, file=_lines(names), form=_form(options))

    def preview_uploads(self, collection: str, names: Sequence[str], **options: Any) -> ImportPreview:
        path = f"{collection_path(collection)}/imports/uploads"
        return self._call(ImportPreview, "POST", path, file=_lines(names), form=_form(options, dry_run=True))

    def send_item(
        self, job_id: str, number: int, image: File | None = None, *, sha256: str | None = None
    ) -> ImportItem:
        """With the hash alone, the item stays `waiting` unless the gateway has that image."""
        path = f"{job_path(job_id)}/items/{number}"
        return self._call(ImportItem, "PUT", path, file=image, params={"sha256": sha256})

    def import_items(
        self, job_id: str, *, status: ItemStatus | None = None, flagged: bool = False
    ) -> Iterator[ImportItem]:
        """The report. `flagged` keeps the items that failed or have a warning."""
        params: dict[str, Any] = {"status": status, "flagged": flagged, "after": 0}
        while params["after"] is not None:
            page = self._call(ImportReport, "GET", f"{job_path(job_id)}/items", params=params)
            yield from page.items
            params["after"] = page.next

    def retry_import(self, job_id: str) -> Job:
        return self._call(Job, "POST", f"{job_path(job_id)}/retry")

    def awaited_images(self, collection: str, *, arrived: bool = False) -> Iterator[AwaitedImage]:
        after: int | None = 0
        while after is not None:
            path = f"{collection_path(collection)}/awaited-images"
            page = self._call(AwaitedImages, "GET", path, params={"after": after, "arrived": arrived})
            yield from page.images
            after = page.next

    def export(
        self, collection: str, file: str | os.PathLike[str], format: ExportFormat = "csv", **options: Any
    ) -> Path:
        """Writes the file, which appears only once it is whole."""
        target = Path(file)
        partial = target.with_name(f".{target.name}.partial")
        try:
            with partial.open("wb") as out:
                self.stream_export(collection, out.write, format, **options)
            return partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)

    def stream_export(
        self, collection: str, write: Callable[[bytes], object], format: ExportFormat = "csv", **options: Any
    ) -> None:
        params = {name: value.isoformat() if isinstance(value, datetime) else value for name, value in options.items()}
        with self._stream("GET", f"{collection_path(collection)}/export", {"format": format, **params}) as reply:
            for block in reply.iter_bytes():
                write(block)


def _form(options: dict[str, Any], **more: object) -> dict[str, str]:
    given = {name: value for name, value in (options | more).items() if value}
    return {name: value if isinstance(value, str) else json.dumps(value) for name, value in given.items()}


def _lines(names: Sequence[str]) -> bytes:
    return "\n".join(names).encode(errors="replace")
