"""Groups strips into labels, and a label's runs into rows."""

from collections.abc import Sequence

from vasculum_reader.sheet.geometry import Rect, Strip
from vasculum_reader.sheet.recogniser import Run


def group(strips: Sequence[Strip]) -> list[list[Strip]]:
    groups: list[list[Strip]] = []
    for strip in strips:
        near = [each for each in groups if any(_near(strip, other) for other in each)]
        groups = [each for each in groups if each not in near] + [[strip, *(s for each in near for s in each)]]
    return groups


def _near(a: Strip, b: Strip) -> bool:
    gap, size = a.bounds.common(b.bounds), (a.height + b.height) / 2
    return a.rotation == b.rotation and -gap.width < 3 * size and -gap.height < 2.5 * size


def rows(runs: Sequence[Run]) -> list[list[Run]]:
    angle = max(runs, key=lambda run: run.strip.length).strip.angle
    placed = sorted(((run.strip.seen_along(angle), run) for run in runs), key=lambda pair: pair[0].centre[1])
    found: list[list[tuple[Rect, Run]]] = []
    for rect, run in placed:
        if found and all(rect.common(o).height > 0.5 * min(rect.height, o.height) for o, _ in found[-1]):
            found[-1].append((rect, run))
        else:
            found.append([(rect, run)])
    return [[run for _, run in sorted(row, key=lambda pair: pair[0].left)] for row in found]
