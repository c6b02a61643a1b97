"""How well the ink of a line fits spellings other than the one that was read."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from vasculum.runners import Tensor

_SYMBOLS = "abcdefghijklmnopqrstuvwxyz0123456789-,;:/()'&°?!"
_SILENT = " ._·…"  # spacing is unreliable, and a form's dotted line reads as these
_OTHER = len(_SYMBOLS) + 1  # 0 is the blank between characters
_FLOOR = 1e-9


@lru_cache(maxsize=4096)
def folded(character: str) -> str:
    """What a character shares with its other case and its accented forms."""
    if character in ("º", "ª"):
        return "°" if character == "º" else character
    plain = unicodedata.normalize("NFKD", character.lower())[:1]
    return plain if "a" <= plain <= "z" and character.isalpha() else character


@lru_cache(maxsize=4096)
def symbol(character: str) -> int:
    if character in _SILENT:
        return 0
    return _SYMBOLS.find(folded(character)) + 1 or _OTHER


class SymbolSums:
    """Sums the probabilities of `characters` into those of their symbols."""

    def __init__(self, characters: Sequence[str]) -> None:
        symbols = np.array([symbol(character) for character in characters])
        self._order = symbols.argsort()
        self._starts = symbols[self._order].searchsorted(np.arange(_OTHER + 1))

    def __call__(self, probabilities: Tensor) -> Tensor:
        return np.add.reduceat(probabilities[:, self._order], self._starts, axis=1)


@dataclass(frozen=True, eq=False)
class Likelihoods:
    probabilities: Tensor
    """Frames x symbols."""
    frames: Sequence[int]
    """The frame at which each character of the line's text was read."""

    def __call__(self, start: int, end: int, candidates: Sequence[str]) -> list[float]:
        first = self._after(self.frames[start - 1]) if start > 0 else 0
        last = self.frames[end] if end < len(self.frames) else len(self.probabilities)
        spellings = [[index for character in text if (index := symbol(character))] for text in candidates]
        return _ctc_forward(self.probabilities[first:last], spellings) if spellings else []

    def _after(self, frame: int) -> int:
        """A character may last several frames."""
        held = self.probabilities[frame].argmax()
        while held and frame + 1 < len(self.probabilities) and self.probabilities[frame + 1].argmax() == held:
            frame += 1
        return frame + 1


def _ctc_forward(probabilities: Tensor, spellings: Sequence[Sequence[int]]) -> list[float]:
    """Sums over every alignment of each spelling with the frames, for all spellings at once."""
    lengths = np.array([len(spelling) for spelling in spellings])
    letters = np.zeros((max(lengths.max(), 1), len(spellings)), np.intp)
    for column, spelling in enumerate(spellings):
        letters[: len(spelling), column] = spelling
    differs = letters[1:] != letters[:-1]
    in_letter, in_gap = np.zeros(letters.shape), np.zeros((len(letters) + 1, len(spellings)))
    in_gap[0] = 1
    for frame in probabilities.astype(np.float64) + _FLOOR:
        arriving = in_letter + in_gap[:-1]
        arriving[1:] += in_letter[:-1] * differs
        in_gap[1:] += in_letter
        in_gap *= frame[0]
        in_letter = arriving * frame[letters]
    columns = np.arange(len(spellings))
    total = in_gap[lengths, columns] + np.where(lengths > 0, in_letter[lengths - 1, columns], 0)
    return list(np.log(np.maximum(total, np.finfo(float).tiny)).tolist())
