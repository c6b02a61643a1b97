"""Where one piece of paper ends and the next begins."""

from collections.abc import Sequence

import cv2
import numpy as np

from vasculum.images import Pixels
from vasculum.runners import Tensor
from vasculum_reader.sheet.geometry import Canvas, Points, Rect, Strip

_TEXT_HEIGHT = 14  # in the pixels that edges are sought in
_SHORTEST_EDGE = 35
_STEP = 0.012  # change in log brightness from one paper to another
_SHADOW = 0.005  # the same across the hairline shadow of white paper on white
_INK = 0.06  # a line darker than this was printed or drawn


class PaperEdges:
    """Straight steps in the paper's tone, and faint straight shadows. A form's printed rules are neither."""

    def __init__(self, canvas: Canvas, strips: Sequence[Strip]) -> None:
        height = float(np.median([strip.height for strip in strips]))
        self._scale = min(_TEXT_HEIGHT / height, 1600 / max(canvas.bounds))
        area = Rect.union(strip.bounds for strip in strips).grown(6 * height, 6 * height).common(canvas.bounds)
        self._origin = np.array(area[:2])
        view = canvas.view(Strip.of(area), self._scale)
        tone, paper = (_log(image) for image in (view, cv2.morphologyEx(view, cv2.MORPH_CLOSE, _kernel(7, 7))))
        text = np.zeros_like(view)
        for strip in strips:
            cv2.fillConvexPoly(text, self._pixels(strip.corners), 1)
        ink = cv2.dilate((paper - tone > _INK).astype(np.uint8), _kernel(7, 7)) | text
        self._level = _level_edges(tone, paper, text, ink)
        self._upright = _level_edges(*(cv2.transpose(image) for image in (tone, paper, text, ink))).T
        self._any = cv2.dilate(self._level | self._upright, _kernel(2, 2))

    def part(self, starts: Points, ends: Points) -> bool:
        """Whether an edge crosses most of the straight paths from `starts` to `ends`."""
        first, last = self._pixels(starts), self._pixels(ends)
        steps = np.linspace(0, 1, np.abs(last - first).max() + 2)[:, None, None]
        x, y = np.rint(first + steps * (last - first)).astype(int).clip(0, np.array(self._any.shape[::-1]) - 1).T
        return bool(self._any[y, x].any(axis=1).mean() > 0.5)

    def flank(self, gap: Rect, upright: bool, reach: float) -> bool:
        """Whether edges run the length of `gap` on both sides, as those of a label with a blank in its middle do."""
        (left, top), (right, bottom) = self._pixels(np.reshape(gap, (2, 2))).clip(0)
        edges, far = self._upright, round(reach * self._scale)
        if not upright:
            edges, left, top, right, bottom = self._level.T, top, left, bottom, right
        sides = edges[top : bottom + 1, max(0, left - far) : left + 1], edges[top : bottom + 1, right : right + far]
        return all(side.size and side.any(axis=1).mean() > 0.8 for side in sides)

    def _pixels(self, points: Points) -> Tensor:
        return np.rint((points - self._origin) * self._scale).astype(np.int32)


def _log(view: Tensor) -> Tensor:
    return cv2.LUT(view, np.log(np.arange(256, dtype=np.float32) + 30))


def _kernel(height: int, width: int) -> Pixels:
    return np.ones((height, width), np.uint8)


def _level_edges(tone: Tensor, paper: Tensor, text: Tensor, ink: Tensor) -> Tensor:
    steps = _straight(paper, 3, _STEP, text)
    return np.asarray(steps | _straight(tone, 1, _SHADOW, ink))


def _straight(tone: Tensor, span: int, least: float, hidden: Tensor) -> Tensor:
    """Level lines along which the tone `span` pixels below is always higher, or always lower, than that above."""
    kernel = np.zeros((2 * span + 1, 1), np.float32)
    kernel[0], kernel[-1] = -1, 1
    change = cv2.filter2D(cv2.blur(tone, (9, 1)), -1, kernel)
    change[hidden > 0] = 0
    rising, falling = (cv2.dilate(side.view(np.uint8), _kernel(2, 1)) for side in (change > least, change < -least))
    line = _kernel(1, _SHORTEST_EDGE)
    return cv2.morphologyEx(rising, cv2.MORPH_OPEN, line) | cv2.morphologyEx(falling, cv2.MORPH_OPEN, line)
