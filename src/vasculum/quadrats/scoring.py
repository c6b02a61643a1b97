"""PlantCLEF's measure: F1 of each photo's species list, averaged within each transect and then over transects."""

from collections import defaultdict
from collections.abc import Iterable
from statistics import fmean


def f1(found: set[str], truth: set[str]) -> float:
    return 2 * len(found & truth) / (len(found) + len(truth)) if found or truth else 1.0


def by_transect(scores: Iterable[tuple[str, float]]) -> dict[str, float]:
    grouped = defaultdict(list)
    for transect, score in scores:
        grouped[transect].append(score)
    return {transect: fmean(each) for transect, each in grouped.items()}
