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
from vasculum_reader.page import OMISSION
from vasculum_reader.sheet.decoding import Glyph

WEIGHTS = Path(__file__).with_name("model") / "scripts.npz"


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


def is_han(glyph: Glyph) -> bool:
    return glyph.character >= "⺀"


def shows_unreadable(lines: Sequence[Tensor]) -> bool:
    """Judged over a whole sheet, because a blurred scrap of Latin handwriting can look like anything."""
    foreign = np.concatenate([[0], *lines])
    sure = np.count_nonzero(foreign > 0.999)
    return bool(sure >= 12 and sure >= 0.25 * np.count_nonzero(foreign > 0.9))


def without_unreadable(glyphs: Sequence[Glyph], foreign: Tensor) -> list[Glyph]:
    """Puts one `OMISSION` for each stretch in an unreadable script, whether it gave wrong letters or none."""
    words = [list(word) for space, word in groupby(glyphs, lambda glyph: glyph.character == " ") if not space]
    unread = cv2.blur(foreign[None], (7, 1))[0] > 0.8
    kept = []
    for word in words:
        first, last = word[0].frame, word[-1].frame
        # A short word says little, so the rest of the line has its say too.
        doubt = (foreign[first : last + 1].sum() + 5 * foreign.mean()) / (last + 1 - first + 5)
        number = all(not glyph.character.isalpha() and glyph.certainty > 0.9 for glyph in word)
        if doubt < 0.5 or (number and len(word) > 1):
            kept.append(word)
            unread[max(0, first - 3) : last + 4] = False
        else:
            unread[first] = True
    pieces = sorted([*kept, *([Glyph("", int(at), 0)] for at in np.flatnonzero(unread))], key=lambda w: w[0].frame)
    spelled: list[Glyph] = []
    for legible, stretch in groupby(pieces, key=lambda word: bool(word[0].character)):
        each = list(stretch)
        for word in each if legible else [[Glyph(mark, each[0][0].frame, 0) for mark in OMISSION]]:
            spelled += [Glyph(" ", max(word[0].frame - 1, spelled[-1].frame if spelled else 0), 1), *word]
    return spelled[1:]
