"""Which letter tends to follow which in the words on labels: places, people, habitats and plant names."""

import math
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

import numpy as np

from vasculum.runners import Tensor

WEIGHTS = Path(__file__).with_name("model") / "letters.npz"
ORDER = 6
ALPHABET = " abcdefghijklmnopqrstuvwxyz"  # a space stands at both ends of a word
_CAUTION = 4  # how many sightings of a context count as much as the shorter context's advice, for each follower


def gram_key(gram: str) -> int:
    """Five bits a letter, so that the grams with one context are neighbours when sorted."""
    key = 0
    for letter in gram:
        key = key * 32 + ALPHABET.index(letter) + 1
    return key


class LetterModel:
    def __init__(self) -> None:
        with np.load(WEIGHTS) as stored:
            self._keys, self._counts = stored["steps"].cumsum(dtype=np.int64), np.exp2(stored["log_counts"] / 4)
        self.log_chance: Callable[[str, str], float] = lru_cache(2**16)(self._log_chance)
        self._followers = lru_cache(2**15)(self._distribution)

    def _log_chance(self, context: str, letter: str) -> float:
        return math.log(self._followers(context)[ALPHABET.index(letter)])

    def _distribution(self, context: str) -> Tensor:
        shorter = self._followers(context[1:]) if context else np.full(len(ALPHABET), 1 / len(ALPHABET))
        lowest = gram_key(context + ALPHABET[0])
        first, last = self._keys.searchsorted((lowest, lowest + len(ALPHABET)))
        counts = shorter * _CAUTION * (last - first + 1)
        counts[self._keys[first:last] - lowest] += self._counts[first:last]
        return np.asarray(counts / counts.sum())
