"""Deep Zoom tiles, cut when a sheet is first looked at and kept in memory while it is in use."""

import io
import threading
import zipfile
from concurrent.futures import Future
from pathlib import PurePosixPath
from typing import TypeAlias

from cachetools import LRUCache

from vasculum.errors import NotFound
from vasculum.images import SourceImage
from vasculum_gateway.catalogue.tables import ImageRow
from vasculum_gateway.gateway import Gateway

TILE_SIZE, OVERLAP = 510, 1
_CACHE_BYTES = 256 * 2**20

Pyramid: TypeAlias = dict[tuple[int, ...], bytes]
"""JPEGs by level, column and row."""


class Tiles:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._cutting: dict[str, Future[Pyramid]] = {}
        self._kept: LRUCache[str, Pyramid] = LRUCache(_CACHE_BYTES, _weight)

    def get(self, gateway: Gateway, image: ImageRow, level: int, x: int, y: int) -> bytes:
        if not (tile := self._pyramid(gateway, image).get((level, x, y))):
            raise NotFound(f"An image of {image.width}x{image.height} pixels has no tile {x},{y} at level {level}.")
        return tile

    def _pyramid(self, gateway: Gateway, image: ImageRow) -> Pyramid:
        """A viewer asks for many tiles at once, and they all wait for one cutting."""
        with self._lock:
            if pyramid := self._kept.get(image.sha256):
                return pyramid
            if image.sha256 not in self._cutting:
                self._cutting[image.sha256] = gateway.decoders.submit(self._cut_and_keep, gateway, image)
            cutting = self._cutting[image.sha256]
        return cutting.result()

    def _cut_and_keep(self, gateway: Gateway, image: ImageRow) -> Pyramid:
        try:
            with gateway.images.original(image) as file:
                pyramid = Original(file, image.media_type, image.width, image.height).pyramid()
            with self._lock:
                self._kept[image.sha256] = pyramid
            return pyramid
        finally:
            with self._lock:
                del self._cutting[image.sha256]


class Original(SourceImage):
    def pyramid(self) -> Pyramid:
        zipped = self._decode(None).dzsave_buffer(tile_size=TILE_SIZE, overlap=OVERLAP, Q=85, keep="none")
        with zipfile.ZipFile(io.BytesIO(zipped)) as archive:
            tiles = {PurePosixPath(name): archive.read(name) for name in archive.namelist() if name.endswith(".jpeg")}
        return {tuple(map(int, (path.parent.name, *path.stem.split("_")))): tile for path, tile in tiles.items()}


def _weight(pyramid: Pyramid) -> int:
    return min(sum(map(len, pyramid.values())), _CACHE_BYTES)
