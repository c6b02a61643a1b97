"""The transcribed sheets that `vasculum train donut` and `vasculum eval labels` are given."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from vasculum.errors import BadInput
from vasculum_cli.gateway import connect

if TYPE_CHECKING:
    from vasculum_reader.evaluation.truth import Transcribed

Truth = Annotated[Path | None, Argument(help="JSON lines or a Darwin Core table, with each row's image.")]
Images = Annotated[Path | None, Option(file_okay=False, help="Where the images are. Default: by the truth.")]


def find_transcribed(truth: Path | None, images: Path | None, collection: str | None) -> "list[Transcribed]":
    from vasculum_reader.evaluation.truth import read_collection, read_truth

    if collection and not truth:
        return read_collection(connect(collection), collection)
    if collection or not truth:
        raise BadInput("Give either a file of transcribed sheets, or --collection.")
    return read_truth(truth, images)
