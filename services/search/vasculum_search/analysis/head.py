"""A linear classifier over vectors: discriminant analysis with a shrunk covariance.

It has a closed form, so 2,000 species are fitted in a second, and any one sheet can be taken out of it again exactly
(Sherman-Morrison). Every sheet thus gets an out-of-fold probability, in as many folds as there are sheets.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, sparse, special

from vasculum_search.analysis.sheets import blocks
from vasculum_search.index.store import Rows

Labels: TypeAlias = NDArray[np.intp]

OUTSIDE = -1
"""The label of a row that the head was not fitted on."""

CALIBRATION_ROWS = 1000
_SHRINKAGES = (0.05, 0.15, 0.3, 0.5, 0.7, 0.9, 1.0)
_WRONG_LABELS = 0.02  # allowed for in calibration, so that a few of them do not flatten every probability


@dataclass(frozen=True)
class Head:
    centre: Rows
    whitening: Rows
    means: Rows
    counts: NDArray[np.float32]
    leverage: float
    """The weight of one row in the whitened covariance."""
    spread: float = 0.0
    """The usual squared distance of a new row from the true mean of its class."""
    sharpness: float = 1.0

    def probabilities(self, rows: Rows, fitted_as: Labels) -> Rows:
        """A row that the head was fitted on is judged as if it had not been."""
        return np.asarray(special.softmax(self.sharpness * self.closeness(rows, fitted_as), axis=1), np.float32)

    def as_layer(self) -> tuple[Rows, Rows]:
        """Weights and bias whose softmax gives the probabilities of new rows."""
        weights = 2 * self.means @ self.whitening.T / self.spread
        bias = 1 / self.counts - (self.means**2).sum(1) / self.spread - weights @ self.centre
        return (self.sharpness * weights).astype(np.float32), (self.sharpness * bias).astype(np.float32)

    def closeness(self, rows: Rows, fitted_as: Labels) -> Rows:
        distances, counts = self.distances(rows, fitted_as)
        # The mean of a few sheets lies off its true place, which would count against every rare taxon.
        closeness = 1 + 1 / np.maximum(counts, 1) - distances / np.float32(self.spread)
        return np.where(counts > 0, closeness, np.float32(-1e9))

    def distances(self, rows: Rows, fitted_as: Labels) -> tuple[Rows, Rows]:
        """Squared and whitened, from each row to each class; and the sizes of the classes without that row."""
        points = (rows - self.centre) @ self.whitening
        products = points @ self.means.T
        distances = (points**2).sum(1, keepdims=True) - 2 * products + (self.means**2).sum(1)
        counts = np.tile(self.counts, (len(rows), 1))
        inside = np.flatnonzero(fitted_as != OUTSIDE)
        own = fitted_as[inside]
        counts[inside, own] -= 1
        growth = self.counts[own] / np.maximum(self.counts[own] - 1, 1)
        residuals = points[inside] - self.means[own]
        lengths = (residuals**2).sum(1)
        gain = self.leverage * growth / np.maximum(1 - self.leverage * growth * lengths, 1e-6)
        kinds, kind = np.unique(own, return_inverse=True)  # few, where the rows come in the order of their classes
        to_means = products[inside] - (self.means[kinds] @ self.means.T)[kind]
        along = (residuals * points[inside]).sum(1, keepdims=True) - to_means
        distances[inside] += gain[:, None] * along**2
        distances[inside, own] = growth**2 * (lengths + gain * lengths**2)
        return distances, counts


def fit_head(rows: Rows, labels: Labels, classes: int) -> Head:
    """Chooses the shrinkage and the sharpness that predict held-out rows best. Rows must be in no special order."""
    counts = np.bincount(labels, minlength=classes).astype(np.float32)
    members = sparse.csr_array(
        (np.ones(len(labels), np.float32), (labels, np.arange(len(labels)))), (classes, len(rows))
    )
    means, centre = members @ rows / np.maximum(counts, 1)[:, None], rows.mean(0)
    scatter = np.zeros((rows.shape[1], rows.shape[1]))
    for part in blocks(*rows.shape):
        residuals = rows[part] - means[labels[part]]
        scatter += residuals.T @ residuals
    freedom = max(len(rows) - int(np.count_nonzero(counts)), 1)
    variances, axes = np.linalg.eigh(scatter / freedom)
    held_out = np.flatnonzero(counts[labels] > 1)[:CALIBRATION_ROWS]

    def shrunk(share: float) -> Head:
        scales = ((1 - share) * variances.clip(0) + share * max(variances.mean(), 1e-8)) ** -0.5
        whitening = (axes * scales).astype(np.float32)
        return Head(centre, whitening, (means - centre) @ whitening, counts, float((1 - share) / freedom))

    if not len(held_out):  # one sheet a taxon: nothing to calibrate on
        plain = shrunk(1)
        return replace(plain, spread=max(float((plain.means**2).sum(1).mean()), 1e-6))
    tried = [_calibrated(shrunk(share), rows[held_out], labels[held_out]) for share in _SHRINKAGES]
    return min(tried, key=lambda each: each[1])[0]


def _calibrated(head: Head, rows: Rows, labels: Labels) -> tuple[Head, float]:
    distances, counts = head.distances(rows, labels)
    own = (np.arange(len(rows)), labels)
    head = replace(head, spread=max(float(np.median(distances[own] / (1 + 1 / counts[own]))), 1e-6))
    closeness = head.closeness(rows, labels)
    sharpness, loss = best_sharpness(
        lambda factor: special.softmax(np.float32(factor) * closeness, axis=1)[own], len(head.counts)
    )
    return replace(head, sharpness=sharpness), loss


def best_sharpness(probabilities_of_truth: Callable[[float], Rows], classes: int) -> tuple[float, float]:
    """The factor on the logits with the least log loss, and that loss."""

    def loss(exponent: float) -> float:
        likelihoods = (1 - _WRONG_LABELS) * probabilities_of_truth(float(np.exp(exponent))) + _WRONG_LABELS / classes
        # Without the penalty, a few sheets that are all told apart would justify any certainty.
        return float(-np.log(likelihoods).sum() + 0.5 * exponent)

    best = optimize.minimize_scalar(loss, bounds=(0, 6), method="bounded", options={"xatol": 0.05})
    return float(np.exp(best.x)), float(best.fun)
