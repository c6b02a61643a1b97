"""From the recogniser's frames to characters. Where the ink leaves a choice, likely letter sequences decide."""

import math
import re
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple, TypeAlias

import numpy as np

from vasculum.runners import Tensor
from vasculum_reader.sheet.letters import ORDER, LetterModel
from vasculum_reader.sheet.spelling import folded

_POSSIBLE = 0.003  # no character that the recogniser gives less can be chosen, however likely the word
_BEAM = 10
_WEIGHT = 0.6  # of the letter model against the recogniser
_LETTER_BONUS = 2.8  # about what a letter costs by chance, so that leaving one out gains nothing
_MIXING = 2.0  # the cost of a digit that touches a letter
_WIDE_GAP = 2.6  # times the usual distance between characters
_LEADER = re.compile(r"\b[^\W\d_]{1,3}\.|(?P<dots>[._·…](?: ?[._·…])+|[_…]|(?<![^ .])\.(?!\d))")  # "No." keeps its stop

_Frame: TypeAlias = dict[str, dict[str, float]]  # folded character -> its forms -> probability
_Path: TypeAlias = tuple[float, tuple[str, ...]]  # score, and the folded character of each frame


class Glyph(NamedTuple):
    character: str
    frame: int
    certainty: float


def decode(probabilities: Tensor, characters: Sequence[str], letters: LetterModel) -> list[Glyph]:
    frames: list[_Frame] = [{} for _ in probabilities]
    for at, index in np.argwhere(probabilities >= min(_POSSIBLE, probabilities.max(axis=1).min())).tolist():
        frames[at].setdefault(folded(characters[index]), {})[characters[index]] = float(probabilities[at, index])
    seen = []
    for choice, held in groupby(enumerate(_best_path(frames, letters)), key=lambda step: step[1]):
        if choice:
            steps = [at for at, _ in held]
            seen.append((steps[0], max((frames[at][choice] for at in steps), key=lambda forms: sum(forms.values()))))
    glyphs: list[Glyph] = []
    for _, each in groupby(seen, key=lambda pair: min(pair[1]).isalpha()):
        starts, word = zip(*each, strict=True)
        glyphs += map(Glyph, _in_one_case(word), starts, (min(sum(forms.values()), 1) for forms in word))
    return _spaced(glyphs)


def _best_path(frames: Sequence[_Frame], letters: LetterModel) -> tuple[str, ...]:
    """A beam search. Its state is the word so far (or " " between words, "0" in a number) and the last choice."""
    beam: dict[tuple[str, str], _Path] = {(" ", ""): (0, ())}
    for frame in frames:
        if len(frame) == 1 and all(last in frame for _, last in beam):  # most frames: nothing new, nothing to weigh
            beam = {state: (score, (*path, state[1])) for state, (score, path) in beam.items()}
            continue
        chances = {choice: sum(forms.values()) for choice, forms in frame.items()}
        choices = sorted(chances, key=chances.__getitem__, reverse=True)[:8]
        grown: dict[tuple[str, str], _Path] = {}
        for (context, last), (score, path) in beam.items():
            for choice in choices:
                after, gain = _follow(context, choice, letters) if choice and choice != last else (context, 0)
                new = (score + math.log(chances[choice]) + _WEIGHT * gain, (*path, choice))
                if old := grown.get((after, choice)):
                    new = (max(old, new)[0] + math.log1p(math.exp(-abs(old[0] - new[0]))), max(old, new)[1])
                grown[after, choice] = new
        ranked = sorted(grown, key=lambda state: -grown[state][0])
        beam = {state: grown[state] for state in ranked[:_BEAM] if grown[state][0] > grown[ranked[0]][0] - 8}
    return beam[max(beam, key=lambda state: beam[state][0] + _WEIGHT * _follow(state[0], " ", letters)[1])][1]


def _follow(context: str, choice: str, letters: LetterModel) -> tuple[str, float]:
    if "a" <= choice <= "z":
        context, cost = (" ", _MIXING) if context == "0" else (context, 0)
        return (context + choice)[1 - ORDER :], letters.log_chance(context, choice) + _LETTER_BONUS - cost
    after = "0" if choice.isdigit() else " "
    if context in (" ", "0"):
        return after, 0
    return after, letters.log_chance(context, " ") + _LETTER_BONUS - _MIXING * choice.isdigit()


def _in_one_case(word: Sequence[dict[str, float]]) -> list[str]:
    """Lower case, capitalised or capitals, unless the ink is clear about a mixture, as in McCoy."""

    def spelled(capitals: int | None) -> tuple[float, list[str]]:
        chosen = [
            max(
                ((p, c) for c, p in forms.items() if capitals is None or c.isupper() == (n < capitals)), default=(0, "")
            )
            for n, forms in enumerate(word)
        ]
        return math.prod(p for p, _ in chosen) * (0.03 if capitals is None else 1), [c for _, c in chosen]

    if all(len(forms) == 1 for forms in word):
        return [min(forms) for forms in word]
    return max(map(spelled, (None, 0, 1, len(word))), key=lambda option: option[0])[1]


def _spaced(glyphs: list[Glyph]) -> list[Glyph]:
    """One space for each wide gap and each stretch of a form's dotted line, and none at the ends."""
    text = "".join(glyph.character for glyph in glyphs)
    for leader in _LEADER.finditer(text):
        for index in range(*leader.span("dots")):
            glyphs[index] = Glyph(" ", glyphs[index].frame, 1)
    inked = [glyph.frame for glyph in glyphs if glyph.character != " "]
    wide = _WIDE_GAP * max(float(np.median(np.diff(inked))), 2) if len(inked) > 3 else math.inf
    kept: list[Glyph] = []
    for glyph in glyphs:
        before = kept[-1].character if kept else " "
        if " " not in (before, glyph.character) and glyph.frame - kept[-1].frame > wide:
            kept.append(Glyph(" ", (kept[-1].frame + glyph.frame) // 2, 1))
        if glyph.character == "º" and before.isdigit():
            kept.append(glyph._replace(character="°"))
        elif (before, glyph.character) != (" ", " "):
            kept.append(glyph)
    return kept[:-1] if kept and kept[-1].character == " " else kept
