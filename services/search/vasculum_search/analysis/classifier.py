"""Probabilities for a vector's taxon, learnt from determined sheets and calibrated by leaving each out in turn."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
from scipy import special

from vasculum.taxa import RANKS, Rank, Taxon
from vasculum_search.analysis.head import CALIBRATION_ROWS, OUTSIDE, Head, Labels, best_sharpness, fit_head
from vasculum_search.analysis.sheets import Sheets, most_similar
from vasculum_search.index.store import Rows

VOTERS = 30
SAME_IMAGE = 0.995
_STRANGERS = 0.02  # the share of the collection's own sheets that would be called unknown


@dataclass(frozen=True)
class Classifier:
    taxa: list[Taxon]
    classes: dict[Taxon, int]
    """Each way in which a class is written, with and without its family."""
    members: dict[tuple[str, str], int]
    sheets_named: Counter[str]
    head: Head
    vote_sharpness: float
    least_similarity: float
    represented: dict[Rank, float]
    """The chance that a new sheet belongs to a taxon that the collection holds at all (Good-Turing)."""

    def by_head(self, vector: Rows, member: tuple[str, str] | None) -> Rows:
        fitted_as = self.members.get(member, OUTSIDE) if member else OUTSIDE
        probabilities: Rows = self.head.probabilities(vector[None], np.array([fitted_as]))[0]
        return probabilities

    def by_vote(self, neighbours: Iterable[tuple[Taxon, float]]) -> Rows:
        votes = np.zeros(len(self.taxa))
        for taxon, similarity in neighbours:
            if taxon in self.classes:
                votes[self.classes[taxon]] += np.exp(self.vote_sharpness * (similarity - 1))
        return (votes / (votes.sum() or 1)).astype(np.float32)

    def ranked(self, probabilities: Rows, rank: Rank) -> dict[str, float]:
        """A higher taxon gets the sum of those within it, so the ranks cannot contradict each other."""
        sums: dict[str, float] = defaultdict(float)
        for label in np.flatnonzero(probabilities > 1e-6):
            sums[self.taxa[label].at(rank)] += float(probabilities[label]) * self.represented[rank]
        return {name: min(sums[name], 1) for name in sorted(sums, key=lambda name: -sums[name]) if name}


def fit_classifier(sheets: Sheets) -> Classifier | None:
    """None if there are not two taxa to tell apart."""
    whole = with_families(Counter(sheets.taxa))
    taxa = _leaves(Counter(whole[taxon] for taxon in sheets.taxa))
    if len(taxa) < 2:
        return None
    numbers = {taxon: number for number, taxon in enumerate(taxa)}
    classes = {written: numbers[taxon] for written, taxon in whole.items() if taxon in numbers}
    used = sheets.select([row for row, taxon in enumerate(sheets.taxa) if taxon in classes])
    labels = np.array([classes[taxon] for taxon in used.taxa])
    similarities, voters = most_similar(used.rows[:CALIBRATION_ROWS], used.rows, VOTERS + 1)
    similarities[similarities > SAME_IMAGE] = -1  # neither a sheet nor its copy is a neighbour
    named = Counter(name for label in labels for name in taxa[label] if name)
    return Classifier(
        taxa,
        classes,
        dict(zip(used.keys, labels.tolist(), strict=True)),
        named,
        fit_head(used.rows, labels, len(taxa)),
        _vote_sharpness(similarities, labels[voters], labels),
        _least_similarity(similarities.max(1)),
        _represented(taxa, named, len(labels)),
    )


def with_families(counts: Mapping[Taxon, int]) -> dict[Taxon, Taxon]:
    """Puts each genus into the one family that most of its sheets give it."""
    families: dict[str, Counter[str]] = defaultdict(Counter)
    for taxon, count in sorted(counts.items()):
        if taxon.family and taxon.genus:
            families[taxon.genus][taxon.family] += count
    usual = {genus: stated.most_common(1)[0][0] for genus, stated in families.items()}
    return {taxon: taxon._replace(family=usual.get(taxon.genus, taxon.family)) for taxon in counts}


def _leaves(counts: Counter[Taxon]) -> list[Taxon]:
    """A class "Carex sp." would take probability from every Carex. It stays only where it has most of the sheets."""
    deeper: Counter[Taxon] = Counter()
    for taxon, count in counts.items():
        for parent in {Taxon(taxon.family), Taxon(taxon.family, taxon.genus)} - {taxon}:
            deeper[parent] += count
    return sorted(taxon for taxon, count in counts.items() if any(taxon) and count > deeper[taxon])


def _vote_sharpness(similarities: Rows, votes: Labels, labels: Labels) -> float:
    truth = labels[: len(votes)]
    judged = np.bincount(labels)[truth] > 1
    right = (votes == truth[:, None])[judged]
    if not judged.any():
        return 20.0

    def share_of_right_votes(factor: float) -> Rows:
        return np.asarray((special.softmax(factor * similarities[judged], axis=1) * right).sum(1))

    return best_sharpness(share_of_right_votes, int(labels.max()) + 1)[0]


def _least_similarity(nearest: Rows) -> float:
    """With few sheets the quantile is only the least of them, which a true relative falls below too often."""
    nearest = nearest[nearest > -1]
    if not len(nearest):
        return SAME_IMAGE
    return float(np.quantile(nearest, _STRANGERS) - 2 * (1 - np.median(nearest)) / len(nearest))


def _represented(taxa: list[Taxon], named: Counter[str], sheets: int) -> dict[Rank, float]:
    alone = [sum(named[name] == 1 for name in {taxon.at(rank) for taxon in taxa}) for rank in RANKS]
    return {
        rank: 1 - int(count) / (sheets + 1) for rank, count in zip(RANKS, np.maximum.accumulate(alone), strict=True)
    }
