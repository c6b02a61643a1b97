"""Finds runs of text: a look at the whole image, then a closer one wherever the text is small."""

import math
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor

import cv2
import numpy as np

from vasculum.images import Pixels
from vasculum.runners import Runner, Tensor
from vasculum_reader.sheet.geometry import Canvas, Rect, Strip

_GLANCE_PIXELS = 300_000  # enough for a single label
_SURVEY_PIXELS = 700_000  # enough to notice every label on a sheet
_CLOSE_PIXELS = 2_600_000  # of the whole sheet, were all of it looked at closely
_LEGIBLE = 17  # strips this many pixels high are found whole and apart
_INK_DEPTH, _MOST_GAIN = 110, 4  # faint writing is darkened towards this many grey levels below its paper
_SHAPE_STEP = 64  # each new input shape costs the runtime several passes' time


class Detector:
    def __init__(self, runner: Runner, pool: Executor) -> None:
        self._runner, self._pool = runner, pool

    def find(self, canvas: Canvas) -> list[Strip]:
        whole = canvas.bounds
        if not 1.2 < whole.height / whole.width < 1.8:  # not the shape of a sheet
            scale = _scale_for(whole, _GLANCE_PIXELS)
            strips = self._look(canvas, Strip.of(whole), scale)
            if _small_text(strips) * scale >= _LEGIBLE:
                return strips
        hints = self._look(canvas, Strip.of(whole), _scale_for(whole, _SURVEY_PIXELS), threshold=0.15, least_score=0.2)
        scale = min(_scale_for(whole, _CLOSE_PIXELS), 1.6 * _LEGIBLE / _small_text(hints))
        areas = _areas(hints, margin=24 / scale, within=whole)
        found = self._pool.map(lambda area: self._look(canvas, Strip.of(area), scale), areas)
        return [strip for strips in found for strip in strips]

    def captions(self, canvas: Canvas, bars: Strip) -> list[Strip]:
        """The print just above and below a barcode, which is often the smallest on the sheet."""
        reach = 0.2 * bars.length
        area = bars.grown(2 * reach, 1.5 * reach)
        beside, whole = bars.grown(0, 0.6 * reach), bars.grown(1.7 * reach, 1.3 * reach)
        return [
            strip
            for strip in self._look(canvas, area, 384 / area.length)
            if beside.holds(strip.x, strip.y) and strip.share_in(whole) > 0.99 and strip.share_in(bars) < 0.7
        ]

    def _look(
        self, canvas: Canvas, area: Strip, scale: float, threshold: float = 0.2, least_score: float = 0.3
    ) -> list[Strip]:
        view = _darkened(canvas.view(area, scale))
        padding = [(0, -side % _SHAPE_STEP) for side in view.shape]
        padded = np.pad(view, padding, constant_values=np.median(view[::4, ::4]))
        text = self._runner.run(padded[None, None])[0][0, 0, : view.shape[0], : view.shape[1]]
        return [area.placed(strip, scale) for strip in _strips(text, threshold, least_score)]


def _darkened(view: Pixels) -> Pixels:
    """Strengthens pencil and faded stamps, which the network would pass over."""
    paper = cv2.morphologyEx(view, cv2.MORPH_CLOSE, np.ones((9, 9), np.uint8))
    ink = cv2.subtract(paper, view)
    gain = np.clip(
        _INK_DEPTH / (cv2.blur(cv2.dilate(ink, np.ones((15, 15), np.uint8)), (9, 9)) + np.float32(1)), 1, _MOST_GAIN
    )
    return np.asarray(cv2.subtract(paper, cv2.multiply(ink, gain, dtype=cv2.CV_8U)), np.uint8)


def _small_text(strips: Sequence[Strip]) -> float:
    return float(np.quantile([strip.height for strip in strips], 0.25)) if len(strips) >= 3 else 1


def _scale_for(area: Rect, pixels: int) -> float:
    return min(math.sqrt(pixels / area.area), 4096 / max(area.width, area.height), 3)


def _strips(text: Tensor, threshold: float, least_score: float) -> Iterator[Strip]:
    """The network marks a shrunken core of each run, which is grown back by its area over its perimeter."""
    cores = cv2.dilate((text > threshold).astype(np.uint8), np.ones((2, 2), np.uint8))
    for outline in cv2.findContours(cores, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        (x, y), (length, height), angle = cv2.minAreaRect(outline)
        left, top, wide, high = cv2.boundingRect(outline)
        inside = cv2.fillPoly(np.zeros((high, wide), np.uint8), [outline], 1, offset=(-left, -top))
        if min(length, height) < 2 or text[top : top + high, left : left + wide][inside > 0].mean() < least_score:
            continue
        growth = 1.6 * length * height / (length + height)
        strip = Strip(x, y, length + growth, height + growth, angle).facing(0)
        yield strip.facing(90) if strip.height > 1.5 * strip.length else strip


def _areas(strips: Sequence[Strip], margin: float, within: Rect) -> list[Rect]:
    """Rectangles that cover the strips with a margin, and do not overlap."""
    areas: list[Rect] = []
    for strip in strips:
        area = strip.bounds.grown(margin, margin).common(within)
        while touching := [other for other in areas if other.common(area).area]:
            areas = [other for other in areas if other not in touching]
            area = Rect.union([area, *touching])
        areas.append(area)
    return areas
