"""`vasculum quadrats`, `vasculum train quadrats` and `vasculum eval quadrats`"""

import json
from pathlib import Path
from typing import Annotated, Literal

import typer

from vasculum_cli.app import app, evaluate, train
from vasculum_cli.listing import Format, note, show

Head = Annotated[Path | None, typer.Option(exists=True, dir_okay=False, help="From `vasculum train quadrats`.")]
Checkpoint = Annotated[str | None, typer.Option(help="Or a DINOv2 or ResNet checkpoint with a classifier.")]
Collection = Annotated[str | None, typer.Option(help="Or a collection of reference photos, through the gateway.")]
Mode = Annotated[Literal["tiles", "global", "window", "hybrid"], typer.Option(help="Tiles, or one pass's attention.")]
Scales = Annotated[str, typer.Option(help="Scale n cuts the photo into n x n tiles.")]
Windows = Annotated[int, typer.Option(help="Windows a side, in a single pass.")]
Quality = Annotated[int, typer.Option(help="Of the re-encoding after each resize; 0 leaves it out.")]
Top = Annotated[int, typer.Option(help="Only so many species of each tile count; 0 keeps all.")]
Pooling = Literal["max", "mean", "quantile"]
Threshold = Annotated[float | None, typer.Option(help="The least score reported. The default suits the pooling.")]
Thresholds = Annotated[Path | None, typer.Option(exists=True, help="A table with the columns transect and threshold.")]


@app.command()
def quadrats(
    paths: Annotated[list[Path], typer.Argument(help="Plot photos, a folder for each transect, or a table of them.")],
    head: Head = None,
    model: Checkpoint = None,
    collection: Collection = None,
    mode: Mode = "tiles",
    scales: Scales = "1,2,3,4,5,6",
    windows: Windows = 3,
    jpeg_quality: Quality = 85,
    top_per_tile: Top = 0,
    pooling: Pooling = "max",
    quantile: float = 0.95,
    threshold: Threshold = None,
    thresholds: Thresholds = None,
    max_species: int = 15,
    format: Format = "table",
) -> None:
    """List the species in plot photos, and where each was seen."""
    arguments = dict(locals())
    from vasculum_cli import plots

    found = plots.surveys(plots.plots_at(paths), arguments)
    if format == "jsonl":
        for plot, survey in found:
            lists = survey.model_dump(exclude={"job", "computed_at"})
            print(json.dumps({"source": str(plot.file), "transect": plot.transect, **lists}, ensure_ascii=False))
        return
    rows = (
        (plot.file, plot.transect, *cells)
        for plot, survey in found
        for cells in [
            (seen.name, f"{seen.score:.3f}", ",".join(f"{edge:.2f}" for edge in seen.tiles[0].box))
            for seen in survey.species
        ]
        or [("", "", "")]
    )
    show(format, [], ("file", "transect", "species", "score", "surest tile"), rows)


@train.command("quadrats")
def train_quadrats(
    photos: Annotated[Path, typer.Argument(exists=True, help="A folder for each species, or a table: file, species.")],
    out: Annotated[Path, typer.Option(help="The file to write.")] = Path("quadrat-head.json"),
    model: Annotated[str | None, typer.Option(help="The encoder of the tiles.")] = None,
) -> None:
    """Fit a head for plot photos on photos of single plants."""
    from vasculum_cli.plots import fit_head_file

    note(fit_head_file(photos, model, out))


@evaluate.command("quadrats")
def evaluate_quadrats(
    truth: Annotated[Path, typer.Argument(exists=True, help="A table: file, species and, optionally, transect.")],
    head: Head = None,
    model: Checkpoint = None,
    collection: Collection = None,
    mode: Mode = "tiles",
    scales: Scales = "1,2,3,4,5,6",
    windows: Windows = 3,
    jpeg_quality: Quality = 85,
    top_per_tile: Top = 0,
    pooling: Pooling = "max",
    quantile: float = 0.95,
    threshold: Threshold = None,
    thresholds: Thresholds = None,
    max_species: int = 15,
) -> None:
    """Print each photo's F1, its mean in each transect, and the mean over transects, as JSON."""
    arguments = dict(locals())
    from vasculum_cli import plots

    found = plots.surveys(plots.read_plots(truth, "file", "species"), arguments)
    print(json.dumps(plots.scored(found), indent=2, ensure_ascii=False))
