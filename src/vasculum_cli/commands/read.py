"""`vasculum read` and `vasculum parse`: readings with no server."""

import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, TypeAlias

from typer import Argument, Option

from vasculum.errors import BadInput, TooLarge
from vasculum_cli.app import app
from vasculum_cli.options import CatalogPattern, DateOrder, EarliestYear, LatestYear, validated
from vasculum_cli.outputs import check_new, format_by_ending

if TYPE_CHECKING:
    from vasculum.reading import Reading, ReadingOptions

Format: TypeAlias = Literal["table", "jsonl", "csv", "xlsx"]
FormatFlag = Annotated[
    Format | None, Option("--format", help="Default: by the output's ending; table on a terminal; otherwise jsonl.")
]
Output = Annotated[Path | None, Option("--output", "-o", dir_okay=False, help="A new file: .xlsx, .csv or .jsonl.")]

_ENDINGS: dict[str, Format] = {".xlsx": "xlsx", ".csv": "csv", ".jsonl": "jsonl"}


@app.command()
def read(
    paths: Annotated[list[Path], Argument(metavar="PATH...", help="Images, or folders of them.")],
    form: FormatFlag = None,
    output: Output = None,
    draw: Annotated[
        Path | None, Option(file_okay=False, help="Save each image in this folder with its regions outlined.")
    ] = None,
    date_order: DateOrder = None,
    earliest_year: EarliestYear = None,
    latest_year: LatestYear = None,
    catalog_pattern: CatalogPattern = None,
) -> None:
    """Read images of sheets or labels into Darwin Core records."""
    from vasculum.images import open_image
    from vasculum.settings import Settings
    from vasculum_cli.batch import find_files
    from vasculum_reader.drawing import draw_regions, drawing_paths
    from vasculum_reader.reader import Reader

    settings, form, files = Settings(), _format(form, output), find_files(paths)
    options = _options(date_order, earliest_year, latest_year, catalog_pattern)
    reader = Reader(settings)
    drawings = drawing_paths(files, draw) if draw else {}

    def read_file(file: Path) -> "Reading":
        reading = reader.read(file, options)
        if drawings:
            drawings[file].parent.mkdir(parents=True, exist_ok=True)
            draw_regions(open_image(file, settings.max_pixels), reading).save(drawings[file], quality=88)
        return reading

    _run(read_file, files, settings.workers, form, output)


@app.command()
def parse(
    paths: Annotated[list[Path], Argument(metavar="PATH...", help="UTF-8 text files, or folders of .txt files.")],
    form: FormatFlag = None,
    output: Output = None,
    date_order: DateOrder = None,
    earliest_year: EarliestYear = None,
    latest_year: LatestYear = None,
    catalog_pattern: CatalogPattern = None,
) -> None:
    """Read label text, one specimen a file, into records."""
    from vasculum.settings import Settings
    from vasculum_cli.batch import find_files
    from vasculum_reader.text import Interpreter, page_from_text

    form, files = _format(form, output), find_files(paths, lambda file: file.suffix.lower() == ".txt", ".txt file")
    options = _options(date_order, earliest_year, latest_year, catalog_pattern)
    interpreter = Interpreter(Settings())
    _run(lambda file: interpreter.interpret(page_from_text(_label_text(file)), options), files, 1, form, output)


def _options(order: str | None, earliest: int | None, latest: int | None, pattern: str | None) -> "ReadingOptions":
    from vasculum.reading import ReadingOptions

    return validated(
        ReadingOptions, date_order=order, earliest_year=earliest, latest_year=latest, catalog_pattern=pattern
    )


def _format(asked: Format | None, output: Path | None) -> Format:
    check_new(output)
    if asked == "xlsx" and not output:
        raise BadInput("A workbook needs a file. Name one with --output.")
    return asked or format_by_ending(output, _ENDINGS) or ("table" if not output and sys.stdout.isatty() else "jsonl")


def _label_text(file: Path) -> str:
    from vasculum.reading import MAX_TEXT_CHARACTERS

    try:
        with file.open(encoding="utf-8-sig") as opened:
            text = opened.read(MAX_TEXT_CHARACTERS + 1)
    except UnicodeDecodeError as error:
        raise BadInput("The file is not UTF-8 text. Save it as UTF-8; for an image, use `vasculum read`.") from error
    if len(text) > MAX_TEXT_CHARACTERS:
        raise TooLarge(f"The text is longer than {MAX_TEXT_CHARACTERS:,} characters. Give one specimen a file.")
    return text


def _run(
    work: Callable[[Path], "Reading"], files: Sequence[Path], workers: int, form: Format, output: Path | None
) -> None:
    from vasculum.folders import shown_name
    from vasculum_cli.batch import Batch
    from vasculum_cli.readings import write_readings

    batch = Batch(files, workers)
    read = batch.run(work, "Reading")
    write_readings((reading.model_copy(update={"source": shown_name(file)}) for file, reading in read), form, output)
    batch.finish()
