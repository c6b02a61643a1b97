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


def pack(answer: Sequence[Written]) -> NDArray[np.uint8]:
    return np.frombuffer(json.dumps(answer).encode(), np.uint8)


def unpack(packed: NDArray[np.uint8]) -> list[Written]:
    return [Written(*field) for field in json.loads(packed.tobytes())]
