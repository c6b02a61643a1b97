"""Runs a command's work over files and folders, with progress, and goes on past a bad file."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TypeVar

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from vasculum.errors import BadInput, NotFound, VasculumError
from vasculum.folders import entries_below, is_image
from vasculum.parallel import in_order
from vasculum_cli.listing import note, printable

Result = TypeVar("Result")

IMAGES = "JPEG, PNG, TIFF, JPEG 2000, WebP or HEIC image"
stderr = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)


def find_files(paths: Sequence[Path], wanted: Callable[[Path], bool] = is_image, kind: str = IMAGES) -> list[Path]:
    """A file that is named is taken whatever its ending; a folder is searched to any depth."""
    files: list[Path] = []
    others: list[Path] = []
    for path in paths:
        if not path.exists():
            raise NotFound(f"{path} does not exist.")
        for entry in entries_below(path) if path.is_dir() else [path]:
            (files if not entry.is_dir() and (entry == path or wanted(entry)) else others).append(entry)
    note_passed_over(others)
    if not files:
        raise BadInput(f"There is no {kind} in {', '.join(map(str, paths))}.")
    return files


def note_passed_over(entries: Sequence[Path]) -> None:
    """Somebody whose scans are partly PDFs must not take the result for complete."""
    for folder in filter(Path.is_dir, entries):
        note(f"Passed over the folder {folder}, which {'is a link' if folder.is_symlink() else 'cannot be read'}.")
    if endings := Counter(entry.suffix.lower() or "with no ending" for entry in entries if not entry.is_dir()):
        note(f"Passed over other files: {', '.join(f'{count:,} {each}' for each, count in endings.most_common(10))}")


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
                    stderr.print(printable(f"{file}: {getattr(error, 'strerror', None) or error}"))
                else:
                    yield file, result

    def finish(self) -> None:
        """Call when the output is written: gives a failing exit status if any file failed."""
        if self._failed:
            raise BadInput(f"{self._failed} of {len(self._files)} files failed.")
