"""From the tagger's probabilities to labels, and the stretches of text on them."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise

import numpy as np

from vasculum.reading import LabelKind
from vasculum_reader.names.checklist import Checklist
from vasculum_reader.text.boundaries import AIDS, opening_rows
from vasculum_reader.text.document import Document
from vasculum_reader.text.features import Features, featurize
from vasculum_reader.text.prompts import follow_prompts
from vasculum_reader.text.tagger import Floats, Tagger, Tagging
from vasculum_reader.text.tags import KINDS, Tag
from vasculum_reader.text.tokens import Gap, Token, tokenize

_CHANGE_COST = {Gap.NONE: 2.0, Gap.SPACE: 1.0}
_BOUND = re.compile(r"[^\W\d]-(?=[^\W\d])|\b(?:[A-Z]|S[Tt]|Mt)\. ?(?=[A-Z])")
"""Deux-Montagnes, D. Burch, St. George."""
_MANY_AID_ROWS = 6


@dataclass(frozen=True, eq=False)
class Paper:
    """One label, slip or stamp."""

    kind: LabelKind
    start: int
    end: int
    kinds: dict[LabelKind, float]
    english: float
    clarity: float
    """How sure the tagger is of its words, on average. Low for garbled text."""
    spans: list["Span"] = field(default_factory=list)

    def tagged(self, *tags: Tag) -> list["Span"]:
        return [span for span in self.spans if span.tag in tags]


@dataclass(frozen=True)
class Span:
    tag: Tag
    """TAXON covers a whole name, with its authors."""
    start: int
    end: int
    text: str
    score: float
    paper: Paper = field(repr=False)


class TaggedSheet:
    def __init__(self, document: Document, tokens: Sequence[Token], tagging: Tagging) -> None:
        self.document, self.text, self.tokens = document, document.text, tokens
        self.probabilities = tagging.tags
        self._starts = [token.start for token in tokens]
        self._fields = tagging.tags.copy()
        self._fields[:, Tag.TAXON] += self._fields[:, Tag.AUTHOR]
        self._fields[:, Tag.AUTHOR] = 0
        lengths = np.array([0, *(len(token.text) if token.text.isalnum() else 0.2 for token in tokens)])
        self._letters_before: list[float] = lengths.cumsum().tolist()
        self._mass_before: list[list[float]] = (np.pad(self._fields, ((1, 0), (0, 0))).T * lengths).cumsum(1).tolist()
        self.papers: list[Paper] = []
        if not tokens:
            return
        tags = _likeliest_tags(self._fields, self.text, tokens)
        rows = [n for n, token in enumerate(tokens) if token.gap >= Gap.ROW]
        opening = opening_rows(tagging, rows, tokens)
        for first_row, end_row in pairwise([*opening, len(rows)]):
            bounds = [*rows[first_row:end_row], rows[end_row] if end_row < len(rows) else len(tokens)]
            paper = self._paper(bounds, tagging.kinds[first_row:end_row], tagging.english[first_row:end_row])
            for tag, same in groupby(range(bounds[0], bounds[-1]), tags.__getitem__):
                members = list(same)
                paper.spans.append(self.span(Tag(tag), tokens[members[0]].start, tokens[members[-1]].end, paper))
            self.papers.append(paper)

    def tagged(self, *tags: Tag) -> list[Span]:
        return [span for paper in self.papers for span in paper.spans if span.tag in tags]

    def span(self, tag: Tag, start: int, end: int, paper: Paper) -> Span:
        return Span(tag, start, end, self.text[start:end], self.share(start, end, tag), paper)

    def within(self, start: int, end: int) -> slice:
        """The tokens that begin in a stretch of text."""
        first = bisect_left(self._starts, start)
        return slice(first, bisect_left(self._starts, end, first))

    def share(self, start: int, end: int, *tags: Tag) -> float:
        """The probability of the tags, averaged over the stretch's letters."""
        part = self.within(start, end)
        return self.mass(start, end, *tags) / (self._letters_before[part.stop] - self._letters_before[part.start] or 1)

    def mass(self, start: int, end: int, *tags: Tag) -> float:
        """How many of the stretch's letters are expected to bear the tags."""
        part = self.within(start, end)
        return sum(self._mass_before[tag][part.stop] - self._mass_before[tag][part.start] for tag in tags)

    def edge_certainty(self, span: Span) -> float:
        """How sure the tagger is that the words on either side of the span's ends lie on their own sides."""
        part = self.within(span.start, span.end)
        around = range(max(0, part.start - 3), min(len(self.tokens), part.stop + 3))
        words = (n for n in around if self.tokens[n].text.isalnum())
        return min((abs(2 * float(self._fields[n, span.tag]) - 1) for n in words), default=1) / 2 + 0.5

    def _paper(self, bounds: list[int], kinds: Floats, english: Floats) -> Paper:
        weights = np.diff(bounds) / (bounds[-1] - bounds[0])
        shares = dict(zip(KINDS, (weights @ kinds).tolist(), strict=True))
        start, end = self.tokens[bounds[0]].start, self.tokens[bounds[-1] - 1].end
        seen = self.document.page.regions[self.document.region_at(start)].kind
        kind = max(shares, key=shares.__getitem__)
        clarity = float(self._fields[bounds[0] : bounds[-1]].max(1).mean())
        return Paper(
            seen if seen and kind != "collector" else kind, start, end, shares, float(weights @ english), clarity
        )


