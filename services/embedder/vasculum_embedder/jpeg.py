"""Which files a GPU can decode with the result that `vasculum.images` would give."""

import io
from pathlib import Path

from PIL import ExifTags, Image

from vasculum.images import SourceImage

_MOST_PIXELS = 100_000_000
_MOST_BYTES = 64 * 2**20


def plain_jpeg(image: SourceImage) -> bytes | None:
    """The file, if it is a whole, upright JPEG in sRGB: nvJPEG ignores rotation, profiles and truncation."""
    source = image.source
    size = source.stat().st_size if isinstance(source, Path) else len(source)
    if image.media_type != "image/jpeg" or image.width * image.height > _MOST_PIXELS or size > _MOST_BYTES:
        return None
    data = source.read_bytes() if isinstance(source, Path) else source
    with Image.open(io.BytesIO(data)) as header:
        upright = header.getexif().get(ExifTags.Base.Orientation, 1) == 1
        in_srgb = header.mode in ("RGB", "L") and b"sRGB" in (header.info.get("icc_profile") or b"sRGB")
    return data if upright and in_srgb and data.endswith(b"\xff\xd9") else None
