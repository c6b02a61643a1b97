"""Files that last only for a piece of work, or that others may read while they are being made."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def scratch_file() -> Iterator[Path]:
    """A path that other processes of this user can open too, on Windows as well."""
    with tempfile.TemporaryDirectory(prefix="vasculum-") as folder:
        yield Path(folder, "file")


@contextmanager
def draft_of(path: Path) -> Iterator[Path]:
    """A file or folder to write, which then takes the place of `path` whole. After an error it is thrown away."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        yield (draft := Path(scratch, path.name))
        draft.replace(path)
