"""Corrects a misread name by the checklist, and leaves alone a name that the list may merely lack."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA

from vasculum_reader.names.checklist import Checklist

Ink: TypeAlias = Callable[[Sequence[str]], Sequence[float] | None]
"""The recogniser's log probability of each spelling, where there is an image."""

_CANDIDATES = 40
# A candidate's cost: for each nat by which it fits the ink worse than what was read, and for each letter changed.
_PER_NAT, _PER_EDIT, _PER_EDIT_UNSEEN = 0.6, 0.7, 3.5
_MOST_COST_PER_LETTER, _MOST_COST_OF_GOOD_WORD, _LEAST_MARGIN = 1.1, 2.5, 0.3


@dataclass(frozen=True)
class Match:
    genus: str
    epithet: str
    distance: float = 0.0
    """The share of letters changed."""
    margin: float = 1.0
    """From 0, where another name fits as well, to 1."""


def match_name(genus: str, epithet: str, checklist: Checklist, ink: Ink, legible: bool) -> Match | None:
    """The listed name for two folded words. `legible` says that the recogniser had no doubt of any letter."""
    known_genus, known_epithet = genus in checklist.genera, epithet in checklist.epithets
    if known_genus and (not epithet or epithet in checklist.epithets_of(genus)):
        return Match(genus, epithet)
    read = f"{genus} {epithet}".strip()
    near = sorted(set(_candidates(genus, epithet, checklist, wide=not legible)))
    names = [
        name for name, *_ in process.extract(read, near, scorer=fuzz.ratio, limit=3 * _CANDIDATES, score_cutoff=45)
    ]
    if not names:
        return None
    edits = [OSA.distance(read, name) for name in names]
    fits = None if legible else ink([read, *names])
    costs = [_PER_EDIT_UNSEEN * each for each in edits]
    if fits:
        costs = [_PER_NAT * (fits[0] - fit) + _PER_EDIT * count for fit, count in zip(fits[1:], edits, strict=True)]
    shortlist = sorted(zip(costs, names, edits, strict=True))[:15]
    ranked = sorted((cost - _renown(name, checklist), name, count) for cost, name, count in shortlist)
    cost, name, count = ranked[0]
    margin = 1 - math.exp(cost - ranked[1][0]) if len(ranked) > 1 else 1.0
    new_genus, _, new_epithet = name.partition(" ")
    # A word that is good Latin in some other name is more likely a name that the list lacks than a misreading.
    changes_good_word = (known_genus and new_genus != genus) or (known_epithet and new_epithet != epithet)
    if fits:
        allowed = cost < (_MOST_COST_OF_GOOD_WORD if changes_good_word else _MOST_COST_PER_LETTER * len(read))
    else:
        allowed = not changes_good_word and count <= (1 + (len(read) > 14) if legible else 0.25 * len(read))
    return Match(new_genus, new_epithet, count / len(read), margin) if allowed and margin > _LEAST_MARGIN else None


def _candidates(genus: str, epithet: str, checklist: Checklist, wide: bool) -> Iterator[str]:
    genera = [genus] if genus in checklist.genera else []
    if epithet in checklist.epithets:
        yield from (f"{other} {epithet}" for other in checklist.genera_with(epithet))
    if wide and epithet:
        found = process.extract(
            f"{genus} {epithet}", checklist.renowned, scorer=fuzz.ratio, limit=_CANDIDATES, score_cutoff=45
        )
        yield from (name for name, *_ in found)
    if wide or not genera:
        found = process.extract(
            genus, checklist.genus_list, scorer=fuzz.ratio, limit=25 if wide else 5, score_cutoff=55
        )
        genera += [other for other, *_ in found]
    for other in genera:
        if not epithet:
            yield other
            continue
        epithets = process.extract(epithet, checklist.epithets_of(other), scorer=fuzz.ratio, limit=8, score_cutoff=35)
        yield from (f"{other} {each}" for each, *_ in epithets)


def _renown(name: str, checklist: Checklist) -> float:
    """A plant that is often collected has been given many varieties and forms, and a common genus many species."""
    genus, _, epithet = name.partition(" ")
    return math.log(len(checklist.species(genus, epithet)) if epithet else len(checklist.epithets_of(genus)) + 1)
