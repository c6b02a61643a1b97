"""What passes between the parts of an import."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NotRequired, TypeAlias, TypedDict
from zipfile import ZipFile

from pydantic import BaseModel

from vasculum.api.imports import ImportOptions, ItemStatus, SourceKind
from vasculum_gateway.imports.entries import Layout

Identifier: TypeAlias = Literal["specimenID", "catalogNumber", "sourceID", "occurrenceID", "file"]


class ImageRef(TypedDict):
    name: str
    url: NotRequired[str]  # where the name is none
    sha256: NotRequired[str]


class SourceRow(TypedDict):
    """A plain dictionary, because there may be millions."""

    source: str
    cells: dict[str, str]
    number: NotRequired[int]
    images: NotRequired[list[ImageRef]]
    identifications: NotRequired[list[dict[str, str]]]
    state: NotRequired[str]
    identifiers: NotRequired[dict[Identifier, str]]  # those that no other row has, the best first
    shared: NotRequired[str]  # its best identifier, if another row has that too
    repeats: NotRequired[str]
    warnings: NotRequired[list[str]]


class Task(BaseModel):
    """An image to take in. With no `location`, `blob` or `jacq`, the caller uploads it."""

    name: str
    location: str | None = None
    blob: str | None = None
    jacq: int | None = None
    row: int | None = None
    """The item whose record names the image."""
    specimen: str | None = None
    sha256: str | None = None
    record_outcome: ItemStatus | None = None
    """Where the same item has stored a record first."""
    has_namesake: bool = False
    """Another folder of the same import has a file of this name."""

    @property
    def is_upload(self) -> bool:
        return not (self.location or self.blob or self.jacq or self.row)


class Plan(BaseModel):
    options: ImportOptions
    layout: Layout
    records: int
    images: int
    visible: list[str] | None
    """The collections whose images the caller may reuse; None for all."""


@dataclass
class Source:
    kind: SourceKind
    rows: Iterable[SourceRow] = ()
    files: dict[str, Task] = field(default_factory=dict)
    """The images that came with it or lie beside it, by name."""
    only_named: bool = False
    """Of `files`, take only those that a row names."""
    packed: ZipFile | None = None
    """Holds those of `files` that have no location."""
    single: Path | None = None
    """The content of the only one of `files`."""
    notes: list[str] = field(default_factory=list)


@dataclass
class Result:
    status: ItemStatus
    specimen: str | None = None
    error: str | None = None
    warnings: list[str] = field(default_factory=list)

    def columns(self) -> dict[str, Any]:
        return vars(self) | {"warnings": self.warnings or None}
