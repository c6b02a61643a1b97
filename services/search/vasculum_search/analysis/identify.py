"""Names a plant from its vector, and shows the sheets that argue for each name."""

import threading
import time
from collections import OrderedDict
from dataclasses import dataclass, field
from itertools import islice

import numpy as np

from vasculum.api.curation import Candidate, Disagreement, Identification
from vasculum.api.search import Hit
from vasculum.taxa import RANKS, Rank, Taxon, taxon_of
from vasculum.wire import Vectors
from vasculum.wire.analysis import IdentifyRequest
from vasculum_search.analysis.classifier import VOTERS, Classifier, fit_classifier
from vasculum_search.analysis.sheets import read_sheets
from vasculum_search.index.payload import DETERMINED, tagged, taxon_in
from vasculum_search.index.store import Condition, Index, OneOf, Rows, Scored, Store
from vasculum_search.specimens import hit_of, nearest_others, one_vector

_CANDIDATES = 5
_SUPPORT = 5
_KEPT_CLASSIFIERS = 8
_FITTED_WHILE_WAITING = 5000  # sheets; a larger classifier goes on serving while the next is fitted
_LEAST_SHEETS_TO_DISAGREE = 4


@dataclass
class _Cached:
    """The classifier of some collections. It is derived from the index, so each replica may hold its own."""

    classifier: Classifier | None = None
    revision: str | None = None
    not_before: float = 0.0
    fitting: threading.Lock = field(default_factory=threading.Lock)

    def current(self, index: Index, request: IdentifyRequest) -> Classifier | None:
        if self.revision != request.revision:
            if not self.classifier or len(self.classifier.members) <= _FITTED_WHILE_WAITING:
                self._fit(index, request)
            elif time.monotonic() > self.not_before and not self.fitting.locked():
                threading.Thread(target=self._fit, args=(index, request), daemon=True).start()
        return self.classifier

    def _fit(self, index: Index, request: IdentifyRequest) -> None:
        with self.fitting:
            if self.revision != request.revision:
                started = time.monotonic()
                sheets = read_sheets(index, [OneOf("collection", request.collections), DETERMINED])
                self.classifier, self.revision = fit_classifier(sheets), request.revision
                self.not_before = started + 10 * (time.monotonic() - started)  # a tenth of the time, at most


class Identifier:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._cache: OrderedDict[tuple[str, ...], _Cached] = OrderedDict()
        self._caching = threading.Lock()

    def identify(self, vectors: Vectors, request: IdentifyRequest) -> Identification:
        index = self._store.find(vectors.space) if request.collections else None
        vector = one_vector(vectors, index)
        classifier = self._cached(vectors.space, request).current(index, request) if index else None
        if not index or not classifier:
            return Identification(unknown=True, reason="There are no determined sheets of two taxa to compare with.")
        question = _Question(index, request, vector / max(np.linalg.norm(vector), np.float32(1e-12)))
        neighbours = question.nearest([DETERMINED], VOTERS)
        if not neighbours or neighbours[0].score < classifier.least_similarity:
            return Identification(unknown=True, reason="No determined sheet is close to this one.")
        if request.method == "linear":
            member = (request.exclude.collection, request.exclude.id) if request.exclude else None
            probabilities = classifier.by_head(question.vector, member)
        else:
            probabilities = classifier.by_vote((taxon_in(payload), score) for payload, score in neighbours)
        ranked = {rank: classifier.ranked(probabilities, rank) for rank in RANKS}
        family, genus, species = (question.candidates(rank, ranked[rank]) for rank in RANKS)
        disagreement = _disagreement(taxon_of(request.record), ranked, classifier)
        return Identification(unknown=False, family=family, genus=genus, species=species, disagreement=disagreement)

    def _cached(self, space: str, request: IdentifyRequest) -> _Cached:
        key = (space, *sorted(request.collections))
        with self._caching:
            self._cache[key] = cached = self._cache.pop(key, None) or _Cached()
            if len(self._cache) > _KEPT_CLASSIFIERS:
                self._cache.popitem(last=False)
        return cached


@dataclass(frozen=True)
class _Question:
    index: Index
    request: IdentifyRequest
    vector: Rows

    def nearest(self, where: list[Condition], limit: int) -> list[Scored]:
        within = [OneOf("collection", self.request.collections), *where]
        return nearest_others(self.index, self.vector, within, limit, self.request.exclude)

    def candidates(self, rank: Rank, ranked: dict[str, float]) -> list[Candidate]:
        return [
            Candidate(name=name, probability=probability, support=self._support(tagged(rank, name)))
            for name, probability in islice(ranked.items(), _CANDIDATES)
        ]

    def _support(self, named: Condition) -> list[Hit]:
        found = self.nearest([named, tagged("type", "type")], _SUPPORT - 2) + self.nearest([named], _SUPPORT)
        return list({(hit.collection, hit.id): hit for hit in map(hit_of, found)}.values())[:_SUPPORT]


def _disagreement(label: Taxon, ranked: dict[Rank, dict[str, float]], classifier: Classifier) -> Disagreement | None:
    """Only where the label's taxon is known well enough that the image could have been recognised as it."""
    for rank in RANKS:
        name, (best, probability) = label.at(rank), next(iter(ranked[rank].items()), ("", 0.0))
        if rank == "family" and label.genus == next(iter(ranked["genus"]), None):
            continue  # the same genus under another name for its family, such as Compositae
        well_known = classifier.sheets_named[name] >= _LEAST_SHEETS_TO_DISAGREE
        if well_known and probability >= 0.5 and ranked[rank].get(name, 0) < probability / 20:
            return Disagreement(rank=rank, label=name, image=best, probability=probability)
    return None
