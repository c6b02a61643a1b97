"""Turned rectangles on a sheet, and the sheet's pixels at whatever scale they are wanted."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from vasculum.images import Pixels
from vasculum.reading import Box

Points: TypeAlias = NDArray[np.float64]


class Rect(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def around(cls, points: Points) -> "Rect":
        return cls(*points.min(axis=0).tolist(), *points.max(axis=0).tolist())

    @classmethod
    def union(cls, rects: Iterable["Rect"]) -> "Rect":
        lefts, tops, rights, bottoms = zip(*rects, strict=True)
        return cls(min(lefts), min(tops), max(rights), max(bottoms))

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def area(self) -> float:
        return max(self.width, 0) * max(self.height, 0)

    @property
    def centre(self) -> tuple[float, float]:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    def grown(self, x: float, y: float) -> "Rect":
        return Rect(self.left - x, self.top - y, self.right + x, self.bottom + y)

    def common(self, other: "Rect") -> "Rect":
        """The overlap. Where there is none, a negative width or height is the gap."""
        return Rect(max(self[0], other[0]), max(self[1], other[1]), min(self[2], other[2]), min(self[3], other[3]))

    def holds(self, x: float, y: float) -> bool:
        return self.left <= x <= self.right and self.top <= y <= self.bottom


@dataclass(frozen=True)
class Strip:
    """A rectangle around one run of text. It reads along `angle`, in degrees clockwise from left-to-right."""

    x: float
    y: float
    length: float
    height: float
    angle: float

    @classmethod
    def of(cls, rect: Rect) -> "Strip":
        return cls(*rect.centre, rect.width, rect.height, 0)

    @cached_property
    def corners(self) -> Points:
        half = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * (self.length / 2, self.height / 2)
        return np.asarray(half @ axes(self.angle) + (self.x, self.y))

    @cached_property
    def bounds(self) -> Rect:
        return Rect.around(self.corners)

    @property
    def rotation(self) -> int:
        """The nearest quarter turn."""
        return round(self.angle / 90) % 4 * 90

    def facing(self, rotation: int) -> "Strip":
        """The same rectangle, read in the direction nearest to `rotation`."""
        turn = (rotation - self.rotation) % 360
        length, height = (self.height, self.length) if turn % 180 else (self.length, self.height)
        return replace(self, length=length, height=height, angle=self.angle + turn)

    def grown(self, along: float, across: float) -> "Strip":
        return replace(self, length=self.length + 2 * along, height=self.height + 2 * across)

    def moved(self, along: float, across: float) -> "Strip":
        x, y = np.array([along, across]) @ axes(self.angle) + (self.x, self.y)
        return replace(self, x=float(x), y=float(y))

    def holds(self, x: float, y: float) -> bool:
        return self.seen_along(self.angle).holds(*axes(self.angle) @ (x, y))

    def share_in(self, other: "Strip") -> float:
        if not self.bounds.common(other.bounds).area:
            return 0
        this, that = (np.asarray(strip.corners, np.float32) for strip in (self, other))
        return cv2.intersectConvexConvex(this, that)[0] / (self.length * self.height)

    def placed(self, part: "Strip", scale: float) -> "Strip":
        """Where `part`, found in a view of this strip at `scale`, lies on the sheet."""
        centre = self.moved(part.x / scale - self.length / 2, part.y / scale - self.height / 2)
        return Strip(centre.x, centre.y, part.length / scale, part.height / scale, part.angle + self.angle)

    def seen_along(self, angle: float) -> Rect:
        """Where the strip lies once the sheet is turned so that `angle` runs left to right."""
        x, y = axes(angle) @ (self.x, self.y)
        return Rect(x, y, x, y).grown(self.length / 2, self.height / 2)


def axes(angle: float) -> Points:
    """Unit vectors along and across the direction `angle`."""
    cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    return np.array([(cos, sin), (-sin, cos)])


class Canvas:
    """A grey image with its halvings, so that a cut at any scale is quick and free of aliasing."""

    def __init__(self, grey: Pixels) -> None:
        self.bounds = Rect(0, 0, grey.shape[1], grey.shape[0])
        self._levels = [grey]
        while min(grey.shape) >= 2 and max(grey.shape) > 512:
            even = grey[: grey.shape[0] // 2 * 2, : grey.shape[1] // 2 * 2]
            grey = np.asarray(cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA), np.uint8)
            self._levels.append(grey)

    def cut(self, strip: Strip, width: int, height: int) -> Pixels:
        """The strip, upright, as `height` x `width` pixels."""
        steps = np.array([strip.length / width, strip.height / height])
        level = int(np.clip(math.log2(steps.min()) + 0.25, 0, len(self._levels) - 1))
        basis = axes(strip.angle).T * steps / 2**level
        origin = strip.corners[0] / 2**level + basis.sum(axis=1) / 2 - 0.5
        flags = cv2.WARP_INVERSE_MAP | (cv2.INTER_CUBIC if steps.min() < 0.8 else cv2.INTER_LINEAR)
        matrix = np.column_stack([basis, origin])
        cut = cv2.warpAffine(self._levels[level], matrix, (width, height), flags=flags, borderMode=cv2.BORDER_REPLICATE)
        return np.asarray(cut, np.uint8)

    def view(self, strip: Strip, scale: float) -> Pixels:
        return self.cut(strip, max(1, round(strip.length * scale)), max(1, round(strip.height * scale)))

    def overview(self, longest: int) -> tuple[Pixels, float]:
        """The largest halving whose sides are at most `longest`, and its scale."""
        level = next((n for n, grey in enumerate(self._levels) if max(grey.shape) <= longest), len(self._levels) - 1)
        return self._levels[level], 0.5**level

    def box(self, rect: Rect) -> Box:
        left, top, right, bottom = np.clip(np.divide(rect, self.bounds[2:] * 2), 0, 1).round(4).tolist()
        return left, top, right, bottom
