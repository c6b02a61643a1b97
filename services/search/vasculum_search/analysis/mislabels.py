"""Sheets whose image contradicts their name, by confident learning as in Walker, Tucker and Nicolson (2022)."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from cleanlab.count import compute_confident_joint
from numpy.typing import NDArray

from vasculum.api.curation import Mislabel, Mislabels
from vasculum.api.search import Hit
from vasculum.taxa import Rank
from vasculum_search.analysis.classifier import with_families
from vasculum_search.analysis.head import OUTSIDE, Head, Labels, fit_head
from vasculum_search.analysis.sheets import Sheets, blocks, most_similar
from vasculum_search.index.store import Rows

LEAST_SHEETS = 5
_EVIDENCE = 4
# How much likelier another name must be. The more taxa, the more chances that one resembles a sheet by accident.
_ODDS_A_RIVAL, _MOST_ODDS = 3, 50


@dataclass(frozen=True)
class Verdicts:
    """Out of fold, one entry a sheet."""

    best: Labels
    best_probability: Rows
    label_probability: Rows
    flagged: NDArray[np.bool_]


def find_mislabels(sheets: Sheets, rank: Rank, between: list[str]) -> Mislabels:
    whole = with_families(Counter(sheets.taxa))
    given = [whole[taxon].at(rank) for taxon in sheets.taxa]
    counts = Counter(given)
    asked = sorted(set(between or counts) - {""})
    names = [name for name in asked if counts[name] >= LEAST_SHEETS]
    report = Mislabels(rank=rank, too_few={name: counts[name] for name in asked if counts[name] < LEAST_SHEETS})
    if len(names) < 2:
        return report
    numbers = {name: number for number, name in enumerate(names)}
    judged = sheets.select([row for row, name in enumerate(given) if name in numbers])
    labels = np.array([numbers[name] for name in given if name in numbers])
    verdicts = judge(judged.rows, labels, len(names))
    for suggested in np.unique(verdicts.best[verdicts.flagged]):
        suspects = np.flatnonzero(verdicts.flagged & (verdicts.best == suggested))
        witnesses = np.flatnonzero(~verdicts.flagged & (labels == suggested))
        report.mislabels += [
            Mislabel(
                **dict(judged.reference(int(row))),
                label=names[labels[row]],
                suggested=names[suggested],
                probability=verdicts.best_probability[row],
                label_probability=verdicts.label_probability[row],
                evidence=evidence,
            )
            for row, evidence in zip(suspects, _evidence(judged, suspects, witnesses), strict=True)
        ]
    report.mislabels.sort(key=lambda each: (each.label_probability / each.probability, each.id))
    report.judged, report.total = len(labels), len(report.mislabels)
    return report


def judge(rows: Rows, labels: Labels, classes: int) -> Verdicts:
    """Wrong labels blur the first head, so the verdict comes from a second, fitted without those cleanlab finds."""
    first = fit_head(rows, labels, classes)
    opinion = _verdicts(first, rows, labels, labels)
    trusted = ~_confidently_wrong(first, rows, labels, opinion)
    if trusted.all():
        return opinion
    second = fit_head(rows[trusted], labels[trusted], classes)
    return _verdicts(second, rows, labels, np.where(trusted, labels, OUTSIDE))


def _verdicts(head: Head, rows: Rows, labels: Labels, fitted_as: Labels) -> Verdicts:
    parts, by_label = [], np.argsort(labels)
    for part in (by_label[each] for each in blocks(len(rows), len(head.counts))):
        block = head.probabilities(rows[part], fitted_as[part])
        parts.append((block.argmax(1), block.max(1), block[np.arange(len(block)), labels[part]]))
    back = np.argsort(by_label)
    best, of_best, of_label = (np.concatenate(each)[back] for each in zip(*parts, strict=True))
    odds = min(_ODDS_A_RIVAL * (len(head.counts) - 1), _MOST_ODDS)
    return Verdicts(best, of_best, of_label, of_best > odds * of_label)


def _confidently_wrong(head: Head, rows: Rows, labels: Labels, opinion: Verdicts) -> NDArray[np.bool_]:
    """cleanlab is shown the flagged sheets only, with thresholds from all: the whole matrix would take gigabytes."""
    thresholds = np.bincount(labels, opinion.label_probability) / head.counts
    flagged, wrong = np.flatnonzero(opinion.flagged), np.zeros(len(rows), bool)
    for part in blocks(len(flagged), len(head.counts)):
        some = flagged[part]
        _, off_diagonal = compute_confident_joint(
            labels[some],
            head.probabilities(rows[some], labels[some]),
            thresholds=np.maximum(thresholds, 1e-5),
            calibrate=False,
            return_indices_of_off_diagonals=True,
        )
        wrong[some[off_diagonal]] = True
    emptied = np.bincount(labels[~wrong], minlength=len(head.counts)) < 2
    return np.asarray(wrong & ~emptied[labels])


def _evidence(sheets: Sheets, suspects: Labels, witnesses: Labels) -> list[list[Hit]]:
    if not len(witnesses):
        return [[] for _ in suspects]
    similarities, nearest = most_similar(sheets.rows[suspects], sheets.rows[witnesses], _EVIDENCE)
    return [
        [
            Hit(**dict(sheets.reference(row)), score=min(score, 1))
            for score, row in sorted(zip(scores, rows, strict=True), reverse=True)
        ]
        for scores, rows in zip(similarities.tolist(), witnesses[nearest].tolist(), strict=True)
    ]
