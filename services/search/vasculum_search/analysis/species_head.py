"""A head for plot photos, fitted on the tile features of reference photos."""

import numpy as np

from vasculum.errors import BadInput
from vasculum.quadrats.head import SpeciesHead
from vasculum.wire import Vectors
from vasculum_search.analysis.head import fit_head


def fit_species_head(features: Vectors, names: list[str]) -> SpeciesHead:
    """One row and one name a photo."""
    if len(names) != len(features.rows):
        raise BadInput(f"There are {len(features.rows)} vectors for {len(names)} names.")
    species, labels = np.unique(names, return_inverse=True)
    if len(species) < 2:
        raise BadInput(f"A head needs reference photos of at least two species; there are {len(species)}.")
    order = np.random.default_rng(0).permutation(len(labels))
    rows, labels = features.rows[order], labels[order]
    weights, bias = fit_head(rows, labels, len(species)).as_layer()
    head = SpeciesHead(space=features.space, names=species.tolist(), weights=weights, bias=bias)
    return head.with_references(rows, labels)
