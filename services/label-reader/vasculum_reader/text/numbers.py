"""The collector's own number for the gathering."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from rapidfuzz.distance import OSA

from vasculum_reader.text.findings import LEFT_OUT, Finding, choose, found, is_prompted, weight
from vasculum_reader.text.spans import Paper, Span, TaggedSheet
from vasculum_reader.text.tags import Tag
from vasculum_reader.values.catalogue import digits
from vasculum_reader.values.words import key, one_line

_NO_NUMBER = re.compile(r"(?i)s\W{0,2}n\W{0,2}[oº]?")
_AFTER_NAME = re.compile(
    r"(?:(?<=[^\W\d]{3})|(?<=[A-Z]\.)),?[ \t](\d{1,6})(?=,? (?:&|e|y|et|and|[A-Z]\w*[.,])|,?$|\t)", re.MULTILINE
)
_OF_OTHER_FIELDS = (Tag.DATE, Tag.DET_DATE, Tag.ELEVATION, Tag.COORDINATES, Tag.NUMBER)
_GARBLED = re.compile(r"[^\w .,:/()–-]|-/")
_IN_A_SERIES = re.compile(r"(?:[A-Z]{1,4}[ -]?)?(?:(?:\d\d){1,2}[-/])?\d+(?:-?[A-Za-z])?")
_MOST_NUMBERS = 30


def record_number(sheet: TaggedSheet, papers: Sequence[Paper]) -> Finding | None:
    numbers = [part for paper in papers for span in paper.tagged(Tag.NUMBER) for part in _single_numbers(sheet, span)]
    numbers += [span for paper in papers for span in _beside_collectors(sheet, paper)]
    stamped = [span for span in sheet.tagged(Tag.ACCESSION, Tag.CATALOG) if span.score > 0.8][:_MOST_NUMBERS]

    def support(span: Span) -> float:
        placed = 1 + 0.3 * is_prompted(sheet, span) + 0.4 * _follows_collector(sheet, span)
        return weight(span) * placed * span.paper.clarity * (1 - 0.5 * _is_the_sheets(sheet, span, stamped))

    weighted = [(support(span), span) for span in numbers[:_MOST_NUMBERS]]
    chosen = choose(weighted, lambda one, other: key(one.text).lstrip("0") == key(other.text).lstrip("0"))
    if not chosen:
        return None
    span, signals = chosen
    number = (
        "s.n." if _NO_NUMBER.fullmatch(span.text) else re.sub(r"[\s.]*([-/])[\s.]*", r"\1", _best_digits(sheet, span))
    )
    signals |= {
        "prompted": max(is_prompted(sheet, span), _follows_collector(sheet, span)),
        "regular": 1 if number.isdigit() else 0.7 * bool(_IN_A_SERIES.fullmatch(number)),
        "doubt": _is_the_sheets(sheet, span, stamped),
    }
    finding = found(sheet, "recordNumber", {"recordNumber": number}, [span], **signals)
    return replace(finding, ceiling=LEFT_OUT) if _GARBLED.search(number) else finding


def _single_numbers(sheet: TaggedSheet, span: Span) -> Iterator[Span]:
    text = re.sub(r" (?:e|y|et|and)$", "", span.text)
    if is_prompted(sheet, span) > 0.9:  # handwriting that was read in pieces
        text = re.sub(r"(?<=[\d-])\t(?=\d)", " ", text)
    for part in re.finditer(r"[^\W_](?:[^\n\t]{0,24}[^\W_])?", text):
        if re.search(r"\d", part[0]) or _NO_NUMBER.fullmatch(part[0]):
            yield sheet.span(span.tag, span.start + part.start(), span.start + part.end(), span.paper)


def _beside_collectors(sheet: TaggedSheet, paper: Paper) -> Iterator[Span]:
    """A number right after a collector's name, which the tagger left in the team or gave to no field."""
    for team in paper.tagged(Tag.COLLECTOR)[:6]:
        row_end = min(paper.end, team.end + 12)
        for match in _AFTER_NAME.finditer(sheet.text, team.start, row_end):
            start, end = match.span(1)
            taken = any(span.start <= start < span.end for span in paper.tagged(*_OF_OTHER_FIELDS))
            if start <= team.end + 3 and (end < row_end or end == paper.end) and not taken:
                yield Span(Tag.NUMBER, start, end, match[1], 0.8 * team.score, paper)


def _is_the_sheets(sheet: TaggedSheet, span: Span, stamped: Sequence[Span]) -> bool:
    """A herbarium's form often repeats the accession number under a plain "No."."""
    own = digits(span.text)
    others = (digits(each.text) for each in stamped if each.start >= span.end or each.end <= span.start)
    near = len(own) > 3 and any(OSA.distance(own, other) <= (len(own) > 4) for other in others)
    return near and _follows_collector(sheet, span) < 0.5


def _best_digits(sheet: TaggedSheet, span: Span) -> str:
    """A letter or a stroke among digits is taken for a digit where the ink allows it."""
    text = re.sub(r"(?<=\d)//(?=\d)", "11", span.text)
    for letter in re.finditer(r"(?<=[\d/])(?:[^\W\d]|/)(?=[\d/-])|^[lIO](?=\d)", text):
        spellings = [text[: letter.start()] + each + text[letter.end() :] for each in letter[0] + "0123456789"]
        if fits := sheet.document.likelihoods(span.start, span.end, spellings):
            text = max(zip((fits[0] - (2 if letter[0] == "/" else 4), *fits[1:]), spellings, strict=True))[1]
    return one_line(text)


def _follows_collector(sheet: TaggedSheet, span: Span) -> float:
    return min(1.0, sheet.mass(max(span.paper.start, span.start - 14), span.start, Tag.COLLECTOR) / 3)
