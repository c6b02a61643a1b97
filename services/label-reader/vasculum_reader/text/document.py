"""A page as one string, in which any stretch can be traced back to its ink."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from vasculum.reading import Box
from vasculum_reader.page import Line, Page
from vasculum_reader.text.tokens import REGION_BREAK, RUN_BREAK


class Run(NamedTuple):
    start: int
    line: Line
    region: int


class Document:
    def __init__(self, page: Page) -> None:
        self.page = page
        self.runs: list[Run] = []
        parts: list[str] = []
        size = 0
        for number, region in enumerate(page.regions):
            before = REGION_BREAK
            for row in () if region.kind in ("ruler", "chart") else region.rows:
                for line in row:
                    self.runs.append(Run(size + 1, line, number))
                    parts += [before, line.text]
                    size += 1 + len(line.text)
                    before = RUN_BREAK
                before = "\n" if before == RUN_BREAK else before
        self.text = "".join(parts)
        self._starts = [run.start for run in self.runs]

    def region_at(self, position: int) -> int:
        return self.runs[bisect_right(self._starts, position) - 1].region

    def certainties(self, start: int, end: int) -> list[float]:
        """Of the letters and digits, and of what could not be read at all. Empty for text that was typed in."""
        return [
            certainty
            for run, first, last in self._pieces(start, end)
            for character, certainty in zip(run.line.text[first:last], run.line.certainties[first:last], strict=False)
            if character.isalnum() or not certainty
        ]

    def likelihoods(self, start: int, end: int, candidates: Sequence[str]) -> Sequence[float] | None:
        """The recogniser's log probability of each spelling, where there is an image."""
        pieces = list(self._pieces(start, end))
        shares = [_divided(candidate, [last - first for _, first, last in pieces]) for candidate in candidates]
        totals = [0.0] * len(candidates)
        for n, (run, first, last) in enumerate(pieces):
            if not run.line.likelihoods:
                return None
            spellings = list(dict.fromkeys(parts[n] for parts in shares))
            fits = dict(zip(spellings, run.line.likelihoods(first, last, spellings), strict=True))
            totals = [total + fits[parts[n]] for total, parts in zip(totals, shares, strict=True)]
        return totals if pieces else None

    def boxes(self, start: int, end: int) -> list[Box]:
        return [
            _part_of(run.line, run.line.box, first, last, self.page.regions[run.region].rotation)
            for run, first, last in self._pieces(start, end)
            if run.line.box
        ]

    def _pieces(self, start: int, end: int) -> Iterator[tuple[Run, int, int]]:
        for run in self.runs[max(0, bisect_right(self._starts, start) - 1) : bisect_right(self._starts, end - 1)]:
            first, last = max(0, start - run.start), min(len(run.line.text), end - run.start)
            if first < last:
                yield run, first, last


def _divided(spelling: str, lengths: Sequence[int]) -> list[str]:
    """A part for each run: word by word where that fits, or else in proportion to what was read."""
    if len(words := spelling.split()) == len(lengths):
        return words
    cuts = [round(len(spelling) * upto / sum(lengths)) for upto in accumulate(lengths)]
    return [spelling[first:last] for first, last in pairwise([0, *cuts])]


def _part_of(line: Line, box: Box, first: int, last: int, rotation: int) -> Box:
    offsets = line.offsets
    if len(offsets) != len(line.text):
        return box
    begin = (offsets[first - 1] + offsets[first]) / 2 if first else 0.0
    finish = (offsets[last - 1] + offsets[last]) / 2 if last < len(offsets) else 1.0
    quarter = round(rotation / 90) % 4
    if quarter >= 2:
        begin, finish = 1 - finish, 1 - begin
    left, top, right, bottom = box
    if quarter % 2:
        top, bottom = top + begin * (bottom - top), top + finish * (bottom - top)
    else:
        left, right = left + begin * (right - left), left + finish * (right - left)
    return round(left, 4), round(top, 4), round(right, 4), round(bottom, 4)
