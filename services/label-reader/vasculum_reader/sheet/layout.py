"""Groups strips into labels, and a label's strips into rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vasculum_reader.sheet.geometry import Canvas, Rect, Strip
from vasculum_reader.sheet.paper import PaperEdges

# Gaps, in heights of the sheet's usual strip.
_ROUNDS = (0, 0.6, 1.2, 2, 3, 5, 8, 14)
_NEAR_ALONG, _NEAR_ACROSS = 2.0, 3.0  # wider gaps are bridged only within one piece of paper
_LABEL_HEIGHTS, _LABEL_COVER = 45, 0.08  # an image this small and this full of text shows one label, not a sheet


@dataclass(frozen=True, eq=False)
class _Block:
    strips: list[Strip]
    bounds: Rect
    sideways: bool | None
    """None for a word so short that its shape does not tell."""


def group(canvas: Canvas, strips: Sequence[Strip]) -> list[list[Strip]]:
    """Joins the nearest blocks first, and never across the edge of a piece of paper."""
    if not strips:
        return []
    unit = float(np.median([strip.height for strip in strips]))
    cover = sum(strip.length * strip.height for strip in strips) / canvas.bounds.area
    one_label = max(canvas.bounds) < _LABEL_HEIGHTS * unit and cover > _LABEL_COVER
    edges = PaperEdges(canvas, strips, one_label)
    blocks = [_Block([s], s.bounds, s.rotation == 90 if s.length > 2.2 * s.height else None) for s in strips]
    for reach in _ROUNDS:
        waiting, blocks = blocks, []
        while waiting:
            block = waiting.pop()
            near = (
                other for other in blocks if block.bounds.grown(reach * unit, reach * unit).common(other.bounds).area
            )
            if partner := next((other for other in near if _belong(block, other, edges, unit, one_label)), None):
                blocks.remove(partner)
                sideways = partner.sideways if block.sideways is None else block.sideways
                waiting.append(
                    _Block(block.strips + partner.strips, Rect.union([block.bounds, partner.bounds]), sideways)
                )
            else:
                blocks.append(block)
    return [block.strips for block in blocks]


def _belong(a: _Block, b: _Block, edges: PaperEdges, unit: float, one_label: bool) -> bool:
    if {a.sideways, b.sideways} == {True, False}:
        return False
    common = a.bounds.common(b.bounds)
    if common.area > 0.6 * min(a.bounds.area, b.bounds.area):
        return True
    along, across = (-common.height, -common.width) if a.sideways or b.sideways else (-common.width, -common.height)
    near = along < _NEAR_ALONG * unit and across < (_NEAR_ACROSS if along < 0 else 0.5) * unit
    if not (a.sideways or b.sideways) and min(len(a.strips), len(b.strips)) >= 3:  # one margin above and below a blank
        near |= abs(a.bounds.left - b.bounds.left) < 0.3 * unit and along < 0 and across < 5 * unit
    if not (near or one_label or _on_one_paper(a.bounds, b.bounds, edges, unit)):
        return False
    return not _parted(a.strips, b.strips, edges)


def _on_one_paper(a: Rect, b: Rect, edges: PaperEdges, unit: float) -> bool:
    both, common = Rect.union([a, b]), a.common(b)
    if (enclosed := edges.enclose(a, b)) or max(common.width, common.height) < 0:
        return enclosed
    if common.height < 0:
        return edges.flank(Rect(both.left, common.bottom, both.right, common.top), True, 9 * unit)
    return edges.flank(Rect(common.right, both.top, common.left, both.bottom), False, 4 * unit)


def _parted(these: Sequence[Strip], those: Sequence[Strip], edges: PaperEdges) -> bool:
    """Tries a few paths between the two strips that lie nearest to each other."""
    a, b = np.array([strip.bounds for strip in these])[:, None], np.array([strip.bounds for strip in those])
    gaps = np.maximum(a[..., :2], b[:, :2]) - np.minimum(a[..., 2:], b[:, 2:])
    first, second = np.unravel_index(gaps.clip(0).sum(axis=2).argmin(), gaps.shape[:2])
    one, other = these[first].bounds, those[second].bounds
    common = one.common(other)
    spread = np.linspace(common[:2], common[2:], 9)[1:-1]
    return edges.part(*(spread.clip(*np.reshape(_core(rect), (2, 2))) for rect in (one, other)))


def _core(rect: Rect) -> Rect:
    inset = 0.3 * min(rect.width, rect.height)
    return rect.grown(-inset, -inset)


def rows(strips: Sequence[Strip]) -> list[list[int]]:
    """Positions in `strips`, which all face one way, row by row in reading order."""
    angle = _slope(strips)
    rects = [strip.seen_along(angle) for strip in strips]
    found = [[index] for index in range(len(strips))]
    pairs = [(_misfit(rects[i], rects[j]), i, j) for i in range(len(rects)) for j in range(i)]
    for _, i, j in sorted(pair for pair in pairs if pair[0] < 0.55):
        one, other = (next(row for row in found if index in row) for index in (i, j))
        if one is not other and all(_misfit(rects[a], rects[b]) < 0.9 for a in one for b in other):
            found.remove(other)
            one += other
    found.sort(key=lambda row: np.mean([rects[index].centre[1] for index in row]))
    return [sorted(row, key=lambda index: rects[index].left) for row in found]


def _slope(strips: Sequence[Strip]) -> float:
    """The median direction, by length."""
    first = strips[0].angle
    turns = np.array([(strip.angle - first + 180) % 360 - 180 for strip in strips])
    return first + float(np.quantile(turns, 0.5, method="inverted_cdf", weights=[strip.length for strip in strips]))


def _misfit(a: Rect, b: Rect) -> float:
    """0 where two strips lie side by side at one height, 1 or more where they cannot share a row."""
    common, lower = a.common(b), min(a.height, b.height)
    if common.width > min(0.5 * min(a.width, b.width), 1.5 * max(a.height, b.height)):
        return 1
    return 1 - common.height / lower + 0.1 * abs(a.centre[1] - b.centre[1]) / max(a.height, b.height)
