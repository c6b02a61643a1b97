"""What Donut wrote for one picture, and its form on the wire."""

import json
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .grammar import Fault


class Written(NamedTuple):
    key: str
    text: str
    probability: float
    fault: Fault | None = None


def pack(answers: Sequence[Sequence[Written]]) -> NDArray[np.uint8]:
    """A row of JSON for each picture, padded with spaces."""
    rows = [json.dumps(answer).encode() for answer in answers]
    return np.array([list(row.ljust(max(map(len, rows)))) for row in rows], np.uint8)


def unpack(row: NDArray[np.uint8]) -> list[Written]:
    return [Written(*field) for field in json.loads(row.tobytes())]
