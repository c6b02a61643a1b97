"""The sheet's own numbers: from its barcodes, or else as printed."""

import re
from collections.abc import Iterator, Sequence

from vasculum.reading import Barcode
from vasculum_reader.text.findings import NOT_SURE, Finding, choose, found
from vasculum_reader.text.spans import Span, TaggedSheet
from vasculum_reader.text.tags import Tag
from vasculum_reader.values.catalogue import catalog_number, find_by_pattern
from vasculum_reader.values.words import one_line

_DECODED = 0.995
_FEWEST_DIGITS = 4


def catalog_numbers(sheet: TaggedSheet, pattern: str | None, warnings: list[str]) -> Iterator[Finding]:
    coded = _coded(sheet.document.page.barcodes, pattern)
    own = {number: barcode for number, (barcode, fits) in coded.items() if fits}
    printed = _printed(sheet, Tag.CATALOG)
    number = None
    if own:
        number, *rest = sorted(own, key=lambda each: (own[each].text != each, -len(_digits(each)), own[each].box[:2]))
        if twins := [other for other in rest if _shape(other) == _shape(number)]:
            warnings.append(f"The sheet may hold more than one specimen: it has the barcodes {number} and {twins[0]}.")
        ceiling = NOT_SURE if twins else 0.85 if rest else _DECODED
        yield Finding("", {"catalogNumber": number}, [], origin="barcode", ceiling=ceiling, barcode=own[number])
    else:
        fitting = _fitting(sheet, pattern) if pattern else printed
        if chosen := choose(
            [(s.score * min(1, len(s.text) / 8), s) for s in fitting], lambda a, b: _same(a.text, b.text)
        ):
            span, signals = chosen
            number = one_line(span.text)
            regular = bool(pattern or re.fullmatch(r"(?:[A-Z]{1,6}[- .]?){0,2}\d{6,10}", number))
            yield found(sheet, "catalogNumber", {"catalogNumber": number}, [span], regular=regular, **signals)
    spans = [
        s
        for s in (*printed, *_printed(sheet, Tag.ACCESSION))[:20]
        if s.score > 0.7 and not (number and _same(s.text, number))
    ]
    others: list[str] = []
    for text in (*coded, *(one_line(span.text) for span in spans)):
        if text != number and not any(_same(text, other) for other in others):
            others.append(text)
    if others and spans:
        yield found(sheet, "catalogNumber", {"otherCatalogNumbers": " | ".join(others)}, spans)
    elif others:
        terms = {"otherCatalogNumbers": " | ".join(others)}
        yield Finding("", {**terms}, [], origin="barcode", ceiling=_DECODED, barcode=coded[others[0]][0])


def _coded(barcodes: Sequence[Barcode], pattern: str | None) -> dict[str, tuple[Barcode, bool]]:
    """Each number once, though a QR code may repeat it, and whether it fits the pattern."""
    coded: dict[str, tuple[Barcode, bool]] = {}
    for barcode in sorted(barcodes, key=lambda each: len(each.text)):
        places = find_by_pattern(pattern, barcode.text) if pattern else []
        number = barcode.text[slice(*places[-1])] if places else catalog_number(barcode.text)
        if number and not any(_digits(number) == _digits(other) and fits for other, (_, fits) in coded.items()):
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


def _digits(number: str) -> str:
    return re.sub(r"\D", "", number).lstrip("0")


def _shape(number: str) -> str:
    return re.sub(r"\d", "0", number)


def _same(one: str, other: str) -> bool:
    return _digits(one) == _digits(other)
