"""A backup's `files/`: the image store by its keys, and the data folder's own files by their hashes."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import TypeAlias

from vasculum.digests import file_digest
from vasculum.parallel import in_order
from vasculum_gateway.image_store import ImageStore, original_key

Advance: TypeAlias = Callable[[], object]

_NOT_COPIED = ("images", "index", "models", "tile-features")
"""The image store, and what makes itself again. Other folders hold the checklist and the models trained here."""

_COPIERS = 8


def copy_blobs(store: ImageStore, folder: Path, known: dict[str, int], advance: Advance) -> dict[str, int]:
    """Returns the size of each, with those already `known`."""

    def copy(key: str) -> int | None:
        target = _inside(folder / "files", key)
        with suppress(FileNotFoundError):
            if not target.exists():  # a key never changes its content
                with store.file(key) as source:
                    _copy(source, target)
            return target.stat().st_size
        return None

    sizes = dict(known)
    for key, copied in in_order(copy, (key for key in store.keys() if key not in known), _COPIERS):  # noqa: SIM118
        if (size := copied.result()) is not None:
            sizes[key] = size
        advance()
    return sizes


def restore_blobs(store: ImageStore, folder: Path, sizes: dict[str, int], advance: Advance) -> None:
    def put(key: str) -> None:
        file = _inside(folder / "files", key)
        is_original = key == original_key(file.name)
        if file.stat().st_size != sizes[key] or (is_original and file_digest(file) != file.name):
            raise ValueError(f"files/{key} is damaged")
        store.put(key, file)

    for _, done in in_order(put, sizes, _COPIERS):
        done.result()
        advance()


def copy_local(data_dir: Path, folder: Path) -> dict[str, str]:
    """Returns the hash of each. Backups that lie in the data folder are left out."""
    own = (each for each in data_dir.glob("*/") if each.name not in _NOT_COPIED and not any(each.glob("catalogue-*")))
    files = (f for each in own for f in each.rglob("*") if f.is_file() and folder.resolve() not in f.resolve().parents)
    digests = {file.relative_to(data_dir).as_posix(): file_digest(file) for file in files}
    for name, digest in digests.items():
        if not (target := folder / "files" / "local" / digest).exists():
            _copy(data_dir / name, target)
    return digests


def restore_local(data_dir: Path, folder: Path, digests: dict[str, str]) -> None:
    for name, digest in digests.items():
        if file_digest(source := _inside(folder / "files" / "local", digest)) != digest:
            raise ValueError(f"the copy of {name} is damaged")
        _copy(source, _inside(data_dir, name))


@contextmanager
def appearing(file: Path) -> Iterator[Path]:
    """The file exists only once it is whole and on the disk."""
    file.parent.mkdir(parents=True, exist_ok=True)
    partial = file.with_name(f".{file.name}.partial")
    try:
        yield partial
        with partial.open("r+b") as written:
            os.fsync(written.fileno())
        partial.replace(file)
    finally:
        partial.unlink(missing_ok=True)


def _copy(source: Path, target: Path) -> None:
    with appearing(target) as partial:
        shutil.copyfile(source, partial)


def _inside(folder: Path, name: str) -> Path:
    path = folder.joinpath(*PurePosixPath(name).parts)
    if ".." in path.parts[len(folder.parts) :] or not path.is_relative_to(folder):
        raise ValueError(f"{name!r} lies outside its folder")
    return path
