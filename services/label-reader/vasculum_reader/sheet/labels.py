"""Reads the strips of one label: which way up, and which of them are text at all."""

from collections.abc import Sequence

from vasculum_reader.sheet.geometry import Canvas, Strip
from vasculum_reader.sheet.recogniser import Recogniser, Run

_CLEAR = 0.95  # no text reads this well upside down, but for a few digits
_NOISE = 0.5


def read_label(recogniser: Recogniser, canvas: Canvas, strips: Sequence[Strip], likely: int) -> list[Run]:
    """`likely` is the rotation to try first. The label is turned as a whole: one line of handwriting would mislead."""
    strips = sorted(strips, key=lambda strip: -strip.length / strip.height)
    rotations = [(strips[0].rotation + turn) % 360 for turn in (0, 180)]
    if strips[0].length < 2.2 * strips[0].height and (strips[0].rotation - likely) % 180:
        rotations = [likely, *rotations]
    rotations.sort(key=lambda rotation: rotation != likely)
    trials: list[list[Run]] = []
    for rotation in rotations:
        trials.append([])
        for strip in strips[:3]:
            trials[-1].append(run := recogniser.read(canvas, strip.facing(rotation)))
            if run.certainty > _CLEAR and sum(map(str.isalpha, run.text)) >= 8:
                break
        else:
            continue
        trials = trials[-1:]
        break
    runs = max(trials, key=lambda runs: _legibility(runs) * (1.3 if runs[0].strip.rotation == likely else 1))
    runs += [recogniser.read(canvas, strip.facing(runs[0].strip.rotation)) for strip in strips[len(runs) :]]
    return [run for run in runs if run.certainty > _NOISE]


def _legibility(runs: Sequence[Run]) -> float:
    return sum(
        p**4 for run in runs for character, p in zip(run.text, run.certainties, strict=True) if character.isalnum()
    )
