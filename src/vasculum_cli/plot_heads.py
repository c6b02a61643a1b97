"""Fitting and using a head for plot photos in this process, with no server."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from pydantic import ValidationError

from vasculum.api.quadrats import QuadratOptions, Survey
from vasculum.drafts import draft_of
from vasculum.errors import BadInput
from vasculum.quadrats.head import REFERENCE_TILING, SpeciesHead
from vasculum.quadrats.survey import survey
from vasculum.wire import Vectors
from vasculum_cli.batch import Batch
from vasculum_cli.plot_tables import reference_photos
from vasculum_embedder.quadrats.features import QuadratSettings, load_tile_encoder


def local_surveyor(head_file: Path | None, model: str | None) -> Callable[[Path, QuadratOptions], Survey]:
    fitted = _read_head(head_file) if head_file else None
    encoder = load_tile_encoder(fitted.model if fitted else model, QuadratSettings())
    head = fitted or encoder.own_head()
    return lambda file, options: survey(head, encoder.features(file, options), options)


def fit_head_file(source: Path, model: str | None, out: Path) -> str:
    """Returns a line that says what was fitted."""
    from vasculum_search.analysis.species_head import fit_species_head  # SciPy is slow to import

    if out.exists():
        _read_head(out, " Name another file to write.")
    names, settings = reference_photos(source), QuadratSettings()
    encoder, batch = load_tile_encoder(model, settings), Batch(list(names), settings.workers)
    rows = dict(batch.run(lambda file: encoder.features(file, REFERENCE_TILING).rows, "Embedding"))
    batch.finish()
    head = fit_species_head(Vectors(encoder.space, np.concatenate(list(rows.values()))), [names[file] for file in rows])
    head.model = str(Path(model).resolve()) if model and Path(model).is_dir() else encoder.model.name
    with draft_of(out) as draft:
        draft.write_text(head.model_dump_json(), encoding="utf-8")
    return f"Wrote {out}: {len(head.names)} species from {len(rows)} photos."


def _read_head(file: Path, advice: str = "") -> SpeciesHead:
    try:
        return SpeciesHead.model_validate_json(file.read_bytes())
    except (ValidationError, EOFError) as error:
        raise BadInput(f"{file} is not a head that `vasculum train quadrats` wrote.{advice}") from error
