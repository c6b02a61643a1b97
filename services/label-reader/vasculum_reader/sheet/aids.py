"""Rulers and colour charts: the imaging aids that lie on or beside a sheet and say nothing about the specimen."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np

from vasculum.reading import LabelKind
from vasculum.runners import Tensor
from vasculum_reader.sheet.geometry import Canvas, Rect, Strip

_CHART_WORDS = re.compile(
    r"colou?r\s*(checker|control|separation|gauge)|gr[ae]y\s*scale|\bx-?rite|kodak|tiffen"
    r"|munsell\s*colou?r\s*(serv|lab)|golden\s*thread|datacolor|calibrite|qp\s*card|cyan.{0,30}magenta",
    re.IGNORECASE,
)
_UNITS = re.compile(r"\b(cm|mm|inch(es)?|cent[ií]m[eè]t(er|re|ro)s?|scale)\b", re.IGNORECASE)
_YEAR = re.compile(r"\b(1[789]|20)\d\d\b")


@dataclass(frozen=True)
class Aid:
    kind: LabelKind
    bounds: Rect

    @property
    def card(self) -> Rect:
        """As far as the card that bears it may reach."""
        short, long = sorted((self.bounds.width, self.bounds.height))
        across, along = min(short, 0.3 * long) + 0.1 * long, long - short
        return self.bounds.grown(*((along, across) if self.bounds.width == long else (across, along)))


def find_aids(canvas: Canvas) -> list[Aid]:
    """Rows of even patches: of many tones on a chart, black and white in turn on a ruler."""
    view, scale = canvas.overview(1500)
    patches = np.array(list(_patches(view))[:1000]).reshape(-1, 4)
    tones = view[patches[:, 1].astype(int), patches[:, 0].astype(int)].astype(int)
    aids = []
    for members in _arrays(patches[:, :2], patches[:, 2:]):
        if len(members) >= 5 and (tones[members] < 100).sum() >= 2:
            margin = (patches[members, 2].mean() / 2 + 3) / scale
            shades = len(set(tones[members] // 24))
            bounds = Rect.around(patches[members, :2] / scale).grown(margin, margin)
            aids.append(Aid("chart" if shades >= 5 else "ruler", bounds))
    return aids


def _patches(view: Tensor) -> Iterator[tuple[float, ...]]:
    """The centre, the short side and the long side of each small rectangle of one tone."""
    flat = cv2.morphologyEx(view, cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8)) < 12
    even = cv2.morphologyEx(flat.view(np.uint8), cv2.MORPH_OPEN, np.ones((4, 4), np.uint8))
    outlines, nesting = cv2.findContours(even, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    for index, outline in enumerate(outlines):
        centre, sides, _ = cv2.minAreaRect(outline)
        short, long = sorted(sides)
        hole = nesting[0, index, 3] >= 0
        if not hole and short >= 4 and long <= min(5 * short, 130) and cv2.contourArea(outline) > 0.85 * short * long:
            yield *centre, short, long


def _arrays(centres: Tensor, sides: Tensor) -> Iterator[list[int]]:
    """Sets of patches of one size that stand next to each other."""
    larger = np.maximum(sides[:, None], sides)
    alike = (np.abs(sides[:, None] - sides) <= 1 + 0.2 * larger).all(axis=2)
    linked = alike & (np.linalg.norm(centres[:, None] - centres, axis=2) < 2.3 * larger[..., 1] + 6)
    left = set(range(len(centres)))
    while left:
        members = [left.pop()]
        for member in members:
            neighbours = left.intersection(np.flatnonzero(linked[member]).tolist())
            members += neighbours
            left -= neighbours
        yield members


def aid_bearing(canvas: Canvas, strips: Sequence[Strip], text: str, aids: Sequence[Aid]) -> Aid | None:
    """The aid that this text is printed on, whether among `aids` or known only by the text's look or wording."""
    bounds, words = Rect.union(strip.bounds for strip in strips), re.findall(r"[^\W\d_]{3,}", _UNITS.sub("", text))
    if len(words) > 25 or (len(words) > 5 and _YEAR.search(text) and not _CHART_WORDS.search(text)):
        return None  # a label, wherever it lies
    darkest, ground, lightest = np.median([np.quantile(canvas.cut(s, 64, 12), (0.03, 0.5, 0.97)) for s in strips], 0)
    dim = ground < 0.65 * np.quantile(canvas.overview(0)[0][::4, ::4], 0.75)
    kind: LabelKind | None = "chart" if _CHART_WORDS.search(text) else "ruler" if _counts(text, len(words)) else None
    for aid in sorted(aids, key=lambda aid: -aid.bounds.common(bounds).area - 0.01 * aid.card.common(bounds).area):
        if aid.bounds.holds(*bounds.centre) or ((dim or kind) and aid.card.holds(*bounds.centre)):
            return aid
    if dim and lightest - ground > 1.5 * (ground - darkest):  # white on black
        kind = kind or "ruler"
    return Aid(kind, bounds) if kind else None


def _counts(text: str, words: int) -> bool:
    """Whether the text is little but a count, as along a ruler, or a unit alone."""
    numbers = [int(number) for number in re.findall(r"(?<!\S)\d{1,3}(?!\S)", text)]
    steps = sum(abs(b - a) in (1, 10) for a, b in pairwise(numbers))
    if _UNITS.search(text):
        steps += 3 * (not words and not re.search(r"\d{3}", text)) + 4 * len(re.findall("12345|45678|78910", text))
    return steps >= 3 and words <= steps + 3 and 2 * steps >= len(numbers)


def merged(aids: Sequence[Aid]) -> dict[Aid, Aid]:
    """For each piece that was found, the whole ruler or chart."""
    wholes: list[list[Aid]] = []
    for aid in aids:
        near = [w for w in wholes if any(o.kind == aid.kind and o.card.common(aid.card).area for o in w)]
        wholes = [whole for whole in wholes if whole not in near] + [[aid, *(o for whole in near for o in whole)]]
    return {aid: Aid(aid.kind, Rect.union(o.bounds for o in whole)) for whole in wholes for aid in whole}
