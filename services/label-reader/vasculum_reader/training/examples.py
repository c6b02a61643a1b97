"""Tagged text to learn from: synthetic sheets, and real text aligned with what a catalogue says of it."""

import random
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from vasculum_reader.names.checklist import Checklist
from vasculum_reader.synthetic import Material, make_labels, make_ocr_text
from vasculum_reader.text.document import Document
from vasculum_reader.text.features import Features, featurize
from vasculum_reader.text.tags import KINDS
from vasculum_reader.text.tokens import tokenize
from vasculum_reader.training.alignment import allowed_tags
from vasculum_reader.training.transcriptions import Transcription

UNKNOWN = -1
_WITH_CHECKLIST = 0.65


@dataclass(frozen=True)
class Example:
    features: Features
    allowed: NDArray[np.int32]
    """For each token, one bit for each tag that it may have."""
    of_rows: NDArray[np.int8]
    """For each row: its label's kind, whether it opens the label, and whether the label is in English."""


def synthetic_examples(material: Material, checklist: Checklist | None, rng: random.Random) -> Iterator[Example]:
    while True:
        rows = make_ocr_text(make_labels(material, rng), material, rng)
        tokens = tokenize("".join(row.marked.text + row.after for row in rows))
        if not tokens:
            continue
        features = featurize(tokens, checklist if rng.random() < _WITH_CHECKLIST else None)
        tags = np.frombuffer(b"".join(row.marked.tags + bytes(len(row.after)) for row in rows), np.uint8)
        starts = np.array([token.start for token in tokens])
        row_ends = np.cumsum([len(row.marked.text + row.after) for row in rows])
        truths = np.array([(KINDS.index(r.label.kind), r.opens_label, r.label.language == "en") for r in rows], np.int8)
        of_rows = truths[np.searchsorted(row_ends, starts[features.row_starts], side="right")]
        yield Example(features, 1 << tags[starts].astype(np.int32), of_rows)


def real_examples(sheets: Iterable[Transcription], checklist: Checklist | None) -> Iterator[Example]:
    """Each sheet with the checklist and without."""
    for sheet in sheets:
        text = Document(sheet.page).text
        if tokens := tokenize(text):
            allowed = allowed_tags(text, tokens, sheet.record)
            for features in (featurize(tokens, checklist), featurize(tokens, None)):
                yield Example(features, allowed, np.full((len(features.row_starts), 3), UNKNOWN, np.int8))
