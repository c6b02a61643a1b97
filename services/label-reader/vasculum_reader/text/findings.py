"""A value found on the sheet, with what speaks for and against it."""

import dataclasses
import math
from collections.abc import Callable, Sequence
from typing import TypeVar

from vasculum.darwin_core import Record
from vasculum.reading import Barcode, Origin
from vasculum.text import plain_words
from vasculum_reader.text.spans import Span, TaggedSheet
from vasculum_reader.text.tags import Tag
from vasculum_reader.values.gazetteer import gazetteer

LEFT_OUT, NOT_SURE, NEARLY_SURE = 0.45, 0.6, 0.85
_FAINT = 0.9
Value = TypeVar("Value")


@dataclasses.dataclass
class Finding:
    field: str
    """The term under which its confidence was learned; empty where `ceiling` is the confidence."""
    terms: Record
    spans: Sequence[Span]
    signals: dict[str, float] = dataclasses.field(default_factory=dict)
    origin: Origin = "read"
    ceiling: float = 1.0
    """Where a rule says that the value cannot be sure, however well it was read."""
    origins: dict[str, Origin] = dataclasses.field(default_factory=dict)
    """For the terms whose origin differs."""
    barcode: Barcode | None = None


def found(sheet: TaggedSheet, name: str, terms: Record, spans: Sequence[Span], **signals: float) -> Finding:
    """Adds the signals that every value has: the tagger's and the recogniser's certainty."""
    size = sum(len(span.text) for span in spans)
    score = sum(span.score * len(span.text) for span in spans) / size
    common = {"tagger": log_odds(score), "clarity": log_odds(spans[0].paper.clarity), "length": math.log(size) - 2.5}
    common["edges"] = log_odds(min(sheet.edge_certainty(span) for span in spans))
    common["collectors_label"] = spans[0].paper.kinds["collector"] - 1
    seen = [each for span in spans for each in sheet.document.certainties(span.start, span.end)]
    if not seen:
        return Finding(name, terms, spans, common | signals)
    # Faint letters matter less where they spell something that a list knows.
    listed, worst, mean = signals.get("listed"), min(seen), sum(seen) / len(seen)
    heed = (0.6 if signals.get("corrected") else 0.3) if listed else 0.5 if signals.get("familiar") else 1
    common |= {"seen": 1, "worst_letter": heed * log_odds(worst), "mean_letter": heed * (log_odds(mean) - 1)}
    return Finding(name, terms, spans, common | signals, ceiling=1 if listed or mean > _FAINT else NEARLY_SURE)


def familiarity(text: str) -> dict[str, float]:
    """Signals of how many of the words occur in the names of towns, as most surnames do and few misreadings."""
    known = [gazetteer().has_word(word) for word in plain_words(text) if len(word) > 2 and word.isalpha()]
    return {"familiar": all(known), "strange": 1 - sum(known) / len(known)} if known else {}


def log_odds(probability: float) -> float:
    """Scaled to run from about -1 to 1."""
    clipped = min(max(probability, 0.003), 0.997)
    return math.log(clipped / (1 - clipped)) / 5


def weight(span: Span) -> float:
    """How far a span counts as a statement about the collection event."""
    return span.score * (0.3 + 0.7 * span.paper.kinds["collector"])


def is_prompted(sheet: TaggedSheet, span: Span) -> float:
    first = sheet.within(span.start, span.end).start
    return float(sheet.probabilities[max(0, first - 3) : first, Tag.PROMPT].max(initial=0))


def choose(
    candidates: Sequence[tuple[float, Value]], same: Callable[[Value, Value], bool]
) -> tuple[Value, dict[str, float]] | None:
    """The best supported of weighted values, with the weight of its repeats and of its best rival."""
    best = sorted(candidates, key=lambda each: -each[0])[:8]
    if not best:
        return None
    support = [
        own + 0.5 * sum(w for w, other in best if other is not value and same(value, other)) for own, value in best
    ]
    own, value = best[support.index(max(support))]
    rival = max((w for w, other in best if not same(value, other)), default=0.0)
    return value, {"repeated": min(1.0, 2 * (max(support) - own)), "rival": min(1.0, rival / max(own, 1e-6))}
