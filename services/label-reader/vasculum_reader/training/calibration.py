"""Learns how far each signal can be trusted, from readings whose truth is known."""

from collections.abc import Iterable, Iterator
from typing import TypeAlias

import numpy as np

from vasculum.reading import ReadingOptions
from vasculum_reader.names.checklist import Checklist
from vasculum_reader.text.assembly import Analysis
from vasculum_reader.text.confidence import Calibrator, inputs
from vasculum_reader.text.document import Document
from vasculum_reader.text.interpreter import analyse
from vasculum_reader.text.spans import tag_sheet
from vasculum_reader.text.tagger import Tagger
from vasculum_reader.training.transcriptions import Transcription, agrees

Outcome: TypeAlias = tuple[dict[str, float], bool]

# A weight is drawn towards what common sense expects of it, and a field's own weight more firmly towards nothing.
_EXPECTED = {
    **{"bias": 0.5, "tagger": 2.0, "worst_letter": 1.0, "mean_letter": 1.0, "listed": 1.0, "repeated": 0.5},
    **{"regular": 0.5, "edges": 0.5, "rival": -1.5, "doubt": -1.5, "missed": -1.0, "corrected": -0.5, "unlisted": -1.0},
}
_SHARED_PULL, _OWN_PULL = 1.0, 2.0


def analysis_of(sheet: Transcription, tagger: Tagger, checklist: Checklist | None) -> Analysis:
    return analyse(tag_sheet(Document(sheet.page), tagger, checklist), checklist, ReadingOptions())


def outcomes(analysis: Analysis, sheet: Transcription) -> Iterator[Outcome]:
    for finding in analysis.findings:
        if (right := agrees(finding.field, finding.terms, sheet.record)) is not None:
            yield inputs(finding), right


def calibrate(known: Iterable[Outcome]) -> Calibrator:
    """Logistic regression by Newton's method."""
    rows, rights = zip(*known, strict=True)
    names = sorted({name for row in rows for name in row})
    signals = np.array([[row.get(name, 0) for name in names] for row in rows])
    pull = np.array([_OWN_PULL if "." in name else _SHARED_PULL for name in names])
    expected = np.array([_EXPECTED.get(name, 0) for name in names])
    weights = np.zeros(len(names))
    for _ in range(12):
        chances = 1 / (1 + np.exp(-signals @ weights))
        slope = signals.T @ (chances - rights) + pull * (weights - expected)
        weights -= np.linalg.solve((signals.T * chances * (1 - chances)) @ signals + np.diag(pull), slope)
    return Calibrator({name: round(weight, 3) for name, weight in zip(names, weights.tolist(), strict=True)})
