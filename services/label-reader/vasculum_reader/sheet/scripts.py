"""Tells Latin writing from Chinese and Japanese, which the recogniser also reads, and from scripts that it cannot.

Left alone, it spells Cyrillic or Greek confidently in the Latin letters that look most alike.
"""

from collections.abc import Sequence
from enum import IntEnum
from itertools import groupby
from pathlib import Path

import cv2
import numpy as np

from vasculum.runners import Tensor
from vasculum_reader.sheet.decoding import Glyph

WEIGHTS = Path(__file__).with_name("model") / "scripts.npz"
OMISSION = "[…]"


class Script(IntEnum):
    LATIN = 0
    HAN = 1
    UNREADABLE = 2


def with_surroundings(features: Tensor) -> Tensor:
    """Each frame's features beside the mean of a few letters' worth around it."""
    return np.hstack([features, cv2.blur(features, (1, 11), borderType=cv2.BORDER_REFLECT)])


def softmax(scores: Tensor) -> Tensor:
    raised = np.exp(scores - scores.max(axis=1, keepdims=True))
    return np.asarray(raised / raised.sum(axis=1, keepdims=True))


def product(rows: Tensor, weights: Tensor) -> Tensor:
    """Without BLAS, whose idle threads would spin on the cores that the networks need."""
    return np.asarray(np.einsum("ij,jk->ik", rows, weights))


class ScriptProbe:
    """A small classifier on the recogniser's own features."""

    def __init__(self) -> None:
        with np.load(WEIGHTS) as stored:
            self._weights = dict(stored)

    def chances(self, features: Tensor) -> Tensor:
        """Frames x `Script`."""
        w = self._weights
        hidden = np.maximum(product(with_surroundings(features), w["hidden"]) + w["hidden_bias"], 0)
        return softmax(product(hidden, w["output"]) + w["output_bias"])


def without_unreadable(glyphs: Sequence[Glyph], chances: Tensor) -> tuple[list[Glyph], int]:
    """Puts one `OMISSION` for each stretch of words in a script that cannot be read, and counts their frames."""
    foreign = 1 - chances[:, Script.LATIN]
    words = [list(word) for space, word in groupby(glyphs, lambda glyph: glyph.character == " ") if not space]
    if not words:
        return [], int((foreign > 0.9).sum())
    kept: list[Glyph] = []
    unread, omitting = 0, False
    for word in words:
        first, last = word[0].frame, word[-1].frame
        lettered = any(glyph.character.isalpha() for glyph in word) or min(g.certainty for g in word) < 0.9
        han = [glyph.certainty for glyph in word if glyph.character >= "⺀"]
        # A short word says little, so the rest of the line has its say too.
        doubt = (foreign[first : last + 1].sum() + 5 * foreign.mean()) / (last + 1 - first + 5)
        read_as_han = han and np.mean(han) > 0.8 and chances[first : last + 1, Script.HAN].mean() > 0.5
        omit = lettered and not read_as_han and bool(doubt > 0.5 or han)
        if kept and not (omit and omitting):
            kept.append(Glyph(" ", first - 1, next(g.certainty for g in reversed(glyphs) if g.frame < first)))
        if not (omit and omitting):
            kept += [Glyph(character, first, 0) for character in OMISSION] if omit else word
        unread, omitting = unread + omit * int((foreign[first : last + 1] > 0.9).sum()), omit
    return kept, unread
