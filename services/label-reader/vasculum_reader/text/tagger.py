"""The learned tagger, in NumPy. `training.network` is the same network in torch.

Convolutions run along the tokens, then along the rows, then along the tokens again, so a word is judged with about
eight rows on each side in view, at a cost in proportion to the text.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from vasculum_reader.text.features import Features
from vasculum_reader.text.tags import KINDS

Floats: TypeAlias = NDArray[np.float32]

DILATIONS = {"words": (1, 2, 4), "rows": (1, 2, 4, 1), "words_in_rows": (1, 3, 1)}
ROW_OUTPUTS = len(KINDS) + 2


@dataclass(frozen=True)
class Tagging:
    """Probabilities."""

    tags: Floats
    kinds: Floats
    """For each row, the kind of label it is on."""
    opens_label: Floats
    english: Floats


class Tagger:
    def __init__(self, weights: Mapping[str, NDArray[np.generic]]) -> None:
        self._spellings = weights["spellings"]
        self._weights = {name: weights[name].astype(np.float32) for name in weights if name != "spellings"}

    @classmethod
    def load(cls, path: Path) -> "Tagger":
        with np.load(path, allow_pickle=False) as weights:
            return cls(weights)

    def tag(self, features: Features) -> Tagging:
        starts = features.row_starts
        lengths = np.diff(starts, append=len(features.flags))
        spelled = self._spellings[features.spellings].sum(1, dtype=np.float32) * self._weights["spelling_scale"]
        words = self._convolve("words", self._linear("inputs", np.hstack([spelled, features.flags])))
        means = np.add.reduceat(words, starts) / lengths[:, None].astype(np.float32)
        rows = self._convolve("rows", self._linear("pool", np.hstack([means, words[starts]])))
        words = self._convolve("words_in_rows", words + np.repeat(self._linear("spread", rows), lengths, axis=0))
        of_rows = self._linear("row_outputs", _normalized(rows))
        opens_label, english = (0.5 + 0.5 * np.tanh(of_rows[:, -2:] / 2)).T
        tags = _softmax(self._linear("tags", _normalized(words)))
        return Tagging(tags, _softmax(of_rows[:, :-2]), opens_label, english)

    def _linear(self, name: str, values: Floats) -> Floats:
        return values @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]

    def _convolve(self, stage: str, values: Floats) -> Floats:
        for n, step in enumerate(DILATIONS[stage]):
            padded = np.zeros((len(values) + 2 * step, values.shape[1]), np.float32)
            padded[step:-step] = _normalized(values)
            windows = np.hstack([padded[: -2 * step], padded[step:-step], padded[2 * step :]])
            values = values + np.maximum(self._linear(f"stages.{stage}.{n}", windows), 0)
        return values


def _normalized(values: Floats) -> Floats:
    centred = values - values.mean(1, keepdims=True)
    return np.asarray(centred / np.sqrt((centred**2).mean(1, keepdims=True) + 1e-5), np.float32)


def _softmax(scores: Floats) -> Floats:
    odds = np.exp(scores - scores.max(1, keepdims=True))
    return np.asarray(odds / odds.sum(1, keepdims=True), np.float32)
