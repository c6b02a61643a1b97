"""Plot photos and reference photos, with what folders and tables say of them."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

from pydantic import Field, TypeAdapter, ValidationError

from vasculum.errors import BadInput
from vasculum.tables import read_table
from vasculum.taxa import name_at
from vasculum.text import plain_words
from vasculum_cli.batch import find_files

_BETWEEN_NAMES = re.compile(r"[|;\n]|,(?= ?[A-Z][a-z]+ [a-z]{3})")
_SHARE: TypeAdapter[float] = TypeAdapter(Annotated[float, Field(ge=0, le=1)])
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


def plots_at(paths: list[Path]) -> list[Plot]:
    """A photo's transect is the folder it lies in, unless a table gives it."""
    tables = [path for path in paths if path.suffix.lower() in (".csv", ".tsv", ".xlsx", ".txt")]
    images = [path for path in paths if path not in tables]
    listed = [plot for table in tables for plot in read_plots(table, "file")]
    return listed + [Plot(file, file.resolve().parent.name) for file in (find_files(images) if images else [])]


def read_plots(table: Path, *required: str) -> list[Plot]:
    """One row a photo with its species apart by "|", ";" or ",", or one row for each species of a photo."""
    plots: dict[Path, Plot] = {}
    spellings: dict[str, str] = {}
    for row in _rows(table, *required):
        file = table.parent / row["file"].replace("\\", "/")
        plot = plots.setdefault(file, Plot(file))
        if transect := row.get("transect"):
            plot.transect = spellings.setdefault(transect.casefold(), transect)
        plot.species |= {comparable(name) for name in _BETWEEN_NAMES.split(row.get("species", "")) if name.strip()}
    return list(plots.values())


def comparable(name: str) -> str:
    """The binomial where there is one. A checkpoint may name its classes by numbers."""
    spaced = name.replace("_", " ").strip()
    return name_at("species", spaced) or spaced


def reference_photos(source: Path) -> dict[Path, str]:
    if source.is_dir():
        files = find_files([source])
        if loose := [file for file in files if file.parent == source]:
            raise BadInput(f"{loose[0]} is in no species' folder. Give a folder of such folders, or a table.")
        return {file: comparable(file.relative_to(source).parts[0]) for file in files}
    plots = [plot for plot in read_plots(source, "file", "species") if plot.species]
    if mixed := [plot for plot in plots if len(plot.species) > 1]:
        raise BadInput(f"{mixed[0].file.name} has several species. A reference photo shows one.")
    if not plots:
        raise BadInput(f"No row of {source.name} names a species.")
    return {plot.file: min(plot.species) for plot in plots}


def read_thresholds(table: Path) -> dict[str, float]:
    thresholds = {}
    for row in _rows(table, "transect", "threshold"):
        try:
            thresholds[row["transect"]] = _SHARE.validate_python(row["threshold"].replace(",", "."))
        except ValidationError as error:
            raise BadInput(
                f"The threshold of {row['transect']!r} is not a number from 0 to 1: {row['threshold']!r}."
            ) from error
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
