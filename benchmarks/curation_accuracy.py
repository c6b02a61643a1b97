"""Identification and mislabel detection on real images, from the output of `vasculum embed --format jsonl`.

python -m benchmarks.curation_accuracy SET_FOLDER EMBEDDINGS.jsonl [--pairs] [--strangers EMBEDDINGS.jsonl]
"""

import argparse
import json
from itertools import combinations
from pathlib import Path

import numpy as np
from sklearn.model_selection import StratifiedKFold

from vasculum.tables import read_table
from vasculum.taxa import Taxon, taxon_of
from vasculum_search.analysis.classifier import VOTERS, fit_classifier
from vasculum_search.analysis.mislabels import LEAST_SHEETS, judge
from vasculum_search.analysis.sheets import Sheets, most_similar

SEEDS, SPLITS, SWAPPED = 20, 5, 0.1


def read_vectors(path: Path) -> dict[str, np.ndarray]:
    lines = map(json.loads, path.read_text(encoding="utf-8").splitlines())
    return {Path(line["source"]).stem: np.array(line["embedding"], np.float32) for line in lines}


def identification(rows: np.ndarray, taxa: list[Taxon], strangers: np.ndarray | None) -> None:
    names = np.array([taxon.species for taxon in taxa])
    outcomes: dict[str, list[tuple[bool, float]]] = {"linear": [], "neighbours": []}
    unknown, refused = [], []
    for seed in range(SPLITS):
        for train, test in StratifiedKFold(5, shuffle=True, random_state=seed).split(rows, names):
            fitted = Sheets([("", str(row)) for row in train], [taxa[row] for row in train], rows[train])
            classifier = fit_classifier(fitted)
            assert classifier
            for row, scores, nearest in zip(test, *most_similar(rows[test], rows[train], VOTERS), strict=True):
                unknown.append(scores.max() < classifier.least_similarity)
                votes = zip((fitted.taxa[each] for each in nearest), scores.tolist(), strict=True)
                found = {"linear": classifier.by_head(rows[row], None), "neighbours": classifier.by_vote(votes)}
                for method, probabilities in found.items():
                    name, probability = next(iter(classifier.ranked(probabilities, "species").items()))
                    outcomes[method].append((name == names[row], probability))
            if strangers is not None:
                refused += list((strangers @ rows[train].T).max(1) < classifier.least_similarity)
    print(f"{'5-fold, 5 shuffles':20}{'top-1':>7}{'with unknown as wrong':>23}{'mean probability':>18}{'ECE':>7}")
    for method, outcome in outcomes.items():
        right, sure = np.array(outcome).T
        error = np.abs(np.bincount((10 * sure).astype(int), right - sure)).sum() / len(sure)
        print(
            f"{method:20}{right.mean():7.3f}{(right * ~np.array(unknown)).mean():23.3f}{sure.mean():18.3f}{error:7.3f}"
        )
    print(
        f"called unknown: {np.mean(unknown):.3f}" + (f"; of the strangers: {np.mean(refused):.3f}" if refused else "")
    )


def swapped_test(rows: np.ndarray, truth: np.ndarray, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Gives a tenth of each taxon's sheets another name. Returns which were flagged, of those and of the rest."""
    random, classes = np.random.default_rng(seed), truth.max() + 1
    swapped = np.zeros(len(truth), bool)
    for label in range(classes):
        members = np.flatnonzero(truth == label)
        swapped[random.choice(members, int(SWAPPED * len(members) + random.random()), replace=False)] = True
    labels = np.where(swapped, (truth + random.integers(1, classes, len(truth))) % classes, truth)
    flagged = judge(rows, labels, classes).flagged
    return flagged[swapped], flagged[~swapped]


def mislabels(title: str, rows: np.ndarray, names: np.ndarray, groups: list[tuple[str, ...]]) -> None:
    outcomes = []
    for number, group in enumerate(groups):
        chosen = np.isin(names, group)
        truth = np.unique(names[chosen], return_inverse=True)[1]
        outcomes += [swapped_test(rows[chosen], truth, SEEDS * number + seed) for seed in range(SEEDS)]
    found, alarms = (np.concatenate(each).mean() for each in zip(*outcomes, strict=True))
    print(f"mislabels, {title}, {SEEDS} seeds: {found:.3f} found, {alarms:.3f} false alarms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("embeddings", type=Path)
    parser.add_argument("--pairs", action="store_true", help="also the paper's test, on every pair of species")
    parser.add_argument("--strangers", type=Path, help="images of other plants, which should be called unknown")
    arguments = parser.parse_args()
    records, vectors = list(read_table(arguments.folder / "specimens.csv")), read_vectors(arguments.embeddings)
    rows = np.array([vectors[Path(record["file"]).stem] for record in records])
    # A set's classes stay as they are, even where two are varieties of one species.
    taxa = [taxon_of(dict(record))._replace(species=record["scientificName"]) for record in records]
    strangers = np.array(list(read_vectors(arguments.strangers).values())) if arguments.strangers else None
    identification(rows, taxa, strangers)
    names = np.array([taxon.species for taxon in taxa])
    judged = tuple(name for name in np.unique(names) if (names == name).sum() >= LEAST_SHEETS)
    mislabels(f"all {len(judged)} taxa at once", rows, names, [judged])
    if arguments.pairs:
        pairs = list(combinations(judged, 2))
        mislabels(f"{len(pairs)} pairs", rows, names, list(pairs))


if __name__ == "__main__":
    main()
