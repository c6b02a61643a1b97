"""Whether two thumbnails show the same photograph, perhaps resized, recompressed or brightened."""

import io
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter

_SIDE, _BLOCKS, _COARSE_STEP = 96, 12, 4
_MOST_DIFFERENCE = 0.5


def fingerprint(thumbnail: bytes) -> NDArray[np.uint8]:
    with Image.open(io.BytesIO(thumbnail)) as image:
        small = image.convert("L").resize((_SIDE, _SIDE), Image.Resampling.BOX)
    return np.asarray(small.filter(ImageFilter.GaussianBlur(0.7)))


def difference(one: NDArray[np.uint8], other: NDArray[np.uint8]) -> float:
    """Of the block that differs most, since two packets of one series may differ in a single line."""
    first, second = ((each - each.mean()) / max(each.std(), 1) for each in (one, other))
    squares = ((first - second) ** 2).reshape(_BLOCKS, len(one) // _BLOCKS, _BLOCKS, -1)
    return float(np.sqrt(squares.mean((1, 3)).max()))


class Pictures:
    """Remembers a coarse fingerprint of each, which tells nearly all pairs apart without reading them again."""

    def __init__(self, thumbnail: Callable[[str], bytes]) -> None:
        self._thumbnail = thumbnail
        self._coarse: dict[str, NDArray[np.uint8]] = {}

    def same(self, one: str, other: str) -> bool:
        """Takes the hashes of two stored images."""
        return one == other or all(
            difference(describe(one), describe(other)) < _MOST_DIFFERENCE for describe in (self._rough, self._fine)
        )

    def _fine(self, sha256: str) -> NDArray[np.uint8]:
        return fingerprint(self._thumbnail(sha256))

    def _rough(self, sha256: str) -> NDArray[np.uint8]:
        if sha256 not in self._coarse:
            self._coarse[sha256] = np.asarray(Image.fromarray(self._fine(sha256)).reduce(_COARSE_STEP))
        return self._coarse[sha256]
