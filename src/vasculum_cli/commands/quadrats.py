"""`vasculum quadrats`, `vasculum train quadrats` and `vasculum eval quadrats`"""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from inspect import Signature, signature
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

from vasculum_cli.app import app, evaluate, train
from vasculum_cli.listing import Format, note, show


@dataclass(frozen=True)
class Choices:
    """How to survey a plot."""

    head: Annotated[Path | None, Option(exists=True, dir_okay=False, help="From `vasculum train quadrats`.")] = None
    model: Annotated[str | None, Option(help="Or a DINOv2 or ResNet checkpoint with a classifier.")] = None
    collection: Annotated[str | None, Option(help="Or a collection of reference photos, through the gateway.")] = None
    mode: Annotated[Literal["tiles", "global", "window", "hybrid"], Option(help="Tiles, or a single pass.")] = "tiles"
    scales: Annotated[str, Option(help="Scale n cuts the photo into n x n tiles.")] = "1,2,3,4,5,6"
    windows: Annotated[int, Option(help="Windows a side, in a single pass.")] = 3
    jpeg_quality: Annotated[int, Option(help="Of the re-encoding after each resize; 0 leaves it out.")] = 85
    top_per_tile: Annotated[int, Option(help="Only so many species of each tile count; 0 keeps all.")] = 0
    pooling: Literal["max", "mean", "quantile"] = "max"
    quantile: float = 0.95
    threshold: Annotated[float | None, Option(help="The least score reported. The default suits the pooling.")] = None
    thresholds: Annotated[Path | None, Option(exists=True, help="A table: transect, threshold.")] = None
    max_species: int = 15


def _with_choices(command: Callable[..., None]) -> Callable[..., None]:
    """Shows Typer each field of the command's first parameter as an option."""
    shared, (_, *own) = signature(Choices).parameters, signature(command).parameters.values()

    @wraps(command)
    def run(**given: Any) -> None:
        command(Choices(**{name: given.pop(name) for name in shared}), **given)

    run.__signature__ = Signature([*own, *shared.values()])  # type: ignore[attr-defined]
    return run


@app.command()
@_with_choices
def quadrats(
    choices: Choices,
    paths: Annotated[list[Path], Argument(help="Plot photos, a folder for each transect, or a table of them.")],
    format: Format = "table",
) -> None:
    """List the species in plot photos, and where each was seen."""
    from vasculum_cli.plot_tables import plots_at
    from vasculum_cli.plots import surveys

    found = surveys(plots_at(paths), choices)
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
    photos: Annotated[Path, Argument(exists=True, help="A folder for each species, or a table: file, species.")],
    out: Annotated[Path, Option(dir_okay=False, help="The file to write.")] = Path("quadrat-head.json"),
    model: Annotated[str | None, Option(help="The encoder of the tiles.")] = None,
) -> None:
    """Fit a head for plot photos on photos of single plants."""
    from vasculum_cli.plot_heads import fit_head_file

    note(fit_head_file(photos, model, out))


@evaluate.command("quadrats")
@_with_choices
def evaluate_quadrats(
    choices: Choices,
    truth: Annotated[Path, Argument(exists=True, help="A table: file, species and, optionally, transect.")],
) -> None:
    """Print each photo's F1, its mean in each transect, and the mean over transects, as JSON."""
    from vasculum_cli.plot_tables import read_plots
    from vasculum_cli.plots import scored, surveys

    print(json.dumps(scored(surveys(read_plots(truth, "file", "species"), choices)), indent=2, ensure_ascii=False))
