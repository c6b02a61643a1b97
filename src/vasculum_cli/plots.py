"""Surveys plot photos for the quadrat commands, and scores the surveys."""

import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from statistics import fmean
from typing import Any

from vasculum.api.quadrats import QuadratOptions, Survey
from vasculum.errors import BadInput
from vasculum.quadrats.scoring import by_transect, f1
from vasculum_cli.batch import Batch
from vasculum_cli.commands.quadrats import Choices
from vasculum_cli.gateway import connect
from vasculum_cli.options import validated
from vasculum_cli.plot_tables import Plot, comparable, read_thresholds


def _surveyor(
    head_file: Path | None, model: str | None, collection: str | None
) -> Callable[[Path, QuadratOptions], Survey]:
    if sum(choice is not None for choice in (head_file, model, collection)) != 1:
        raise BadInput("Give one of --head (from `vasculum train quadrats`), --model and --collection.")
    if collection:
        client = connect(collection)
        return lambda file, options: client.quadrat(file, collection=collection, **options.model_dump())

    from vasculum_cli.plot_heads import local_surveyor  # a client alone lacks its libraries

    return local_surveyor(head_file, model)


def surveys(plots: list[Plot], choices: Choices) -> Iterator[tuple[Plot, Survey]]:
    """A photo that fails is reported, and fails the command at the end."""
    options = _options(choices)
    of_transect = read_thresholds(choices.thresholds) if choices.thresholds else {}
    if unknown := of_transect.keys() - {plot.transect for plot in plots}:
        raise BadInput(f"There is a threshold for the transect {min(unknown)!r}, but no photo of it.")
    survey_one = _surveyor(choices.head, choices.model, choices.collection)
    by_file, batch = {plot.file: plot for plot in plots}, Batch([plot.file for plot in plots], 1)

    def work(file: Path) -> Survey:
        threshold = of_transect.get(by_file[file].transect, options.threshold)
        return survey_one(file, options.model_copy(update={"threshold": threshold}))

    yield from ((by_file[file], found) for file, found in batch.run(work, "Surveying"))
    batch.finish()


def scored(found: Iterable[tuple[Plot, Survey]]) -> dict[str, Any]:
    samples = [(plot, f1({comparable(seen.name) for seen in each.species}, plot.species)) for plot, each in found]
    transects = by_transect((plot.transect, score) for plot, score in samples)
    return {
        "f1": round(fmean(transects.values()), 4),
        "transects": {transect: round(score, 4) for transect, score in transects.items()},
        "samples": {str(plot.file): round(score, 4) for plot, score in samples},
    }


def _options(choices: Choices) -> QuadratOptions:
    options = {name: getattr(choices, name) for name in QuadratOptions.model_fields}
    return validated(QuadratOptions, **options | {"scales": re.split(r"[,;\s]+", choices.scales.strip())})
