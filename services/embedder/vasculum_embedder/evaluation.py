"""How well an encoder's vectors tell taxa apart, and how much they give away about the camera."""

import random
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, silhouette_score
from sklearn.model_selection import GroupKFold, StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

from vasculum.errors import BadInput
from vasculum.runners import Tensor
from vasculum_embedder.sheets import Sheet

RANKS = ("order", "family", "genus", "species")
SOURCES = ("institutionCode", "camera")
_FOLDS = 5
_PROBES = {
    "linear": LogisticRegression(C=0.1, class_weight="balanced", max_iter=300),
    "SVM": LinearSVC(C=0.003, class_weight="balanced", random_state=0),
}

Figures = Iterator[tuple[str, float]]


def sample(sheets: Sequence[Sheet], limit: int) -> list[Sheet]:
    """Whole species, since a sheet whose kin were left out could have no right neighbour."""
    if len(sheets) <= limit:
        return list(sheets)
    groups = defaultdict(list)
    for sheet in sheets:
        groups[sheet.fact("species") or sheet.name].append(sheet)
    shuffled = random.Random(0).sample(list(groups.values()), len(groups))
    return [sheet for group in shuffled for sheet in group[: max(2, limit // 10)]][:limit]


def genus_pair(text: str, sheets: Sequence[Sheet]) -> tuple[str, str]:
    first, _, second = (name.strip().capitalize() for name in text.partition(","))
    counts = Counter(sheet.fact("genus") for sheet in sheets)
    if first == second or not (first and second) or min(counts[first], counts[second]) < _FOLDS:
        raise BadInput(
            f"A pair is two genera with {_FOLDS} or more sheets each, as in Eugenia,Syzygium; {text} is not."
        )
    return first, second


@dataclass(frozen=True)
class Evaluation:
    sheets: Sequence[Sheet]
    vectors: Tensor

    def figures(self, pairs: Sequence[tuple[str, str]] = ()) -> dict[str, float]:
        """A figure that the data cannot give is left out."""
        figures = []
        for rank in RANKS:
            known = self._where(self._repeated(rank))
            if len(set(known._column(rank))) > 1:
                figures += [*self._neighbours(rank), *known._probes(rank), known._silhouette(rank)]
        for source in SOURCES:
            figures += self._where(self._column(source) != "")._leakage(source)
        figures += (self._discrimination(pair) for pair in pairs)
        return {name: round(float(value), 3) for name, value in figures}

    def telling_pairs(self) -> list[tuple[str, str]]:
        """The most alike and the least alike of the 50 commonest genera."""
        genus = self._column("genus")
        names = [str(name) for name, count in Counter(genus[genus != ""]).most_common(50) if count >= _FOLDS]
        if len(names) < 2:
            return []
        centres = [self.vectors[genus == name].mean(0) for name in names]
        likeness, pairs = np.corrcoef(centres), np.transpose(np.triu_indices(len(names), 1))
        order = np.argsort(-likeness[tuple(pairs.T)])
        return list(dict.fromkeys((names[a], names[b]) for a, b in pairs[order[[0, -1]]]))

    def exciting(self, channel: int | None, count: int = 6) -> dict[str, Any]:
        """The sheets at both ends of a channel; by default of the one that varies most."""
        channel = int(self.vectors.std(0).argmax()) if channel is None else channel
        if channel >= self.vectors.shape[1]:
            raise BadInput(f"The channels are numbered from 0 to {self.vectors.shape[1] - 1}.")
        names = [self.sheets[index].name for index in np.argsort(-self.vectors[:, channel])]
        return {"channel": channel, "most": names[:count], "least": names[::-1][:count]}

    def _neighbours(self, rank: str) -> Figures:
        named = self._where(self._column(rank) != "")
        labels, asked = named._column(rank), named._repeated(rank)
        hits = (labels[named._nearest(6)] == labels[:, None])[asked]
        yield f"{rank}: nearest neighbour top-1", hits[:, 0].mean()
        yield f"{rank}: nearest neighbour top-6", hits.any(1).mean()

    def _probes(self, rank: str) -> Figures:
        herbarium = next((source for source in SOURCES if len(set(self._column(source)) - {""}) > 1), SOURCES[0])
        splits = {"random": None, "unseen species": "species", "unseen herbarium": herbarium}
        for split, group in splits.items():
            part = self._where(self._column(group) != "") if group else self
            fair = part._in_other_groups(rank, group) if group else np.ones(len(part.sheets), bool)
            if not fair.any():
                continue
            for probe in _PROBES:
                truth, predicted = part._column(rank)[fair], part._predictions(rank, probe, group)[fair]
                f1 = f1_score(truth, predicted, labels=np.unique(truth), average="macro")
                yield f"{rank}: {probe}, {split}, accuracy", (truth == predicted).mean()
                yield f"{rank}: {probe}, {split}, macro-F1", f1

    def _in_other_groups(self, rank: str, group: str) -> Tensor:
        """The sheets that a probe could name without their own group: not those of a genus with one species."""
        labels = self._column(rank)
        groups = Counter(label for label, _ in set(zip(labels, self._column(group), strict=True)))
        return np.array([groups[label] > 1 for label in labels], bool)

    def _predictions(self, rank: str, probe: str, group: str | None = None) -> Tensor:
        """Each sheet is named by a probe that has seen neither it nor any sheet of its group."""
        labels, groups = self._column(rank), self._column(group) if group else None
        if groups is None:
            folds = StratifiedKFold(min(_FOLDS, max(Counter(labels).values())), shuffle=True, random_state=0)
        else:
            folds = GroupKFold(min(_FOLDS, len(set(groups))))
        predicted = np.empty_like(labels)
        with warnings.catch_warnings(action="ignore"):  # of classes with fewer sheets than folds
            for train, test in folds.split(self.vectors, labels, groups):
                if len(set(labels[train])) == 1:
                    predicted[test] = labels[train[0]]
                    continue
                model = make_pipeline(StandardScaler(), _PROBES[probe]).fit(self.vectors[train], labels[train])
                predicted[test] = model.predict(self.vectors[test])
        return predicted

    def _silhouette(self, rank: str) -> tuple[str, float]:
        return f"{rank}: silhouette", silhouette_score(self.vectors, self._column(rank), metric="cosine")

    def _discrimination(self, pair: tuple[str, str]) -> tuple[str, float]:
        both = self._where(np.isin(self._column("genus"), pair))
        score = f1_score(both._column("genus"), both._predictions("genus", "linear"), average="macro")
        return f"pair: {pair[0]} or {pair[1]}, macro-F1", score

    def _leakage(self, source: str) -> Figures:
        sources = self._column(source)
        if len(set(sources)) < 2:
            return
        yield f"{source}: nearest neighbour has the same", (sources[self._nearest(1)[:, 0]] == sources).mean()
        named = self._where(self._repeated("species"))
        species, sources = named._column("species"), named._column(source)
        if len(set(sources)) > 1:
            alike, kin = (
                sum(n * (n - 1) for n in Counter(keys).values()) for keys in (species + "|" + sources, species)
            )
            yield f"{source}: the same in a perfect search", alike / kin
            yield (
                f"{source}: species top-1 among the others",
                (species[named._nearest(1, sources)[:, 0]] == species).mean(),
            )

    def _nearest(self, count: int, groups: Tensor | None = None) -> Tensor:
        """For each sheet, those most like it outside its own group."""
        groups = np.arange(len(self.sheets)) if groups is None else groups
        nearest = []
        for rows in np.array_split(np.arange(len(groups)), len(groups) // 1000 + 1):
            distance = np.where(groups[rows, None] == groups, np.inf, -self.vectors[rows] @ self.vectors.T)
            nearest.append(np.argsort(distance)[:, : min(count, len(groups) - 1)].copy())
        return np.concatenate(nearest)

    def _column(self, name: str) -> Tensor:
        return np.array([sheet.fact(name) for sheet in self.sheets], str)

    def _repeated(self, name: str) -> Tensor:
        values = self._column(name)
        _, which, counts = np.unique(values, return_inverse=True, return_counts=True)
        return np.asarray((values != "") & (counts[which] > 1))

    def _where(self, chosen: Tensor) -> "Evaluation":
        return Evaluation([self.sheets[index] for index in np.flatnonzero(chosen).tolist()], self.vectors[chosen])
