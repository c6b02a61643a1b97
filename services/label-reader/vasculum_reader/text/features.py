"""What the tagger is told about each token: its spelling, its place in the row, and the lists that know it."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from vasculum.dates import MONTHS, ROMAN_MONTHS
from vasculum.text import fold
from vasculum_reader.names.checklist import Checklist
from vasculum_reader.text.tokens import Gap, Token
from vasculum_reader.values.gazetteer import gazetteer

BUCKETS = 2**17
SPELLINGS = 14


class Flag(IntEnum):
    GAP_BEFORE = 0
    GAP_AFTER = 6
    COUNTRY = 12
    STATE = 13
    COUNTY = 14
    TOWN = 15
    PLACE_GOES_ON = 16
    IN_NAMED_COUNTRY = 17
    MONTH = 18
    CHECKLIST = 19
    GENUS = 20
    EPITHET = 21
    BINOMIAL = 22
    NEAR_BINOMIAL = 23
    REPEATED = 24


FLAGS = len(Flag) + 2 * (len(Gap) - 1)


@dataclass(frozen=True)
class Features:
    spellings: NDArray[np.int32]
    """Hashed word, shape, affixes and trigrams of each token; 0 pads."""
    flags: NDArray[np.bool_]
    row_starts: NDArray[np.intp]


def featurize(tokens: Sequence[Token], checklist: Checklist | None) -> Features:
    folded, spellings = zip(*(_spelling(token.text[:40]) for token in tokens), strict=True)
    gaps = np.array([token.gap for token in tokens] + [Gap.REGION])
    flags = np.zeros((len(tokens), FLAGS), np.bool_)
    every = np.arange(len(tokens))
    flags[every, Flag.GAP_BEFORE + gaps[:-1]] = flags[every, Flag.GAP_AFTER + gaps[1:]] = True
    positions = [n for n, word in enumerate(folded) if word.isalnum()]
    words = [folded[n] for n in positions]
    _flag_places(flags, positions, words)
    if checklist:
        _flag_names(flags, positions, words, checklist)
    first_seen: dict[str, int] = {}
    for n, word in zip(positions, words, strict=True):
        if word in MONTHS or word in ROMAN_MONTHS:
            flags[n, Flag.MONTH] = True
        if len(word) > 3 and (first := first_seen.setdefault(word, n)) != n:
            flags[n, Flag.REPEATED] = flags[first, Flag.REPEATED] = True
    hashes = np.frombuffer(b"".join(spellings), np.int32).reshape(-1, SPELLINGS)
    return Features(hashes, flags, np.flatnonzero(gaps[:-1] >= Gap.ROW))


@lru_cache(50_000)
def _spelling(text: str) -> tuple[str, bytes]:
    word = fold(text)
    if word.isdigit():
        size = min(len(word), 10)
        parts = [f"digits {size}", f"lead {size} {word[0]}", f"lead {size} {word[:2] if size < 5 else ''}"]
        parts += [f"round {size} {word.endswith('0')} {word.endswith('00')}"]
        parts += [f"calendar {word <= '12'} {word <= '31'}"] if size == 2 else []
    elif word.isalpha():
        case = "A" if text.isupper() else "a" if text.islower() else "Aa" if text.istitle() else "aA"
        parts = [f"case {case} {min(len(word), 4)}", f"length {min(len(word), 12)} {word.isascii()}", f"word {word}"]
        if len(word) > 2:
            edged = f"<{word}>"
            parts += [edged[:3], edged[:5], edged[-3:], edged[-4:], edged[-5:]]
            inner = [word[n : n + 3] for n in range(len(word) - 2)]
            parts += inner[:: 1 + (len(inner) - 1) // 6]
    else:
        parts = ["mark", f"mark {word[:2]}"]
    hashes = [zlib.crc32(part.encode(errors="replace")) % (BUCKETS - 1) + 1 for part in parts]
    return word, np.array(hashes + [0] * (SPELLINGS - len(hashes)), np.int32).tobytes()


def _flag_places(flags: NDArray[np.bool_], positions: list[int], words: list[str]) -> None:
    known = gazetteer()
    found = [(start, end, known.named(name)) for start, end, name in known.scan(words)]
    countries = {place.country for *_, places in found for place in places if place.level == "country"}
    for start, end, places in found:
        first, stop = positions[start], positions[end - 1] + 1
        flags[first + 1 : stop, Flag.PLACE_GOES_ON] = True
        for level in {place.level for place in places}:
            flags[first:stop, Flag[level.upper()]] = True
        if any(place.country in countries and place.level != "country" for place in places):
            flags[first:stop, Flag.IN_NAMED_COUNTRY] = True


def _flag_names(flags: NDArray[np.bool_], positions: list[int], words: list[str], checklist: Checklist) -> None:
    """As in LABELX, an exact genus vouches for a misread epithet, and an exact epithet for a misread genus."""
    flags[:, Flag.CHECKLIST] = True
    flags[positions, Flag.GENUS] = genera = [len(word) > 2 and word in checklist.genera for word in words]
    flags[positions, Flag.EPITHET] = epithets = [len(word) > 2 and word in checklist.epithets for word in words]
    for n in range(len(words) - 1):
        genus, epithet = words[n : n + 2]
        if len(epithet) < 4 or len(genus) < 3 or not (genera[n] or epithets[n + 1]):
            continue
        if genera[n] and epithet in checklist.epithets_of(genus):
            flags[positions[n : n + 2], Flag.BINOMIAL] = True
        elif (genera[n] and _is_near(epithet, checklist.epithets_of(genus))) or (
            epithets[n + 1] and len(genus) > 4 and _is_near(genus, checklist.genera_with(epithet))
        ):
            flags[positions[n : n + 2], Flag.NEAR_BINOMIAL] = True


def _is_near(word: str, listed: Sequence[str]) -> bool:
    return process.extractOne(word, listed, scorer=Levenshtein.normalized_similarity, score_cutoff=0.7) is not None
