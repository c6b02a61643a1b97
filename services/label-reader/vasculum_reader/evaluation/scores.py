"""Sets each sheet's reading beside its truth, and adds the comparisons up."""

import re
import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from pydantic import BaseModel
from rapidfuzz.distance import Levenshtein

from vasculum.darwin_core import TERMS, Value
from vasculum.errors import BadInput
from vasculum.reading import Reading
from vasculum_reader.engines.fields import ENGINE_TERMS
from vasculum_reader.engines.support import same
from vasculum_reader.evaluation.spelling import NUMBERS
from vasculum_reader.evaluation.ted import ted_accuracy
from vasculum_reader.evaluation.truth import Transcribed

_LABEL_TERMS = (*ENGINE_TERMS, *NUMBERS, "scientificName", "eventDate", "countryCode", "verbatimLocality")


@dataclass(frozen=True)
class Comparison:
    sheet: Transcribed
    truth: dict[str, str]
    found: dict[str, str]
    text: str
    ted: float


class ErrorRates(BaseModel):
    characters: float | None
    words: float | None


class TermScore(BaseModel):
    in_truth: int
    filled: int
    precision: float | None
    recall: float | None
    f1: float | None
    exact: float | None
    error_rates: ErrorRates


class Spread(BaseModel):
    mean: float
    lower_quartile: float
    median: float
    upper_quartile: float


class Scores(BaseModel):
    sheets: int
    ted: Spread
    terms: dict[str, TermScore]
    all_terms: TermScore
    text: ErrorRates


def scored_terms(sheets: Sequence[Transcribed], asked: Sequence[str] = ()) -> list[str]:
    """By default, every term in the truth that a label can show."""
    present = {term for sheet in sheets for term in sheet.record}
    if missing := [term for term in asked if term not in present]:
        raise BadInput(f"The truth has no value for {missing[0]}. It has {', '.join(sorted(present))}.")
    terms = [term for term in TERMS if term in present and term in (asked or _LABEL_TERMS)]
    if not terms:
        raise BadInput("The truth has no term that a label shows, such as scientificName or locality.")
    return terms


def compare(sheet: Transcribed, reading: Reading, terms: Sequence[str]) -> Comparison:
    date = re.match(r"[\d-]*", str(reading.record.get("eventDate", "")))
    parts = dict(zip(("year", "month", "day"), date[0].split("-") if date else (), strict=False))
    read = {term: value for term, value in {**parts, **reading.record}.items() if value != ""}
    truth = {term: _written(term, sheet.record[term]) for term in terms if term in sheet.record}
    found = {term: _written(term, read[term], sheet.record.get(term)) for term in terms if term in read}
    return Comparison(sheet, truth, found, reading.text, ted_accuracy(found, truth))


def summarise(comparisons: Sequence[Comparison], terms: Sequence[str]) -> Scores:
    teds = [each.ted for each in comparisons]
    lower, median, upper = np.percentile(teds, (25, 50, 75))
    pairs = {
        term: [(term, each.found.get(term, ""), each.truth.get(term, "")) for each in comparisons] for term in terms
    }
    texts = [(each.text, each.sheet.text) for each in comparisons]
    return Scores(
        sheets=len(comparisons),
        ted=Spread(mean=statistics.fmean(teds), lower_quartile=lower, median=median, upper_quartile=upper),
        terms={term: _term_score(pairs[term]) for term in terms},
        all_terms=_term_score([pair for term in terms for pair in pairs[term]]),
        text=_error_rates(texts if any(found for found, _ in texts) else []),
    )


def table_rows(scores: Scores) -> list[list[str]]:
    """The scores by term, under a header, as the terminal and the report show them."""
    rows = [["Term", "In truth", "Filled", "Precision", "Recall", "F1", "Exact", "CER", "WER"]]
    named: Mapping[str, TermScore] = {**scores.terms, "All terms": scores.all_terms}
    for name, score in named.items():
        shares = (score.precision, score.recall, score.f1, score.exact, *dict(score.error_rates).values())
        rows.append([name, str(score.in_truth), str(score.filled), *("-" if x is None else f"{x:.3f}" for x in shares)])
    return rows


def headlines(scores: Scores) -> list[str]:
    ted, text = scores.ted, scores.text
    lines = [
        f"TED accuracy on {scores.sheets} sheets: mean {ted.mean:.3f}, median {ted.median:.3f}, "
        f"quartiles {ted.lower_quartile:.3f} and {ted.upper_quartile:.3f}"
    ]
    if text.characters is not None:
        lines.append(f"Whole text: character error rate {text.characters:.3f}, word error rate {text.words:.3f}")
    return lines


def _written(term: str, value: Value, like: str | None = None) -> str:
    """A number has one spelling, and no more decimals than the truth."""
    text = " ".join(str(value).split())
    if term not in NUMBERS or not re.fullmatch(r"[-+]?\d+(\.\d+)?", text):
        return text
    decimals = len((like or text).partition(".")[2])
    return f"{round(float(text), decimals):.12g}"


def _term_score(pairs: Sequence[tuple[str, str, str]]) -> TermScore:
    in_truth, filled = sum(bool(truth) for _, _, truth in pairs), sum(bool(found) for _, found, _ in pairs)
    both = [(term, found, truth) for term, found, truth in pairs if found and truth]
    right = sum(found == truth if term in NUMBERS else same(found, truth) for term, found, truth in both)
    return TermScore(
        in_truth=in_truth,
        filled=filled,
        precision=_share(right, filled),
        recall=_share(right, in_truth),
        f1=_share(2 * right, filled + in_truth),
        exact=_share(sum(found == truth for _, found, truth in both), in_truth),
        error_rates=_error_rates([(found, truth) for _, found, truth in pairs]),
    )


def _error_rates(pairs: Sequence[tuple[str, str]]) -> ErrorRates:
    """Edits over the truth's length, where there is a truth. A line break counts as a space."""
    words = [(found.split(), truth.split()) for found, truth in pairs if truth.strip()]
    letters = [(" ".join(found), " ".join(truth)) for found, truth in words]
    return ErrorRates(characters=_edit_share(letters), words=_edit_share(words))


def _edit_share(pairs: Sequence[tuple[Sequence[str], Sequence[str]]]) -> float | None:
    return _share(sum(Levenshtein.distance(*pair) for pair in pairs), sum(len(truth) for _, truth in pairs))


def _share(part: int, whole: int) -> float | None:
    return part / whole if whole else None
