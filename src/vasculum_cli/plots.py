"""The work of the quadrat commands: fitting a head, surveying plot photos and scoring the surveys."""

import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
from pydantic import ValidationError

from vasculum.api.quadrats import QuadratOptions, Survey
from vasculum.drafts import draft_of
from vasculum.errors import BadInput
from vasculum.quadrats.scoring import by_transect, f1
from vasculum_cli.batch import Batch
from vasculum_cli.commands.quadrats import Choices
from vasculum_cli.gateway import connect
from vasculum_cli.options import validated
from vasculum_cli.plot_tables import Plot, comparable, read_thresholds, reference_photos

Surveyor = Callable[[Path, QuadratOptions], Survey]


def _surveyor(head_file: Path | None, model: str | None, collection: str | None) -> Surveyor:
    if sum(choice is not None for choice in (head_file, model, collection)) != 1:
        raise BadInput("Give one of --head (from `vasculum train quadrats`), --model and --collection.")
    if collection:
        client = connect(collection)
        return lambda file, options: client.quadrat(file, collection=collection, **options.model_dump())

    from vasculum.quadrats.head import SpeciesHead
    from vasculum.quadrats.survey import survey
    from vasculum_embedder.models import find_model
    from vasculum_embedder.quadrats.features import QuadratSettings, TileEncoder

    try:
        fitted = SpeciesHead.model_validate_json(head_file.read_bytes()) if head_file else None
    except (ValidationError, EOFError) as error:
        raise BadInput(f"{head_file} is not a head that `vasculum train quadrats` wrote.") from error
    settings = QuadratSettings()
    encoder = TileEncoder(
        find_model(model or (fitted and fitted.model) or settings.quadrat_encoder, settings), settings
    )
    head = fitted or encoder.own_head()
    return lambda file, options: survey(head, encoder.features(file, options), options)


def fit_head_file(source: Path, model: str | None, out: Path) -> str:
    """Returns a line that says what was fitted."""
    from vasculum.quadrats.head import REFERENCE_TILING
    from vasculum.wire import Vectors
    from vasculum_embedder.models import find_model
    from vasculum_embedder.quadrats.features import QuadratSettings, TileEncoder
    from vasculum_search.analysis.species_head import fit_species_head

    names, settings = reference_photos(source), QuadratSettings()
    encoder = TileEncoder(find_model(model or settings.quadrat_encoder, settings), settings)
    batch = Batch(list(names), settings.workers)
    rows = dict(batch.run(lambda file: encoder.features(file, REFERENCE_TILING).rows, "Embedding"))
    batch.finish()
    head = fit_species_head(Vectors(encoder.space, np.concatenate(list(rows.values()))), [names[file] for file in rows])
    head.model = str(Path(model).resolve()) if model and Path(model).is_dir() else encoder.model.name
    with draft_of(out) as draft:
        draft.write_text(head.model_dump_json(), encoding="utf-8")
    return f"Wrote {out}: {len(head.names)} species from {len(rows)} photos."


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
    samples = [(plot, f1({comparable(seen.name) for seen in survey.species}, plot.species)) for plot, survey in found]
    transects = by_transect((plot.transect, score) for plot, score in samples)
    return {
        "f1": round(fmean(transects.values()), 4),
        "transects": {transect: round(score, 4) for transect, score in transects.items()},
        "samples": {str(plot.file): round(score, 4) for plot, score in samples},
    }


def _options(choices: Choices) -> QuadratOptions:
    options = {name: getattr(choices, name) for name in QuadratOptions.model_fields}
    return validated(QuadratOptions, **options | {"scales": re.split(r"[,;\s]+", choices.scales.strip())})
