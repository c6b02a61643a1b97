"""Chooses among the tokens that keep the output a well-formed record, whatever the model prefers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

Fault: TypeAlias = Literal["loop", "length"]

_LOOP_TOKENS, _LOOP_TURNS, _LONGEST_TURN = 16, 3, 40


@dataclass(frozen=True)
class Tags:
    """The ids of the tokens that give a record its structure."""

    end: int
    pairs: Mapping[str, tuple[int, int]]
    """Each key's opening and closing token."""

    @property
    def ids(self) -> list[int]:
        return [self.end, *(token for pair in self.pairs.values() for token in pair)]


class Odds(NamedTuple):
    """What the model expects next: its best token of text, and the probability of that and of each tag."""

    text_token: int
    text: float
    tags: Mapping[int, float]


@dataclass
class Span:
    key: str
    probability: float
    """That of its least likely token, tags included, among all tokens and not only those allowed."""
    tokens: list[int] = field(default_factory=list)
    fault: Fault | None = "length"


class RecordWriter:
    """Keys come in any order, each at most once. Text stands only between a key's two tags."""

    def __init__(self, tags: Tags) -> None:
        self._tags, self._unused = tags, {pair[0]: key for key, pair in tags.pairs.items()}
        self._open: Span | None = None
        self.spans: list[Span] = []
        self.finished = False

    def choose(self, odds: Odds) -> int:
        if self.finished:
            return self._tags.end
        return self._within(self._open, odds) if self._open else self._between(odds)

    def _between(self, odds: Odds) -> int:
        token = max((self._tags.end, *self._unused), key=odds.tags.__getitem__)
        self.finished = token == self._tags.end
        if not self.finished:
            self._open = Span(self._unused.pop(token), odds.tags[token])
            self.spans.append(self._open)
        return token

    def _within(self, span: Span, odds: Odds) -> int:
        close = self._tags.pairs[span.key][1]
        looping = ends_in_loop(span.tokens)
        # Any tag is a wish to leave the field, and the only way out is to close it.
        if looping or max(odds.tags.values()) >= odds.text:
            span.probability = min(span.probability, odds.tags[close])
            span.fault, self._open = "loop" if looping else None, None
            return close
        span.probability = min(span.probability, odds.text)
        span.tokens.append(odds.text_token)
        return odds.text_token


def ends_in_loop(tokens: Sequence[int]) -> bool:
    """Long enough that the zeros of a catalogue number do not count."""
    for turn in range(1, min(_LONGEST_TURN, len(tokens) // _LOOP_TURNS) + 1):
        length = max(_LOOP_TOKENS, turn * _LOOP_TURNS)
        if length <= len(tokens) and tokens[-length:-turn] == tokens[turn - length :]:
            return True
    return False
