"""Where one piece of paper ends and the next begins."""

from collections.abc import Sequence

import cv2
import numpy as np

from vasculum.images import Pixels
from vasculum.runners import Tensor
from vasculum_reader.sheet.geometry import Canvas, Points, Rect, Strip

_LOG = np.log(np.arange(256, dtype=np.float32) + 30)
_TEXT_HEIGHT = 14  # in the pixels that edges are sought in
_SHORTEST_EDGE = 35
_STEP = 0.012  # change in log brightness from one paper to another
_SHADOW = 0.005  # the same across the hairline shadow of white paper on white
_INK = 0.06  # a line darker than this was printed or drawn


class PaperEdges:
    """Straight steps in the paper's tone, and faint straight shadows. A form's printed rules are neither."""

    def __init__(self, canvas: Canvas, strips: Sequence[Strip], close_up: bool) -> None:
        """In a `close_up` of one label, only a marked step counts: creases and uneven light make lesser ones."""
        height = float(np.median([strip.height for strip in strips]))
        self._scale = min(_TEXT_HEIGHT / height, 1600 / max(canvas.bounds))
        area = Rect.union(strip.bounds for strip in strips).grown(9 * height, 9 * height).common(canvas.bounds)
        self._origin = np.array(area[:2])
        view = canvas.view(Strip.of(area), self._scale)
        fine = self._scale < 0.7  # in a smaller image, compression and sharpening leave marks as strong as a shadow
        text = np.zeros_like(view)
        for strip in strips:
            cv2.fillConvexPoly(
                text, self._pixels(strip.grown(0, -0.1 * strip.height * (fine and not close_up)).corners), 1
            )
        inkless = cv2.morphologyEx(view, cv2.MORPH_CLOSE, _kernel(13, 13))
        paper = cv2.morphologyEx(
            inkless, cv2.MORPH_OPEN, _kernel(7, 7) if fine else _kernel(15, 15)
        )  # sharpening leaves a halo around ink
        cues = [(cv2.LUT(paper, _LOG), 2, _STEP * (5 if close_up else 1 if fine else 2.5), text)]
        if fine and not close_up:
            tone = cv2.LUT(view, _LOG)
            ink = cv2.dilate((cv2.LUT(inkless, _LOG) - tone > _INK).view(np.uint8), _kernel(7, 7))
            cues.append((tone, 1, _SHADOW, np.maximum(ink, text)))
        self._level, self._upright = (np.bitwise_or.reduce([_straight(*cue, up) for cue in cues]) for up in (0, 1))
        self._any = cv2.dilate(self._level | self._upright, _kernel(2, 2))
        _, self._pieces, stats, _ = cv2.connectedComponentsWithStats(1 - cv2.dilate(self._any, _kernel(9, 9)))
        small = np.flatnonzero(stats[:, 2] * stats[:, 3] < 0.25 * canvas.bounds.area * self._scale**2)
        rim = np.concatenate([self._pieces[[0, -1]].ravel(), self._pieces[:, [0, -1]].ravel()])
        self._closed = set(np.setdiff1d(small, [0, *rim]))

    def part(self, starts: Points, ends: Points) -> bool:
        """Whether an edge crosses most of the straight paths from `starts` to `ends`."""
        first, last = self._pixels(starts), self._pixels(ends)
        steps = np.linspace(0, 1, np.abs(last - first).max() + 2)[:, None, None]
        x, y = np.rint(first + steps * (last - first)).astype(int).clip(0, np.array(self._any.shape[::-1]) - 1).T
        return bool(self._any[y, x].any(axis=1).mean() > 0.5)

    def enclose(self, a: Rect, b: Rect) -> bool:
        """Whether both lie within one closed outline that is too small to be the sheet's."""
        x, y = self._pixels(np.array([a.centre, b.centre])).clip(0, np.array(self._any.shape[::-1]) - 1).T
        one, other = self._pieces[y, x]
        return bool(one == other and one in self._closed)

    def flank(self, gap: Rect, upright: bool, reach: float) -> bool:
        """Whether edges run the length of `gap` on both sides, as those of a label with a blank in its middle do."""
        (left, top), (right, bottom) = self._pixels(np.reshape(gap, (2, 2))).clip(0)
        edges, far = self._upright, round(reach * self._scale)
        if not upright:
            edges, left, top, right, bottom = self._level.T, top, left, bottom, right
        sides = edges[top : bottom + 1, max(0, left - far) : left + 1], edges[top : bottom + 1, right : right + far]
        return all(side.size and side.any(axis=1).mean() > 0.8 for side in sides)

    def _pixels(self, points: Points) -> Tensor:
        return np.asarray(np.rint((points - self._origin) * self._scale), np.int32)


def _kernel(height: int, width: int) -> Pixels:
    return np.ones((height, width), np.uint8)


def _straight(tone: Tensor, span: int, least: float, hidden: Tensor, upright: int) -> Tensor:
    """Lines along which the tone `span` pixels to one side is always higher than that to the other."""
    difference = np.array([[-1], *[[0]] * (2 * span - 1), [1]], np.float32)
    mean, line, thicker = np.full((1, 9), 1 / 9, np.float32), _kernel(1, _SHORTEST_EDGE), _kernel(2, 1)
    if upright:
        mean, difference, line, thicker = difference, mean, line.T, thicker.T
    change, shown = cv2.sepFilter2D(tone, -1, mean, difference), hidden == 0
    sides = (cv2.dilate((side & shown).view(np.uint8), thicker) for side in (change > least, change < -least))
    return np.asarray(np.bitwise_or(*(cv2.morphologyEx(side, cv2.MORPH_OPEN, line) for side in sides)))
