"""Rulers and colour charts: the imaging aids that lie on or beside a sheet and say nothing about the specimen."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np

from vasculum.reading import LabelKind
from vasculum_reader.sheet.geometry import Canvas, Rect, Strip

_CHART_WORDS = re.compile(
    r"colou?r\s*(checker|control|chart|card|separation|gauge)|gr[ae]y\s*scale|x-?rite|kodak|tiffen|munsell\s*colou?r"
    r"\s*(serv|lab)|golden\s*thread|datacolor|calibrite|qp\s*card|cyan.{0,30}magenta",
    re.IGNORECASE,
)
_RULER_WORDS = re.compile(r"\b(cm|mm|inch(es)?|centimet(er|re|ro)s?|scale|copyright)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Aid:
    kind: LabelKind
    bounds: Rect


def find_aids(canvas: Canvas) -> list[Aid]:
    """Rows of even patches: of many tones on a chart, black and white in turn on a ruler."""
    scale = min(1, 1200 / max(canvas.bounds))
    view = canvas.view(Strip.of(canvas.bounds), scale)
    even = (cv2.morphologyEx(view, cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8)) < 9).astype(np.uint8)
    stats = cv2.connectedComponentsWithStats(even, connectivity=4)[2][1:]
    short, long = np.sort(stats[:, 2:4], axis=1).T
    patches = stats[(short >= 4) & (long <= 110) & (long <= 5 * short) & (stats[:, 4] > 0.72 * short * long)][:1500]
    centres = patches[:, :2] + patches[:, 2:4] / 2
    tones = view[centres[:, 1].astype(int), centres[:, 0].astype(int)].astype(int)
    aids = []
    for members in _arrays(centres, patches[:, 2:4]):
        dark = tones[members] < 100
        if len(members) >= 5 and dark.sum() >= 2 and (np.ptp(tones[members]) > 70 or dark.all()):
            bounds = Rect.around(
                np.vstack([patches[members, :2], patches[members, :2] + patches[members, 2:4]]) / scale
            )
            shades = 1 + np.count_nonzero(np.diff(np.sort(tones[members]) // 24))
            aids.append(Aid("chart" if shades >= 5 else "ruler", bounds.grown(4 / scale, 4 / scale)))
    return aids


def _arrays(centres: np.ndarray, sizes: np.ndarray) -> list[list[int]]:
    """Sets of patches of one size that stand next to each other in rows and columns."""
    apart, larger = np.abs(centres[:, None] - centres), np.maximum(sizes[:, None], sizes)
    alike = (np.abs(sizes[:, None] - sizes) <= 1 + 0.25 * larger).all(axis=2)
    linked = alike & (apart < 0.35 * larger).any(axis=2) & (apart < 2.3 * larger + 6).all(axis=2)
    left, found = set(range(len(centres))), []
    while left:
        members = [left.pop()]
        for member in members:
            neighbours = left.intersection(np.flatnonzero(linked[member]).tolist())
            members += neighbours
            left -= neighbours
        found.append(members)
    return found


def on_dark_ground(canvas: Canvas, strip: Strip) -> bool:
    """Light lettering on a dark ground, which aids have and labels do not."""
    darkest, middle, lightest = np.quantile(canvas.cut(strip, 96, 16), (0.03, 0.5, 0.97))
    return bool(middle < 125 and lightest - middle > 1.5 * (middle - darkest))


def kind_by_wording(lines: Sequence[str]) -> LabelKind | None:
    text = " ".join(lines)
    words = re.findall(r"[^\W\d_]{3,}", _RULER_WORDS.sub("", text))
    if (
        _CHART_WORDS.search(text)
        and len(words) <= 25
        and not re.search(r"\b(1[89]|20)\d\d\b.*\b(leg|coll)", text, re.I)
    ):
        return "chart"
    numbers = [int(number) for number in re.findall(r"\b\d{1,3}\b", text)]
    counted = sum(abs(b - a) in (1, 10) for a, b in pairwise(numbers))
    counted += (
        3 * len(re.findall(r"01234|12345|23456|34567|45678|56789|678910", text)) * bool(_RULER_WORDS.search(text))
    )
    if counted >= 3 and len(words) <= counted + 3 and 2 * counted >= len(numbers):
        return "ruler"
    return "ruler" if _RULER_WORDS.search(text) and not words and not re.search(r"\d{3}", text) else None
