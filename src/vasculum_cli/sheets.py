"""The sheets that `vasculum train` and `vasculum eval embeddings` are given."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

if TYPE_CHECKING:
    from vasculum_embedder.sheets import Sheet

Result = TypeVar("Result")
Source = Annotated[Path | None, typer.Argument(help="A folder of images, or a table with a `file` column.")]
Collection = Annotated[str | None, typer.Option(help="A stored collection instead, through the server.")]


def find_sheets(source: Path | None, collection: str | None) -> "list[Sheet]":
    from vasculum.errors import BadInput
    from vasculum_cli.batch import find_files
    from vasculum_cli.gateway import connect
    from vasculum_embedder import sheets

    if collection and not source:
        return sheets.from_collection(connect(collection), collection)
    if collection or not source:
        raise BadInput("Give either a folder or a table, or --collection.")
    table = source / "specimens.csv" if source.is_dir() else source
    return sheets.from_table(table) if table.exists() else sheets.from_files(find_files([source]), source)


def for_each_sheet(
    work: "Callable[[Sheet], Result]", sheets: "Sequence[Sheet]", workers: int, verb: str
) -> "list[tuple[Sheet, Result]]":
    """An image that cannot be read is named and left out. A service that is down stops the work."""
    from vasculum.errors import BadInput, NotFound, TooLarge, UnsupportedMedia
    from vasculum.parallel import in_order
    from vasculum_cli.batch import progress_bar, stderr

    done = []
    with progress_bar() as progress:
        for sheet, outcome in progress.track(in_order(work, sheets, workers), len(sheets), description=verb):
            try:
                done.append((sheet, outcome.result()))
            except (BadInput, NotFound, TooLarge, UnsupportedMedia, FileNotFoundError, IsADirectoryError) as error:
                stderr.print(f"Left out {sheet.name}: {error}")
    return done
