"""Runs a command's work over files and folders, with progress, and goes on past a bad file."""

from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path
from typing import TypeVar

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from vasculum.errors import BadInput, NotFound, VasculumError
from vasculum.parallel import in_order

Result = TypeVar("Result")

IMAGE_SUFFIXES = {".jpg", ".jpeg", ".png", ".tif", ".tiff", ".jp2", ".j2k", ".jpf", ".jpx", ".webp", ".heic", ".heif"}
stderr = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)


def find_files(paths: Sequence[Path], suffixes: Collection[str] = IMAGE_SUFFIXES) -> list[Path]:
    """A file that is named is taken whatever its suffix; a folder is searched to any depth."""
    files: list[Path] = []
    for path in paths:
        if not path.exists():
            raise NotFound(f"{path} does not exist.")
        found = (f for f in path.rglob("[!.]*") if f.suffix.lower() in suffixes and f.is_file())
        files += sorted(found) if path.is_dir() else [path]
    if not files:
        raise BadInput(f"No file there ends in {', '.join(sorted(suffixes))}.")
    return files


def progress_bar() -> Progress:
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    return Progress(*columns, console=stderr, transient=True, redirect_stdout=False, disable=not stderr.is_terminal)


class Batch:
    def __init__(self, files: Sequence[Path], workers: int) -> None:
        self._files, self._workers, self._failed = files, workers, 0

    def run(self, work: Callable[[Path], Result], verb: str) -> Iterator[tuple[Path, Result]]:
        with progress_bar() as progress:
            outcomes = in_order(work, self._files, self._workers)
            for file, outcome in progress.track(outcomes, len(self._files), description=verb):
                try:
                    result = outcome.result()
                except (VasculumError, OSError) as error:
                    self._failed += 1
                    stderr.print(f"{file}: {error}")
                else:
                    yield file, result

    def finish(self) -> None:
        """Call when the output is written: gives a failing exit status if any file failed."""
        if self._failed:
            raise BadInput(f"{self._failed} of {len(self._files)} files failed.")
