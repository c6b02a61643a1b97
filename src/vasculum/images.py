"""Opens an image by its content and decodes it upright, in sRGB, at no more than the resolution asked for."""

import io
import math
import os
import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pillow_heif
import pyvips
from numpy.typing import NDArray
from PIL import Image, ImageOps

from vasculum.errors import BadInput, TooLarge, UnsupportedMedia

Pixels: TypeAlias = NDArray[np.uint8]
ImageSource: TypeAlias = bytes | Path

_SIGNATURES = {
    "image/jpeg": rb"\xff\xd8\xff",
    "image/png": rb"\x89PNG",
    "image/tiff": rb"II[*+]\x00|MM\x00[*+]",
    "image/webp": rb"RIFF.{4}WEBP",
    "image/jp2": rb"\x00\x00\x00\x0cjP  |\xff\x4f\xff\x51",
    "image/heic": rb".{4}ftyp(?:hei[cxms]|hev[cx]|m[is]f1)",
}
_PILLOW_TYPES = {"image/jp2", "image/heic"}  # libvips' wheels lack these two codecs
_LUMA = [0.299, 0.587, 0.114]  # as JPEG has it

pillow_heif.register_heif_opener()
Image.MAX_IMAGE_PIXELS = None  # `open_image` enforces the configured limit
pyvips.cache_set_max(0)  # every image is new; the cache would only keep files open


@dataclass(frozen=True)
class SourceImage:
    """An image whose header has been checked. Width and height are those after EXIF rotation."""

    source: ImageSource
    media_type: str
    width: int
    height: int

    def pixels(self, longest: int | None = None) -> Pixels:
        """Height x width x RGB, shrunk until the longer side is at most `longest`."""
        with _decoding():
            return _array(self._decode(longest))

    def grey(self, longest: int | None = None) -> Pixels:
        """Height x width brightness. Several times faster than `pixels` for a JPEG, which stores it as such."""
        with _decoding():
            if self.media_type == "image/jpeg":
                with _open_with_pillow(self.source) as opened:
                    if opened.mode in ("L", "RGB"):
                        return _jpeg_brightness(opened, longest)
            return _array(self._decode(longest).recomb([_LUMA]).cast("uchar"))[..., 0]

    def jpeg(self, longest: int | None = None, quality: int = 85) -> bytes:
        with _decoding():
            return bytes(self._decode(longest).jpegsave_buffer(Q=quality, keep="none"))

    def _decode(self, longest: int | None) -> Any:
        full = max(self.width, self.height)
        longest = min(longest or full, full)
        fit = {"height": longest, "size": "down"}
        halvings = int(math.log2(min(full / longest, self.width, self.height)))
        if self.media_type in _PILLOW_TYPES:
            image = _decode_with_pillow(self.source, halvings).thumbnail_image(longest, **fit)
        elif self.media_type == "image/jpeg":  # libvips' own thumbnail would decode twice the size needed
            image = _load(self.source, shrink=2 ** min(halvings, 3)).thumbnail_image(longest, **fit)
        elif halvings == 0:  # given the choice, libvips would take a pyramid's second level for its first
            image = _load(self.source).thumbnail_image(longest, **fit)
        else:
            image = pyvips.Image.thumbnail_source(_stream(self.source), longest, option_string="fail_on=error", **fit)
        return _to_srgb(image)


def open_image(source: ImageSource, max_pixels: int) -> SourceImage:
    """Reads only the header, so that an oversized image is refused before memory is spent."""
    media_type = _media_type(source)
    with _decoding():
        if media_type in _PILLOW_TYPES:
            with _open_with_pillow(source) as header:
                width, height = header.size
        else:
            upright = _load(source).autorot()
            width, height = upright.width, upright.height
    if width * height > max_pixels:
        raise TooLarge(f"The image has {width}x{height} pixels; the limit is {max_pixels / 1e6:g} megapixels.")
    return SourceImage(source, media_type, width, height)


def _media_type(source: ImageSource) -> str:
    with source.open("rb") if isinstance(source, Path) else io.BytesIO(source) as file:
        start = file.read(16)
    if not start:
        raise BadInput("The file is empty.")
    for media_type, signature in _SIGNATURES.items():
        if re.match(signature, start, re.DOTALL):
            return media_type
    raise UnsupportedMedia("The file is not a JPEG, PNG, TIFF, JPEG 2000, WebP or HEIC image.")


@contextmanager
def _decoding() -> Iterator[None]:
    try:
        yield
    except (pyvips.Error, OSError, ValueError, SyntaxError, EOFError, RuntimeError) as error:
        raise BadInput("The image is truncated or damaged and cannot be decoded.") from error


def _stream(source: ImageSource) -> Any:
    # A Source, because libvips reads "[...]" in a plain file name as options.
    if isinstance(source, Path):
        return pyvips.Source.new_from_file(os.fsencode(source))
    return pyvips.Source.new_from_memory(source)


def _load(source: ImageSource, **options: int) -> Any:
    return pyvips.Image.new_from_source(_stream(source), "", access="sequential", fail_on="error", **options)


def _open_with_pillow(source: ImageSource) -> Image.Image:
    return Image.open(source if isinstance(source, Path) else io.BytesIO(source))


def _load_with_pillow(source: ImageSource, halvings: int) -> Image.Image:
    with _open_with_pillow(source) as opened:
        if opened.format == "JPEG2000" and halvings:
            opened.reduce = min(halvings, 5)  # type: ignore[method-assign, assignment]
            try:
                opened.load()
            except OSError:  # the file holds fewer halvings, or Pillow rounded the size of this one down
                return _load_with_pillow(source, min(halvings, 5) - 1)
        opened.load()
        return opened


def _decode_with_pillow(source: ImageSource, halvings: int) -> Any:
    with closing(_load_with_pillow(source, halvings)) as opened:
        plain = opened.convert("RGBA") if opened.mode in ("P", "PA") else opened
        interpretation = {"I;16": "grey16", "L": "b-w", "LA": "b-w", "CMYK": "cmyk"}.get(plain.mode, "srgb")
        image = pyvips.Image.new_from_array(np.asarray(plain), interpretation=interpretation)
        if profile := opened.info.get("icc_profile"):
            image.set_type(pyvips.GValue.blob_type, "icc-profile-data", profile)
        return image


def _jpeg_brightness(opened: Image.Image, longest: int | None) -> Pixels:
    shrink = max(1.0, max(opened.size) / (longest or math.inf))
    size = (max(1, round(opened.width / shrink)), max(1, round(opened.height / shrink)))
    opened.draft("L", size)
    fitted = opened if opened.size == size else opened.resize(size, Image.Resampling.BOX)
    ImageOps.exif_transpose(fitted, in_place=True)
    return np.asarray(fitted)


def _array(image: Any) -> Pixels:
    return np.asarray(image.numpy()).reshape(image.height, image.width, image.bands)


def _to_srgb(image: Any) -> Any:
    if image.get_typeof("icc-profile-data"):
        image = image.icc_transform("srgb", embedded=True, depth=8)
    image = image.colourspace("srgb")
    return (image.flatten(background=255) if image.hasalpha() else image)[:3].cast("uchar")
