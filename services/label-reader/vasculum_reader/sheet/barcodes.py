"""Finds and decodes barcodes, also where they lie askew or their bars are little more than a pixel wide."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

import cv2
import numpy as np
from zxingcpp import Barcode, BarcodeFormat, BarcodeFormats, read_barcodes

from vasculum.images import Pixels
from vasculum.runners import Tensor
from vasculum_reader.sheet.geometry import Canvas, Rect, Strip, axes

_SQUARE = (BarcodeFormat.QRCode, BarcodeFormat.MicroQRCode, BarcodeFormat.DataMatrix, BarcodeFormat.AztecCode)
_LINEAR = (
    *(BarcodeFormat.Code39, BarcodeFormat.Code93, BarcodeFormat.Code128),
    *(BarcodeFormat.Codabar, BarcodeFormat.ITF, BarcodeFormat.EANUPC),
)
_CELL = 6
_MOST_CANDIDATES = 12


@dataclass(frozen=True)
class Code:
    text: str
    format: str
    strip: Strip


def find_codes(canvas: Canvas) -> list[Code]:
    codes = [code for strip in _striped_areas(canvas) if (code := _decode_bars(canvas, strip))]
    view, scale = canvas.overview(3000)
    codes += _scan(view, scale, _SQUARE)
    if not codes:  # the modules may be too small for that view
        view, scale = canvas.overview(10**6)[0], 2 if max(canvas.bounds) < 1500 else 1
        view = np.asarray(cv2.resize(view, None, fx=scale, fy=scale, interpolation=cv2.INTER_CUBIC), np.uint8)
        codes += _scan(view, scale, _SQUARE + _LINEAR if view.size > 9e6 or scale > 1 else _LINEAR)
    return list({(code.text, code.format): code for code in reversed(codes)}.values())[::-1]


def _scan(view: Pixels, scale: float, formats: tuple[BarcodeFormat, ...]) -> Iterator[Code]:
    for found in _read(view, formats):
        at = found.position
        corners = np.array([(p.x, p.y) for p in (at.top_left, at.top_right, at.bottom_right, at.bottom_left)])
        strip = Strip.of(Rect.around(corners / scale).grown(1, 1))
        yield Code(found.text, found.format.name, strip.facing(90) if strip.height > 1.5 * strip.length else strip)


def _read(view: Pixels, formats: tuple[BarcodeFormat, ...]) -> list[Barcode]:
    found = read_barcodes(view, BarcodeFormats(formats), try_downscale=view.size < 4e6, try_invert=False)
    return [code for code in found if len(code.text) >= 4 or code.format in _SQUARE]  # shorter ones are chance


def _striped_areas(canvas: Canvas) -> list[Strip]:
    """Places where strong edges lie close together and all run one way. Each strip reads across its bars."""
    view, scale = canvas.overview(1700)
    columns, rows = view.shape[1] // _CELL, view.shape[0] // _CELL
    if min(columns, rows) < 2:
        return []
    dx, dy = (d.astype(np.float32) for d in cv2.spatialGradient(view[: rows * _CELL, : columns * _CELL]))
    xx, yy, xy = (cv2.resize(p, (columns, rows), interpolation=cv2.INTER_AREA) for p in (dx * dx, dy * dy, dx * dy))
    a, b, c = (cv2.blur(moment, (2, 2)) for moment in (xx, yy, xy))
    striped = (np.hypot(a - b, 2 * c) > 0.75 * (a + b)) & (a + b > 50**2)
    solid = cv2.morphologyEx(striped.astype(np.uint8), cv2.MORPH_OPEN, np.ones((2, 2), np.uint8))
    count, labels, stats, _ = cv2.connectedComponentsWithStats(solid)
    found = []
    for label in sorted(range(1, count), key=lambda label: -stats[label, cv2.CC_STAT_AREA])[:200]:
        inside = labels == label
        angle = math.degrees(math.atan2(2 * xy[inside].sum(), (xx - yy)[inside].sum())) / 2
        extent = Rect.around((np.argwhere(inside)[:, ::-1] - 0.5) * _CELL / scale @ axes(angle).T)
        extent = extent.grown(_CELL / scale / 2, _CELL / scale / 2)
        if extent.width >= max(1.2 * extent.height, 5 * _CELL / scale):
            x, y = (np.array(extent.centre) @ axes(angle)).tolist()
            found.append(Strip(x, y, extent.width, extent.height, angle))
    return found[:_MOST_CANDIDATES]


def _decode_bars(canvas: Canvas, bars: Strip) -> Code | None:
    """Averaging along the bars removes noise and resolves them finer than a pixel.

    Most linear codes carry no check digit, so a text counts only when it is read twice and no other text is.
    """
    area = bars.grown(0.5 * bars.length + bars.height, -0.15 * bars.height)
    width, height = int(np.clip(3 * area.length, 900, 3000)), 24
    cut: Tensor = canvas.cut(area, width, height).astype(np.float32)
    lean = _lean(cut)
    cut = cv2.warpAffine(
        cut, np.array([[1, lean, -lean * height / 2], [0, 1, 0]]), (width, height), borderMode=cv2.BORDER_REPLICATE
    )
    if _count_bars(cut.mean(axis=0)) < 12:  # a stem or a blade of grass
        return None
    votes: Counter[tuple[str, str]] = Counter()
    for profile in (cut.mean(axis=0), cut[: height // 2].mean(axis=0), cut[height // 2 :].mean(axis=0)):
        for radius, amount in ((1, 0), (1, 2), (1, 5), (2, 2)):
            for found in _read(_sharpened(profile, radius * width / area.length, amount), _LINEAR):
                votes[found.text, found.format.name] += 1
                ends = (found.position.top_left.x, found.position.top_right.x)
        if votes.total() >= 2:
            break
    if len(votes) != 1 or votes.total() < 2:
        return None
    unit = area.length / width
    strip = Strip(area.x, area.y, abs(ends[1] - ends[0]) * unit, bars.height, bars.angle)
    return Code(*next(iter(votes)), _full_height(canvas, strip.moved((sum(ends) - width) / 2 * unit, 0)))


def _full_height(canvas: Canvas, bars: Strip) -> Strip:
    """Grows the strip for as long as the pattern of bars goes on."""
    cut = canvas.cut(bars.grown(0, bars.height), 160, 60).astype(np.float32)
    cut -= cut.mean(axis=1, keepdims=True)
    pattern = cut[26:34].mean(axis=0)
    other = np.flatnonzero((cut * pattern).sum(axis=1) < 0.4 * (pattern * pattern).sum())
    top, bottom = other[other < 26].max(initial=-1) + 1, other[other >= 34].min(initial=60)
    return replace(bars, height=(bottom - top) * bars.height / 20).moved(0, (top + bottom - 60) * bars.height / 40)


def _count_bars(profile: Tensor) -> int:
    relief = profile - cv2.blur(profile[None], (len(profile) // 40, 1))[0]
    marked = relief[np.abs(relief) > 0.08 * np.ptp(profile)]
    return int(np.count_nonzero(np.diff(marked > 0))) // 2


def _lean(cut: Tensor) -> float:
    """The shear that makes the bars vertical."""
    upper, lower = (np.diff(half.mean(axis=0)) for half in np.split(cut, 2))
    shift = max(range(-12, 13), key=lambda shift: float(upper @ np.roll(lower, shift)))
    return shift / (len(cut) / 2)


def _sharpened(profile: Tensor, radius: float, amount: float) -> Pixels:
    row = profile[None]
    row = row + amount * (row - cv2.GaussianBlur(row, (0, 0), radius, sigmaY=0.01))
    return np.repeat(row.clip(0, np.quantile(profile, 0.9)).astype(np.uint8), 4, axis=0)
