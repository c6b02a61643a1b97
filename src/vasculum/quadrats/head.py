"""A linear classifier of tile features, in a form that can be stored as JSON."""

import base64
import io
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, PlainSerializer, PlainValidator, WithJsonSchema

from vasculum.api.quadrats import Tiling
from vasculum.errors import Conflict
from vasculum.wire import Vectors

REFERENCE_TILING = Tiling(scales=[1])
_SOFTNESS = 0.03  # of the step from a strange tile to a familiar one, in cosine similarity


def _decode(value: Any) -> NDArray[np.float32]:
    return np.asarray(np.load(io.BytesIO(base64.b64decode(value))) if isinstance(value, str) else value, np.float32)


def _encode(array: NDArray[np.float32]) -> str:
    np.save(file := io.BytesIO(), array)
    return base64.b64encode(file.getvalue()).decode()


Array = Annotated[
    NDArray[np.float32],
    PlainValidator(_decode),
    PlainSerializer(_encode),
    WithJsonSchema({"type": "string", "description": "A .npy file in base64"}),
]


class SpeciesHead(BaseModel):
    model: str | None = None
    space: str
    names: list[str]
    weights: Array
    bias: Array
    typical: Array | None = None
    """The mean direction of each species' reference photos."""
    least_similarity: float = 0.0

    def probabilities(self, features: Vectors) -> NDArray[np.float32]:
        """Tiles by species. A softmax must name something even on bare soil, so a tile unlike a species is damped."""
        if features.space != self.space:
            raise Conflict(f"The head was fitted on features of {self.space}, not {features.space}. Fit it again.")
        logits = features.rows @ self.weights.T + self.bias
        shares: NDArray[np.float32] = np.exp(logits - logits.max(1, keepdims=True))
        shares /= shares.sum(1, keepdims=True)
        if self.typical is not None:
            similarity = directions(features.rows) @ self.typical.T
            shares /= 1 + np.exp((self.least_similarity - similarity) / _SOFTNESS)
        return shares


def directions(rows: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.asarray(rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12), np.float32)
