"""From the tiles' probabilities to a list of species."""

from itertools import product

import numpy as np
from numpy.typing import NDArray

from vasculum.api.quadrats import QuadratOptions, Sighting, SpeciesSeen, Survey
from vasculum.quadrats.head import SpeciesHead
from vasculum.wire import Vectors

_THRESHOLDS = {"max": 0.7, "quantile": 0.3, "mean": 0.04, "window": 0.7, "hybrid": 0.02, "whole": 0.01}
_WITH_REFERENCES = {"max": 0.5, "quantile": 0.1, "mean": 0.02, "window": 0.1, "hybrid": 0.003, "whole": 0.003}
_MOST_SIGHTINGS = 20


def survey(head: SpeciesHead, features: Vectors, options: QuadratOptions) -> Survey:
    probabilities = head.probabilities(features)
    if 0 < options.top_per_tile < len(head.names):
        least = np.partition(probabilities, -options.top_per_tile, axis=1)[:, [-options.top_per_tile]]
        probabilities[probabilities < least] = 0
    scores = _pooled(probabilities, options)
    threshold = _usual_threshold(head, options) if options.threshold is None else options.threshold
    tiles = [(scale, row, column) for scale in options.grids for row, column in product(range(scale), repeat=2)]
    species = [
        SpeciesSeen(name=head.names[label], score=scores[label], tiles=_sightings(probabilities[:, label], tiles))
        for label in np.argsort(-scores, kind="stable")[: options.max_species]
        if scores[label] >= threshold and scores[label] > 0
    ]
    return Survey(species=species, threshold=threshold, tiles=len(tiles))


def _usual_threshold(head: SpeciesHead, options: QuadratOptions) -> float:
    """A wide view shares its probability among the species in it, and is unlike the reference photos of each."""
    thresholds = _WITH_REFERENCES if head.counts else _THRESHOLDS
    if options.mode == "global" or options.grids == [1]:
        return thresholds["whole"]
    if options.mode == "hybrid" or (options.mode, options.pooling) == ("window", "max"):
        return thresholds[options.mode]
    return thresholds[options.pooling]


def _pooled(probabilities: NDArray[np.float32], options: QuadratOptions) -> NDArray[np.float32]:
    if options.pooling == "quantile":
        return np.asarray(np.quantile(probabilities, options.quantile, axis=0))
    return np.asarray(probabilities.max(0) if options.pooling == "max" else probabilities.mean(0))


def _sightings(probabilities: NDArray[np.float32], tiles: list[tuple[int, int, int]]) -> list[Sighting]:
    """The tiles that come close to the surest."""
    sightings = []
    for tile in np.argsort(-probabilities, kind="stable")[:_MOST_SIGHTINGS]:
        if probabilities[tile] >= 0.6 * probabilities.max():
            scale, row, column = tiles[tile]
            box = (column / scale, row / scale, (column + 1) / scale, (row + 1) / scale)
            sightings.append(Sighting(box=box, scale=scale, probability=probabilities[tile]))
    return sightings