def tag_sheet(document: Document, tagger: Tagger, checklist: Checklist | None) -> TaggedSheet:
    tokens = tokenize(document.text)
    if not tokens:
        return TaggedSheet(document, tokens, Tagging(*[np.zeros((0, len(Tag)), np.float32)] * 4))
    features = featurize(tokens, checklist)
    tagging = tagger.tag(features)
    lengths = np.diff(features.row_starts, append=len(tokens))
    wordless = np.minimum.reduceat(tagging.tags[:, Tag.OTHER], features.row_starts) > 0.7
    kept = ~(wordless & (tagging.kinds[:, AIDS].sum(1) > 0.7))
    # A chart's numbers, read amid a label, hide its rows from each other.
    if kept.any() and (~kept).sum() >= _MANY_AID_ROWS:
        words = np.repeat(kept, lengths)
        closer = tagger.tag(
            Features(features.spellings[words], features.flags[words], np.cumsum(lengths[kept]) - lengths[kept])
        )
        tagging.tags[words], tagging.kinds[kept], tagging.english[kept] = closer.tags, closer.kinds, closer.english
        tagging.opens_label[kept] = closer.opens_label
    follow_prompts(tagging.tags, tokens)
    return TaggedSheet(document, tokens, tagging)


def _change_costs(text: str, tokens: Sequence[Token]) -> list[float]:
    """The cost of beginning another field at each token: little beside a mark, unless it holds a name together."""
    bound = {at for found in _BOUND.finditer(text) for at in range(found.start() + 1, found.end() + 1)}
    costs, after_word = [], False
    for token in tokens:
        is_word = token.text.isalnum()
        plain = _CHANGE_COST.get(token.gap, 0.0) if after_word and is_word else 0.3
        costs.append(_CHANGE_COST.get(token.gap, 0.0) if token.start in bound else plain)
        after_word = is_word
    return costs


def _likeliest_tags(probabilities: Floats, text: str, tokens: Sequence[Token]) -> list[int]:
    """Viterbi over each token's three best tags."""
    best = np.argsort(-probabilities, axis=1)[:, :3]
    costs = -np.log(np.take_along_axis(probabilities, best, axis=1) + 1e-9)
    totals: dict[int, float] = {0: 0.0}
    came_from: list[dict[int, int]] = []
    for change, tags, own in zip(_change_costs(text, tokens), best.tolist(), costs.tolist(), strict=True):
        leader = min(totals, key=totals.__getitem__)
        sources = {tag: tag if totals.get(tag, np.inf) <= totals[leader] + change else leader for tag in tags}
        totals = {
            tag: totals[sources[tag]] + change * (sources[tag] != tag) + cost
            for tag, cost in zip(tags, own, strict=True)
        }
        came_from.append(sources)
    path = [min(totals, key=totals.__getitem__)]
    for sources in reversed(came_from[1:]):
        path.append(sources[path[-1]])
    return path[::-1]
