"""The user's own images with what is known of them, from a folder, a table or a stored collection."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from vasculum import Client
from vasculum.darwin_core import TERMS
from vasculum.errors import BadInput
from vasculum.images import ImageSource
from vasculum.tables import read_table
from vasculum.taxa import taxon_of
from vasculum.text import plain_words
from vasculum_embedder.preprocessing import WORKING_SIZE

_FILE_COLUMNS = ("file", "filename", "image", "path")


def _key(column: str) -> str:
    return "".join(plain_words(column.rpartition(":")[2]))


_TERM_FOR = {_key(term): term for term in TERMS}


@dataclass(frozen=True)
class Sheet:
    name: str
    source: Callable[[], ImageSource]
    version: str  # changes when the image does
    facts: Mapping[str, str]

    def fact(self, column: str) -> str:
        """Empty if not known. `species`, `genus` and `family` are also worked out from the scientific name."""
        return self.facts.get(_key(column), "")


def from_files(files: Iterable[Path], root: Path) -> list[Sheet]:
    """An image in a subfolder of `root` is of the taxon that its folder is named after."""
    names = ((file, "" if file.parent == root else file.parent.name.replace("_", " ")) for file in files)
    return [_on_disk(file, {"scientificName": name}) for file, name in names]


def from_table(table: Path) -> list[Sheet]:
    """Paths are relative to the table."""
    sheets = []
    for row in read_table(table):
        cells = {_key(column): cell for column, cell in row.items()}
        column = next((name for name in _FILE_COLUMNS if name in cells), None)
        if column is None:
            raise BadInput(
                f"{table.name} needs a column named `file` with each image's path. It has: {', '.join(row)}."
            )
        if cells[column]:
            sheets.append(_on_disk(table.parent / cells[column].replace("\\", "/"), cells))
    return sheets


def from_collection(client: Client, collection: str) -> list[Sheet]:
    return [
        Sheet(
            specimen.id,
            partial(client.image, collection, specimen.id, size=WORKING_SIZE),
            specimen.images[0].sha256,
            _facts(specimen.record),
        )
        for specimen in client.specimens(collection)
        if specimen.images
    ]


def _on_disk(file: Path, record: Mapping[str, object]) -> Sheet:
    version = str(file.stat().st_size) if file.is_file() else ""
    return Sheet(str(file), lambda: file, f"{file.name} {version}", _facts(record))


def _facts(record: Mapping[str, object]) -> dict[str, str]:
    facts = {_key(column): " ".join(str(value).split()) for column, value in record.items()}
    terms = {_TERM_FOR[key]: value for key, value in facts.items() if key in _TERM_FOR and value}
    taxon = taxon_of({"scientificName": facts.get("species", ""), **terms})
    species = taxon.species or facts.get("species", "").capitalize()
    return {**facts, **taxon._asdict(), "species": species, "order": facts.get("order", "").capitalize()}
