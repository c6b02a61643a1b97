"""Where a new sheet belongs on a map that others are already on."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

ANCHORS = 6
_TEMPERATURE = 0.05


def place_among(places: NDArray[Any], similarities: NDArray[Any]) -> tuple[NDArray[np.float64], NDArray[np.intp]]:
    """For each row of anchors, a place and the anchor that it lies by.

    A plain mean would fall into the empty space between two islands, so the most central anchor is chosen, and the
    others pull only as far as they lie near it.
    """
    weights = np.exp((similarities - similarities.max(1, keepdims=True)) / _TEMPERATURE)
    apart = np.linalg.norm(places[:, :, None] - places[:, None], axis=-1)
    central = (apart * weights[:, None]).sum(-1).argmin(1)
    weights = weights / (1 + (apart[np.arange(len(places)), central] / 0.02) ** 2)
    return (places * weights[..., None]).sum(1) / weights.sum(1, keepdims=True), central
