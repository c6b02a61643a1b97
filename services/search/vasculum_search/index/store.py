"""What the service needs of a vector store."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

Rows: TypeAlias = NDArray[np.float32]
Payload: TypeAlias = dict[str, Any]

GRAPH_LINKS = 16
BUILD_BREADTH = 100
SEARCH_BREADTH = 512  # at a million vectors, a narrow walk can end among the wrong family
OVERSAMPLING = 4.0


@dataclass(frozen=True)
class OneOf:
    key: str
    values: list[str]


@dataclass(frozen=True)
class Between:
    key: str
    least: int | None = None
    most: int | None = None


@dataclass(frozen=True)
class Near:
    key: str
    latitude: float
    longitude: float
    metres: float


Condition: TypeAlias = OneOf | Between | Near


class Stored(NamedTuple):
    id: str
    payload: Payload
    vector: list[float] | None


class Scored(NamedTuple):
    payload: Payload
    score: float


class Index(Protocol):
    """The points of one space. A write has reached the disk when it returns."""

    @property
    def dimension(self) -> int: ...

    def upsert(self, ids: Sequence[str], rows: Rows, payloads: Sequence[Payload]) -> None: ...

    def delete(self, ids: Sequence[str]) -> None: ...

    def count(self, where: Sequence[Condition]) -> int: ...

    def unindexed(self) -> int:
        """Points that a search still has to scan one by one."""

    def scroll(
        self, where: Sequence[Condition], start: str | None, limit: int, with_vectors: bool = False
    ) -> tuple[list[Stored], str | None]: ...

    def nearest(self, vector: Rows, where: Sequence[Condition], limit: int) -> list[Scored]: ...


class Store(Protocol):
    def find(self, space: str) -> Index | None: ...

    def find_or_create(self, space: str, dimension: int) -> Index: ...

    def indexes(self) -> list[Index]: ...

    def check(self) -> None:
        """Raises Unavailable."""

    def close(self) -> None: ...


def index_name(space: str) -> str:
    """Readable, distinct for each space, and safe as the name of a folder or of a Qdrant collection."""
    return f"{re.sub(r'[^a-z0-9]+', '-', space.lower())[:24]}-{hashlib.sha256(space.encode()).hexdigest()[:16]}"
