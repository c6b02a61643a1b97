"""Cuts a strip into its words, each with a strip that fits it closely."""

import numpy as np

from vasculum_reader.sheet.geometry import Canvas, Strip

_HEIGHT = 48
_INK = 0.5  # of the way from the paper's tone to the darkest; a form's dotted line is mostly fainter
_GAP = 0.42 * _HEIGHT
_ROOM = 2.2  # a strip's height for each of the writing's


def fitted_words(canvas: Canvas, strip: Strip) -> list[Strip]:
    """Small writing beside a form's heading fills little of their common strip. Empty if nothing is to be gained."""
    scale = _HEIGHT / strip.height
    view = canvas.view(strip, scale)
    darkest, paper = np.quantile(view, (0.01, 0.8))
    ink = view < paper - _INK * (paper - darkest)
    inked = np.flatnonzero(ink[8:-8].sum(axis=0) >= 5)
    words = []
    for columns in np.split(inked, np.flatnonzero(np.diff(inked) > _GAP) + 1):
        if len(columns) >= 6:
            left, right = columns[0], columns[-1] + 1
            top, bottom = np.quantile(np.nonzero(ink[:, left:right])[0], (0.04, 0.96))
            height = float(np.clip(_ROOM * (bottom - top), 0.5 * _HEIGHT, _HEIGHT))
            word = Strip((left + right) / 2, (top + bottom + 1) / 2, right - left + 0.6 * height, height, 0)
            words.append(strip.placed(word, scale))
    return words if any(word.height < 0.9 * strip.height for word in words) else []
