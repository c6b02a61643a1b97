"""`vasculum train labels`: the tagger that tells a label's fields apart."""

from pathlib import Path
from typing import Annotated

import typer

from vasculum_cli.app import train


@train.command("labels")
def train_labels(
    records: Annotated[
        list[Path] | None,
        typer.Option(exists=True, help="A table of catalogue records, or a folder of them, to fill synthetic labels."),
    ] = None,
    truth: Annotated[
        list[Path] | None,
        typer.Option(exists=True, help="Sheets or label texts with their records, as `vasculum eval labels` takes."),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(help="Folder for the model. By default, where the reader finds it.")
    ] = None,
    from_scratch: Annotated[
        bool, typer.Option("--from-scratch", help="Do not start from the shipped weights.")
    ] = False,
    sheets: Annotated[
        int | None, typer.Option(min=0, help="How many synthetic sheets. By default 5,000, or 80,000 from scratch.")
    ] = None,
) -> None:
    """Train the label tagger on your own records and transcribed sheets."""
    from rich.console import Console
    from rich.progress import Progress

    from vasculum.errors import BadInput
    from vasculum.settings import Settings
    from vasculum_reader.text.interpreter import OWN_MODEL
    from vasculum_reader.training.recipe import SHEETS_FROM_SCRATCH, SHEETS_TO_TUNE, Trainer
    from vasculum_reader.training.transcriptions import scanned_transcriptions

    if not records and not truth:
        raise BadInput("Give --records, --truth or both: there is nothing to learn from.")
    settings = Settings()
    folder = out or settings.data_dir / OWN_MODEL
    if sheets is None:
        sheets = SHEETS_FROM_SCRATCH if from_scratch else SHEETS_TO_TUNE
    with Progress(console=Console(stderr=True)) as progress:
        task = progress.add_task("Reading the sheets", total=1)
        trainer = Trainer.with_records(records or [], settings)
        trainer.report = lambda step, done: progress.update(task, description=step, completed=done)
        real = scanned_transcriptions(truth or [], settings)
        trainer.train(folder, sheets, real, from_scratch)
    typer.echo(f"Trained on {sheets:,} synthetic and {len(real):,} real sheets. The model is in {folder}.")
    if not out:
        typer.echo("The reader uses it from its next start. Delete the folder to go back to the shipped model.")
