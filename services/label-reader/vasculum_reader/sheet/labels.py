"""Reads groups of strips: which way up each group is, and which of its strips are text at all."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeAlias

from vasculum_reader.page import OMISSION
from vasculum_reader.sheet import layout
from vasculum_reader.sheet.geometry import Canvas, Strip
from vasculum_reader.sheet.recogniser import Recogniser, Run
from vasculum_reader.sheet.scripts import shows_unreadable, without_unreadable
from vasculum_reader.sheet.words import fitted_words

Rows: TypeAlias = list[list[Run]]

_CLEAR = 0.93  # no words read this well upside down
_NOISE = 0.45
_TRIAL_STRIPS = 3


def read_labels(recogniser: Recogniser, canvas: Canvas, groups: Sequence[Sequence[Strip]]) -> list[Rows]:
    """The fullest label comes first, and tells which way up the others most likely are."""
    labels: list[list[Run]] = []
    for group in sorted(groups, key=lambda group: -sum(strip.length / strip.height for strip in group)):
        labels.append(read_group(recogniser, canvas, group, labels[0][0].strip.rotation if labels else 0))
    unreadable = shows_unreadable([run.foreign for runs in labels for run in runs])
    return [rows for runs in labels if (rows := arranged(runs, unreadable))]


def read_group(recogniser: Recogniser, canvas: Canvas, strips: Sequence[Strip], likely: int) -> list[Run]:
    """The group is turned as a whole, since one line of handwriting or digits would mislead."""
    if not strips:
        return []
    strips = sorted(strips, key=lambda strip: -strip.length / strip.height)
    runs = _upright(recogniser, canvas, strips[:_TRIAL_STRIPS], likely)
    runs += recogniser.read_all(canvas, [strip.facing(runs[0].strip.rotation) for strip in strips[len(runs) :]])
    return [each for run in runs for each in _word_by_word(recogniser, canvas, run) or [run]]


def _word_by_word(recogniser: Recogniser, canvas: Canvas, run: Run) -> list[Run]:
    """A doubtful run read again with each word enlarged, if that is clearly better."""
    if run.certainty > 0.95 or run.strip.length < 2.2 * run.strip.height or shows_unreadable([run.foreign]):
        return []
    words = recogniser.read_all(canvas, fitted_words(canvas, run.strip))
    return words if sum(word.legibility for word in words) > 1.15 * run.legibility else []


def arranged(runs: Sequence[Run], unreadable: bool = False) -> Rows:
    """In reading order, without the leaves and stains that were taken for text."""
    if unreadable:
        runs = [replace(run, glyphs=without_unreadable(run.glyphs, run.foreign)) for run in runs]
    runs = [run for run in runs if run.certainty > _NOISE or OMISSION in run.text]
    if sum(run.legibility + (OMISSION in run.text) * (run.foreign > 0.99).sum() / 8 for run in runs) < 1.2:
        return []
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
