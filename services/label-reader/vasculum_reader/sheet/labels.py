"""Reads groups of strips: which way up each group is, and which of its strips are text at all."""

from collections.abc import Sequence
from typing import TypeAlias

from vasculum_reader.sheet import layout
from vasculum_reader.sheet.geometry import Canvas, Strip
from vasculum_reader.sheet.recogniser import Recogniser, Run

Rows: TypeAlias = list[list[Run]]

_CLEAR = 0.93  # no words read this well upside down
_NOISE = 0.45
_TRIAL_STRIPS = 3


def read_labels(recogniser: Recogniser, canvas: Canvas, groups: Sequence[Sequence[Strip]]) -> list[Rows]:
    """The fullest label comes first, and tells which way up the others most likely are."""
    labels: list[Rows] = []
    for group in sorted(groups, key=lambda group: -sum(strip.length / strip.height for strip in group)):
        if rows := read_label(recogniser, canvas, group, labels[0][0][0].strip.rotation if labels else 0):
            labels.append(rows)
    return labels


def read_label(recogniser: Recogniser, canvas: Canvas, strips: Sequence[Strip], likely: int) -> Rows:
    """The label is turned as a whole: one line of handwriting or of digits would mislead."""
    if not strips:
        return []
    strips = sorted(strips, key=lambda strip: -strip.length / strip.height)
    runs = _upright(recogniser, canvas, strips[:_TRIAL_STRIPS], likely)
    runs += [recogniser.read(canvas, strip.facing(runs[0].strip.rotation)) for strip in strips[len(runs) :]]
    runs = [run for run in runs if run.text and (run.certainty > _NOISE or run.unread >= 4)]
    if sum(run.legibility for run in runs) < 1.2 and not any(run.unread >= 8 for run in runs):
        return []  # a leaf or a stain
    return [[runs[index] for index in row] for row in layout.rows([run.strip for run in runs])]


def text_of(rows: Rows) -> str:
    return "\n".join(" ".join(run.text for run in row) for row in rows)


def _upright(recogniser: Recogniser, canvas: Canvas, strips: Sequence[Strip], likely: int) -> list[Run]:
    """The first few strips, read in the direction in which they read best."""
    longest = strips[0]
    rotations = [longest.rotation, (longest.rotation + 180) % 360]
    if longest.length < 2.2 * longest.height and likely not in rotations:
        rotations.append(likely)
    trials: dict[int, list[Run]] = {rotation: [] for rotation in sorted(rotations, key=lambda each: each != likely)}
    for strip in strips:
        for rotation, runs in trials.items():
            runs.append(run := recogniser.read(canvas, strip.facing(rotation)))
            if run.certainty > _CLEAR and sum(map(str.isalpha, run.text)) >= 8:
                return runs
    favour = {rotation: 1.5 if rotation == likely else 1 for rotation in trials}
    return trials[max(trials, key=lambda each: favour[each] * (1 + sum(run.legibility for run in trials[each])))]
