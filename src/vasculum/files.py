"""The names of image files, as tables, zips and three operating systems write them."""

import re
import unicodedata

IMAGE_SUFFIX = re.compile(r"\.(?:jpe?g|png|tiff?|jp2|j2k|jp[fx]|webp|hei[cf])$", re.IGNORECASE)


def is_url(name: str) -> bool:
    return name[:8].lower().startswith(("http://", "https://"))


def path_parts(name: str) -> list[str]:
    """macOS decomposes the accents in file names, and Windows has its own separator."""
    return [part for part in re.split(r"[/\\]", unicodedata.normalize("NFC", name)) if part not in ("", ".")] or [""]


def file_name(name: str) -> str:
    return path_parts(name.partition("?")[0] if is_url(name) else name)[-1]


def stem(name: str) -> str:
    return IMAGE_SUFFIX.sub("", file_name(name))


def is_visible(name: str) -> bool:
    """Not what macOS puts into a zip, nor Excel's lock on an open workbook."""
    return not any(part.startswith((".", "~$")) or part == "__MACOSX" for part in path_parts(name))
