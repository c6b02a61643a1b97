"""Files that other threads and processes may read while they are being made."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def draft_of(path: Path) -> Iterator[Path]:
    """A file or folder to write, which then takes the place of `path` whole. After an error it is thrown away."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        yield (draft := Path(scratch, path.name))
        draft.replace(path)
