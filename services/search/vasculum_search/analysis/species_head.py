"""A head for plot photos, fitted on the tile features of reference photos."""

import numpy as np

from vasculum.errors import BadInput
from vasculum.quadrats.head import SpeciesHead, directions
from vasculum.wire import Vectors
from vasculum_search.analysis.head import fit_head

_UNFAMILIAR = 0.05  # the share of reference photos that would themselves be damped
_STRICTEST = 0.7  # a few near-identical reference photos would otherwise make every tile unfamiliar


def fit_species_head(features: Vectors, names: list[str]) -> SpeciesHead:
    """One row and one name a photo."""
    if len(names) != len(features.rows):
        raise BadInput(f"There are {len(features.rows)} vectors for {len(names)} names.")
    species, labels = np.unique(names, return_inverse=True)
    if len(species) < 2:
        raise BadInput(f"A head needs reference photos of at least two species; there are {len(species)}.")
    order = np.random.default_rng(0).permutation(len(labels))
    rows, labels = features.rows[order], labels[order]
    head = fit_head(rows, labels, len(species))
    weights, bias = head.as_layer()
    sums = np.zeros((len(species), rows.shape[1]), np.float32)
    np.add.at(sums, labels, rows)
    to_the_others = (directions(rows) * directions(sums[labels] - rows)).sum(1)[head.counts[labels] > 1]
    return SpeciesHead(
        space=features.space,
        names=species.tolist(),
        weights=weights,
        bias=bias,
        typical=directions(sums),
        least_similarity=min(float(np.quantile(to_the_others, _UNFAMILIAR)), _STRICTEST) if len(to_the_others) else 0,
    )
