"""Looks through a folder of scans."""

import os
import re
from pathlib import Path

from vasculum.files import IMAGE_SUFFIX, is_visible


def is_image(file: Path) -> bool:
    return bool(IMAGE_SUFFIX.search(file.name)) and is_visible(file.name)


def entries_below(folder: Path) -> list[Path]:
    """The visible files at any depth, and the folders that were not entered: links, and those that cannot be read."""
    found: list[Path] = []
    failures: list[OSError] = []
    for parent, folders, names in os.walk(folder, onerror=failures.append):
        folders[:] = filter(is_visible, folders)
        links = (name for name in folders if Path(parent, name).is_symlink())
        found += (Path(parent, name) for name in (*filter(is_visible, names), *links))
    return sorted([*found, *(Path(failure.filename) for failure in failures)])


def images_below(folder: Path) -> list[Path]:
    return list(filter(is_image, entries_below(folder)))


def shown_name(path: str | Path) -> str:
    """An old disk may hold names that are not UTF-8, which no table or request can carry. They stay distinct."""
    text = os.fsencode(path).decode(errors="surrogateescape")
    return re.sub("[\udc80-\udcff]", lambda byte: f"%{ord(byte[0]) % 256:X}", text)
