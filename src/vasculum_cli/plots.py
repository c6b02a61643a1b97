"""What the quadrat commands share: the classifier that was chosen, and the tables that go with plot photos."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
from pydantic import ValidationError

from vasculum import Client
from vasculum.api.quadrats import QuadratOptions, Survey
from vasculum.errors import BadInput
from vasculum.quadrats.scoring import by_transect, f1
from vasculum.service.problems import describe
from vasculum.tables import read_table
from vasculum.taxa import name_at
from vasculum.text import plain_words
from vasculum_cli.batch import Batch, find_files

Surveyor = Callable[[Path, QuadratOptions], Survey]

_BETWEEN_NAMES = re.compile(r"[|;\n]|,(?= ?[A-Z][a-z]+ [a-z]{3})")
_HEADERS = {
    "file": ("file", "filename", "image", "photo"),
    "species": ("species", "scientificname", "taxon", "name"),
    "transect": ("transect",),
    "threshold": ("threshold",),
}


@dataclass
class Plot:
    file: Path
    transect: str = ""
    species: set[str] = field(default_factory=set)


def _surveyor(head_file: Path | None, model: str | None, collection: str | None) -> Surveyor:
    if sum(choice is not None for choice in (head_file, model, collection)) != 1:
        raise BadInput("Give one of --head (from `vasculum train quadrats`), --model and --collection.")
    if collection:
        client = Client()
        return lambda file, options: client.quadrat(file, collection=collection, **options.model_dump())

    from vasculum.images import open_image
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
    return lambda file, options: survey(head, encoder.features(open_image(file, settings.max_pixels), options), options)


def fit_head_file(source: Path, model: str | None, out: Path) -> str:
    """Returns a line that says what was fitted."""
    from vasculum.images import open_image
    from vasculum.quadrats.head import REFERENCE_TILING
    from vasculum.wire import Vectors
    from vasculum_embedder.models import find_model
    from vasculum_embedder.quadrats.features import QuadratSettings, TileEncoder
    from vasculum_search.analysis.species_head import fit_species_head

    names, settings = _reference_photos(source), QuadratSettings()
    encoder = TileEncoder(find_model(model or settings.quadrat_encoder, settings), settings)
    batch = Batch(list(names), settings.workers)
    rows = dict(
        batch.run(
            lambda file: encoder.features(open_image(file, settings.max_pixels), REFERENCE_TILING).rows, "Embedding"
        )
    )
    batch.finish()
    head = fit_species_head(Vectors(encoder.space, np.concatenate(list(rows.values()))), [names[file] for file in rows])
    head.model = str(Path(model).resolve()) if model and Path(model).is_dir() else encoder.model.name
    out.write_text(head.model_dump_json(), encoding="utf-8")
    return f"Wrote {out}: {len(head.names)} species from {len(rows)} photos."


def surveys(plots: list[Plot], arguments: dict[str, Any]) -> Iterator[tuple[Plot, Survey]]:
    """Takes a command's arguments by name. A photo that fails is reported, and fails the command at the end."""
    options, thresholds = _options(arguments), arguments["thresholds"]
    of_transect = _thresholds(thresholds) if thresholds else {}
    if unknown := of_transect.keys() - {plot.transect for plot in plots}:
        raise BadInput(f"There is a threshold for the transect {min(unknown)!r}, but no photo of it.")
    survey_one = _surveyor(arguments["head"], arguments["model"], arguments["collection"])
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


def _options(arguments: dict[str, Any]) -> QuadratOptions:
    options = {name: arguments[name] for name in QuadratOptions.model_fields}
    try:
        return QuadratOptions.model_validate(options | {"scales": re.split(r"[,;\s]+", options["scales"].strip())})
    except ValidationError as error:
        raise BadInput(describe(error)) from error


def plots_at(paths: list[Path]) -> list[Plot]:
    """A photo's transect is the folder it lies in, unless a table gives it."""
    tables = [path for path in paths if path.suffix.lower() in (".csv", ".tsv", ".xlsx", ".txt")]
    images = [path for path in paths if path not in tables]
    listed = [plot for table in tables for plot in read_plots(table, "file")]
    return listed + [Plot(file, file.resolve().parent.name) for file in (find_files(images) if images else [])]


def read_plots(table: Path, *required: str) -> list[Plot]:
    """One row a photo with its species apart by "|", ";" or ",", or one row for each species of a photo."""
    plots: dict[Path, Plot] = {}
    for row in _rows(table, *required):
        file = table.parent / row["file"].replace("\\", "/")
        plot = plots.setdefault(file, Plot(file))
        plot.transect = row.get("transect") or plot.transect
        plot.species |= {comparable(name) for name in _BETWEEN_NAMES.split(row.get("species", "")) if name.strip()}
    return list(plots.values())


def comparable(name: str) -> str:
    """The binomial where there is one. A checkpoint may name its classes by numbers."""
    spaced = name.replace("_", " ").strip()
    return name_at("species", spaced) or spaced


def _reference_photos(source: Path) -> dict[Path, str]:
    if source.is_dir():
        loose = [file for file in find_files([source]) if file.parent == source]
        if loose:
            raise BadInput(f"{loose[0]} is in no species' folder. Give a folder of such folders, or a table.")
        return {file: comparable(file.relative_to(source).parts[0]) for file in find_files([source])}
    plots = [plot for plot in read_plots(source, "file", "species") if plot.species]
    if mixed := [plot for plot in plots if len(plot.species) > 1]:
        raise BadInput(f"{mixed[0].file.name} has several species. A reference photo shows one.")
    if not plots:
        raise BadInput(f"No row of {source.name} names a species.")
    return {plot.file: min(plot.species) for plot in plots}


def _thresholds(table: Path) -> dict[str, float]:
    thresholds = {}
    for row in _rows(table, "transect", "threshold"):
        if not re.fullmatch(r"0?[.,]\d+|[01]([.,]0*)?", row["threshold"]):
            raise BadInput(f"The threshold of {row['transect']!r} is not a number from 0 to 1: {row['threshold']!r}.")
        thresholds[row["transect"]] = float(row["threshold"].replace(",", "."))
    return thresholds


def _rows(table: Path, *required: str) -> list[dict[str, str]]:
    rows = list(read_table(table))
    if not rows:
        raise BadInput(f"{table.name} has no rows below its header.")
    written = {"".join(plain_words(header)): header for header in rows[0]}
    columns = {
        column: found[0] for column, names in _HEADERS.items() if (found := [written[n] for n in names if n in written])
    }
    if missing := [column for column in required if column not in columns]:
        raise BadInput(f"{table.name} has no column {missing[0]!r}. It has: {', '.join(rows[0])}.")
    return [{column: row[header] for column, header in columns.items()} for row in rows]
