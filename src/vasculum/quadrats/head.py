"""A linear classifier of tile features, in a form that can be stored as JSON."""

import base64
import io
from typing import Annotated, Any, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, PlainSerializer, PlainValidator, WithJsonSchema

from vasculum.api.quadrats import Tiling
from vasculum.errors import Conflict
from vasculum.wire import Vectors

REFERENCE_TILING = Tiling(scales=[1])
_NEAREST = 3  # a vague tile is nearer to a species' average than to any of its photos, so those are what count
_UNFAMILIAR = 0.4  # the share of reference photos that would themselves be damped; a plot gives a species many tiles
_MILDEST, _STRICTEST = 0.35, 0.7  # for references that are few and unlike, or near-identical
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
    """The reference photos, species by species, as directions from `centre`."""
    counts: list[int] | None = None
    """How many of them each species has, if not one."""
    centre: Array | None = None
    least_similarity: float = 0.0

    def with_references(self, rows: NDArray[np.float32], labels: NDArray[np.intp]) -> Self:
        """Learns how near a photo comes to the others of its species. A tile will have to come as near."""
        centre, counts = rows.mean(0), np.bincount(labels)
        typical = directions(rows[np.argsort(labels, kind="stable")] - centre)
        kin = [photos for photos in np.split(typical, counts.cumsum()[:-1]) if len(photos) > 1]
        nearness = [_nearness(np.sort(photos @ photos.T)[:, :-1]) for photos in kin]  # the nearest is the photo itself
        usual = np.quantile(np.concatenate(nearness), _UNFAMILIAR) if kin else 0
        least = float(np.clip(usual, _MILDEST, _STRICTEST))
        learnt = {"typical": typical, "counts": counts.tolist(), "centre": centre, "least_similarity": least}
        return self.model_copy(update=learnt)

    def probabilities(self, features: Vectors) -> NDArray[np.float32]:
        """Tiles by species. A softmax must name something even on bare soil, so a tile unlike a species is damped."""
        if features.space != self.space:
            raise Conflict(f"The head was fitted on features of {self.space}, not {features.space}. Fit it again.")
        logits = features.rows @ self.weights.T + self.bias
        shares: NDArray[np.float32] = np.exp(logits - logits.max(1, keepdims=True))
        shares /= shares.sum(1, keepdims=True)
        if self.typical is not None:
            similarity = directions(features.rows - (0 if self.centre is None else self.centre)) @ self.typical.T
            by_species = np.split(similarity, np.cumsum(self.counts or [1] * len(self.names))[:-1], axis=1)
            nearness = np.stack([_nearness(each) for each in by_species], axis=1)
            shares /= 1 + np.exp((self.least_similarity - nearness) / _SOFTNESS)
        return shares


def _nearness(similarity: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.asarray(np.sort(similarity)[:, -_NEAREST:].mean(1))


def directions(rows: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.asarray(rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12), np.float32)
