"""The sheet's own numbers: from its barcodes, or else as printed."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from rapidfuzz.distance import OSA

from vasculum.darwin_core import Record
from vasculum.reading import Barcode
from vasculum_reader.text.findings import LEFT_OUT, NEARLY_SURE, NOT_SURE, Finding, choose, found
from vasculum_reader.text.spans import Span, TaggedSheet
from vasculum_reader.text.tags import Tag
from vasculum_reader.values.catalogue import catalog_number, digits, find_by_pattern
from vasculum_reader.values.words import one_line

_DECODED = 0.995
_SQUARE = re.compile(r"(?i)matrix|qr|aztec")
_GARBLED = re.compile(r"[^A-Za-z\d .:/_-]|^[a-z]|\d[a-z]\d")
_FEWEST_DIGITS = 4


def catalog_numbers(sheet: TaggedSheet, pattern: str | None, warnings: list[str]) -> Iterator[Finding]:
    coded = _coded(sheet.document.page.barcodes, pattern)
    own = {number: barcode for number, (barcode, fits) in coded.items() if fits}
    printed = _printed(sheet, Tag.CATALOG)
    as_printed = _from_print(sheet, _fitting(sheet, pattern) if pattern else printed, bool(pattern))
    finding = _from_barcodes(own, warnings) if own else as_printed
    if finding and as_printed and not pattern and _is_a_digitisers(finding, as_printed, printed):
        finding = replace(as_printed, ceiling=NEARLY_SURE)
    if finding:
        yield finding
    number = str(finding.terms["catalogNumber"]) if finding else None
    spans = [
        s
        for s in (*printed, *_printed(sheet, Tag.ACCESSION))[:20]
        if s.score > 0.7 and not (number and _same(s.text, number))
    ]
    others: list[str] = []
    for text in (*coded, *(one_line(span.text) for span in spans)):
        if text != number and not any(_same(text, other) for other in others):
            others.append(text)
    terms: Record = {"otherCatalogNumbers": " | ".join(others)}
    if others and spans:
        yield found(sheet, "catalogNumber", terms, spans)
    elif others:
        yield Finding("", terms, [], origin="barcode", ceiling=_DECODED, barcode=coded[others[0]][0])


def _from_barcodes(own: Mapping[str, Barcode], warnings: list[str]) -> Finding:
    def rank(number: str) -> tuple[object, ...]:
        barcode = own[number]
        return barcode.text != number, bool(_SQUARE.search(barcode.format)), -len(digits(number)), barcode.box[:2]

    number, *rest = sorted(own, key=rank)
    if twins := [other for other in rest if _shape(other) == _shape(number)]:
        warnings.append(f"The sheet may hold more than one specimen: it has the barcodes {number} and {twins[0]}.")
    ceiling = NOT_SURE if twins else NEARLY_SURE if rest else _DECODED
    return Finding("", {"catalogNumber": number}, [], origin="barcode", ceiling=ceiling, barcode=own[number])


def _from_print(sheet: TaggedSheet, spans: Sequence[Span], fit_a_pattern: bool) -> Finding | None:
    chosen = choose([(s.score * min(1, len(s.text) / 8), s) for s in spans], lambda a, b: _same(a.text, b.text))
    if not chosen:
        return None
    span, signals = chosen
    number = one_line(span.text)
    regular = fit_a_pattern or bool(re.fullmatch(r"(?:[A-Z]{1,6}[- .]?){0,2}\d{6,10}", number))
    finding = found(sheet, "catalogNumber", {"catalogNumber": number}, [span], regular=regular, **signals)
    if not regular and _GARBLED.search(number):
        return replace(finding, ceiling=LEFT_OUT)
    # Where bars were too small to decode, so may a letter of the print below them have been.
    return replace(finding, ceiling=NEARLY_SURE) if "seen" in finding.signals and not fit_a_pattern else finding


def _is_a_digitisers(decoded: Finding, as_printed: Finding, printed: Sequence[Span]) -> bool:
    """Scanning firms add a square code of their own, which may be read where the herbarium's bars are not."""
    barcode, number = decoded.barcode, str(decoded.terms["catalogNumber"])
    if not barcode or barcode.text != number or not _SQUARE.search(barcode.format):
        return False
    is_printed = any(OSA.distance(digits(number), digits(span.text)) <= 2 for span in printed[:20])
    return not is_printed and bool(as_printed.signals["regular"]) and as_printed.spans[0].score > 0.9


def _coded(barcodes: Sequence[Barcode], pattern: str | None) -> dict[str, tuple[Barcode, bool]]:
    """Each number once, though a QR code may repeat it, and whether it fits the pattern."""
    coded: dict[str, tuple[Barcode, bool]] = {}
    for barcode in sorted(barcodes, key=lambda each: len(each.text)):
        places = find_by_pattern(pattern, barcode.text) if pattern else []
        number = barcode.text[slice(*places[-1])] if places else catalog_number(barcode.text)
        if number and not any(digits(number) == digits(other) and fits for other, (_, fits) in coded.items()):
            coded[number] = (barcode, bool(places) or not pattern)
    return coded


def _printed(sheet: TaggedSheet, tag: Tag) -> list[Span]:
    return [
        sheet.span(tag, span.start + part.start(), span.start + part.end(), span.paper)
        for span in sheet.tagged(tag)
        for part in re.finditer(r"[^\W_][^\n\t]{1,30}[^\W_]", span.text)
        if sum(map(str.isdigit, part[0])) >= _FEWEST_DIGITS
    ]


def _fitting(sheet: TaggedSheet, pattern: str) -> list[Span]:
    """What fits the pattern, unless it is plainly a date or a collector's number."""
    spans = []
    for start, end in find_by_pattern(pattern, sheet.text)[:20]:
        paper = next((paper for paper in sheet.papers if paper.start <= start < paper.end), None)
        score = 1 - sheet.share(start, end, Tag.NUMBER, Tag.DATE, Tag.DET_DATE, Tag.COORDINATES, Tag.ELEVATION)
        if paper and score > 0.2:
            spans.append(Span(Tag.CATALOG, start, end, sheet.text[start:end], score, paper))
    return spans


def _shape(number: str) -> str:
    return re.sub(r"\d", "0", number)


def _same(one: str, other: str) -> bool:
    return digits(one) == digits(other)
