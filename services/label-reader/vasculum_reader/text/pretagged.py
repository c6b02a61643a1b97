"""A tagged sheet from fields that another engine has already told apart."""

from collections.abc import Mapping, Sequence

import numpy as np

from vasculum.reading import LabelKind
from vasculum_reader.names.checklist import Checklist
from vasculum_reader.page import Line, Page, Region
from vasculum_reader.text.document import Document
from vasculum_reader.text.features import featurize
from vasculum_reader.text.findings import Finding
from vasculum_reader.text.spans import TaggedSheet, tag_sheet
from vasculum_reader.text.tagger import Tagger, Tagging
from vasculum_reader.text.tags import KINDS, TERM_TAGS, Tag
from vasculum_reader.text.tokens import tokenize

_OF_A_SLIP = frozenset(("verbatimIdentification", "family", "identifiedBy", "dateIdentified", "typeStatus"))


def sheet_from_fields(labels: Sequence[Mapping[str, Line]], tagger: Tagger, checklist: Checklist | None) -> TaggedSheet:
    """The tagger still tells a name's Latin words from its authors, and English from other languages."""
    filled = [{term: each[term] for term in TERM_TAGS if term in each and each[term].text.strip()} for each in labels]
    regions = [Region([[line] for line in each.values()], next(iter(each.values())).box) for each in filled if each]
    document = Document(Page(regions))
    tokens = tokenize(document.text)
    if not tokens:
        return tag_sheet(document, tagger, checklist)
    features = featurize(tokens, checklist)
    guess = tagger.tag(features)
    run_of = np.searchsorted([run.start for run in document.runs], [token.start for token in tokens], "right") - 1
    tags = np.array([TERM_TAGS[term] for each in filled for term in each])[run_of]
    is_author = (guess.tags[:, Tag.AUTHOR] > guess.tags[:, Tag.TAXON]) & (np.diff(run_of, prepend=-1) == 0)
    tags[(tags == Tag.TAXON) & is_author] = Tag.AUTHOR
    kinds = np.array([KINDS.index(_kind(each)) for each in filled for _ in each])[run_of[features.row_starts]]
    known_tags, known_kinds = np.eye(len(Tag), dtype=np.float32)[tags], np.eye(len(KINDS), dtype=np.float32)[kinds]
    return TaggedSheet(document, tokens, Tagging(known_tags, known_kinds, np.zeros_like(guess.english), guess.english))


def _kind(fields: Mapping[str, Line]) -> LabelKind:
    if fields.keys() <= {"catalogNumber"}:
        return "barcode"
    return "collector" if fields.keys() - _OF_A_SLIP else "type" if "typeStatus" in fields else "determination"


def certainty(sheet: TaggedSheet, finding: Finding) -> float:
    seen = [each for span in finding.spans for each in sheet.document.certainties(span.start, span.end)] or [1.0]
    return min(finding.ceiling, (min(seen) + sum(seen) / len(seen)) / 2)
