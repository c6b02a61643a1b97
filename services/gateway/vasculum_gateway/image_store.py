"""Originals, unchanged, and their thumbnails, filed by the hash of their content."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path

from obstore.exceptions import GenericError
from obstore.store import LocalStore, ObjectStore, from_url

from vasculum.digests import file_digest
from vasculum.drafts import scratch_file
from vasculum.errors import Conflict, Unavailable
from vasculum.images import open_image
from vasculum.local import private
from vasculum_gateway.catalogue.tables import ImageRow
from vasculum_gateway.locations import Locations, SourceSettings
from vasculum_gateway.settings import GatewaySettings

THUMBNAIL_SIDE = 512


def original_key(sha256: str) -> str:
    return f"originals/{sha256[:2]}/{sha256}"


def thumbnail_key(sha256: str) -> str:
    return f"thumbnails/{sha256[:2]}/{sha256}.jpg"


class ImageStore:
    def __init__(self, settings: GatewaySettings) -> None:
        self._max_pixels = settings.max_pixels
        self.locations = Locations(SourceSettings())
        self.blobs: ObjectStore = (
            from_url(settings.image_store_url, retry_config={"max_retries": 2})
            if settings.image_store_url
            else LocalStore(settings.make_data_dir() / "images", mkdir=True)
        )
        private(settings.data_dir / "images")

    def describe(self, file: Path, location: str | None = None) -> ImageRow:
        """Refuses what is not an image or is too large, from the header alone."""
        image = open_image(file, self._max_pixels)
        return ImageRow(
            sha256=file_digest(file),
            media_type=image.media_type,
            width=image.width,
            height=image.height,
            size=file.stat().st_size,
            location=location,
        )

    def keep(self, image: ImageRow, file: Path) -> None:
        """Safe to repeat. An image that has a location gets only its thumbnail."""
        if not self._has(thumbnail_key(image.sha256)):
            self.put(thumbnail_key(image.sha256), open_image(file, self._max_pixels).jpeg(THUMBNAIL_SIDE))
        if not image.location and not self._has(original_key(image.sha256)):
            self.put(original_key(image.sha256), file)

    def thumbnail(self, sha256: str) -> bytes:
        with _reachable():
            return bytes(self.blobs.get(thumbnail_key(sha256)).bytes())

    @contextmanager
    def original(self, image: ImageRow) -> Iterator[Path]:
        """A file on this machine, to read and not to change."""
        with self.locations.open(image.location) if image.location else self.file(original_key(image.sha256)) as file:
            if image.location and _known_digest(file, file.stat().st_mtime_ns, file.stat().st_size) != image.sha256:
                raise Conflict("The original has changed where it lies since it was imported. Import it again.")
            yield file

    @contextmanager
    def file(self, key: str) -> Iterator[Path]:
        if isinstance(self.blobs, LocalStore):
            yield Path(self.blobs.prefix or "", key)
            return
        with scratch_file() as path:
            with _reachable(), path.open("wb") as file:
                file.writelines(self.blobs.get(key).stream())
            yield path

    def keys(self, prefix: str | None = None) -> Iterator[str]:
        with _reachable():
            for page in self.blobs.list(prefix):
                yield from (each["path"] for each in page)

    def remove(self, sha256: str) -> None:
        self.delete(original_key(sha256), thumbnail_key(sha256))

    def delete(self, *keys: str) -> None:
        for key in keys:
            with _reachable(), suppress(FileNotFoundError):
                self.blobs.delete(key)

    def put(self, key: str, content: bytes | Path) -> None:
        with _reachable():
            self.blobs.put(key, content)
        if isinstance(self.blobs, LocalStore):  # the catalogue must not outlive the image in a power cut
            with Path(self.blobs.prefix or "", key).open("r+b") as file:
                os.fsync(file.fileno())

    def _has(self, key: str) -> bool:
        with _reachable(), suppress(FileNotFoundError):
            return bool(self.blobs.head(key))
        return False


@lru_cache(1024)
def _known_digest(file: Path, modified: int, size: int) -> str:
    return file_digest(file)


@contextmanager
def _reachable() -> Iterator[None]:
    try:
        yield
    except GenericError as error:
        raise Unavailable(f"The image store is not available: {str(error).splitlines()[0]}") from error
