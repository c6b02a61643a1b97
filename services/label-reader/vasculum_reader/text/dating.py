"""Dates on a sheet: misread characters mended, and century and order settled by what else the sheet says."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from rapidfuzz import process
from rapidfuzz.distance import OSA

from vasculum.dates import MONTHS, ROMAN_MONTHS, DateOrder, WrittenDate, parse_date
from vasculum.reading import ReadingOptions
from vasculum_reader.text.handwritten_dates import likeliest_date
from vasculum_reader.text.spans import Paper, Span, TaggedSheet
from vasculum_reader.text.tags import Tag
from vasculum_reader.values.words import fold, one_line

# Where labels put the day first even when they are in English.
_DAY_FIRST = frozenset("GB IE AU NZ ZA NO SE DK FI IS NL BE DE AT CH FR IT ES PT PL CZ SK EE RU GL FO".split())  # noqa: SIM905
_MONTH_WORDS = [word for word in MONTHS if word.isascii() and len(word) > 2]
_AS_DIGITS = str.maketrans("OoIil|SZg", "001111529")
_SAME_LABEL_YEARS = 25
_FIRST_SLIP = 1850


@dataclass(frozen=True)
class Dated:
    span: Span
    date: WrittenDate | None
    mended: bool = False
    doubt: float = 0.0


class Calendar:
    def __init__(
        self, sheet: TaggedSheet, papers: Sequence[Paper], options: ReadingOptions, country: str | None
    ) -> None:
        self._options, self._country = options, country
        spans = [span for paper in papers for span in paper.tagged(Tag.DATE, Tag.DET_DATE)]
        self._spans = [part for span in spans for part in _single_dates(sheet, span)]
        if not any(span.tag == Tag.DATE and span.score > 0.5 for span in self._spans):
            self._spans = [_as_collection_date(sheet, span) for span in self._spans]
        self._sheet = sheet
        self._plain = {id(span): _parse(span.text)[0] for span in self._spans}
        self._on_paper: dict[int, list[tuple[Span, WrittenDate]]] = {}
        for span in self._spans:
            if date := self._plain[id(span)]:
                self._on_paper.setdefault(id(span.paper), []).append((span, date))
        collected = (date.start.year for s in self._spans if s.tag == Tag.DATE and (date := self._plain[id(s)]))
        self._collected = min(filter(None, collected), default=None)

    def dates(self, tag: Tag) -> list[Dated]:
        return [self._read(span) for span in self._spans if span.tag == tag]

    def _read(self, span: Span) -> Dated:
        options, plain = self._options, self._plain[id(span)]
        if span.tag == Tag.DATE and (not plain or "unread" in plain.doubts or (plain.start.year or 1800) < 1750):
            if likeliest := likeliest_date(self._sheet.document, span.start, span.end):
                return Dated(span, parse_date(likeliest[0]), True, likeliest[1])
        if not plain or not plain.doubts:
            return Dated(span, *_parse(span.text))
        beside = self._on_paper[id(span.paper)][:10]
        order = next((date.order for _, date in beside if date.order), options.date_order or self._usual_order(span))
        earliest, latest = options.earliest_year, options.latest_year
        if span.tag == Tag.DET_DATE:  # the collection's years are those of its gathering
            earliest, latest = max(self._collected or 0, earliest or _FIRST_SLIP), None
        date, mended = _parse(span.text, order, earliest, latest)
        years = [d.start.year for other, d in beside if d.start.year and other.tag == Tag.DET_DATE]
        if date and "century" in date.doubts and years:  # a label is written soon after the plant is gathered
            date, mended = _parse(span.text, order, min(years) - _SAME_LABEL_YEARS, min(years))
        return Dated(span, date, mended)

    def _usual_order(self, span: Span) -> DateOrder | None:
        """Only English is written month first."""
        paper = span.paper
        in_other_language = paper.english < (0.1 if self._country else 0.02) and bool(
            paper.tagged(Tag.LOCALITY, Tag.HABITAT) or self._country
        )
        in_other_language &= self._country != "US"
        return "day-first" if in_other_language or (self._country in _DAY_FIRST and span.tag == Tag.DATE) else None


def _as_collection_date(sheet: TaggedSheet, span: Span) -> Span:
    """A collector's label with one date, set apart from the determiner's name, gives the day of collection."""
    before = sheet.text[max(span.paper.start, span.start - 12) : span.start]
    apart = re.search(r"(?i)[\n\t]$|(?:dat[ae]|datum|fecha|det)\W{0,4}$", before)
    if span.paper.kind != "collector" or not apart or len(re.findall(r"\w+", span.text)) < 3:
        return span
    return replace(span, tag=Tag.DATE, score=0.8 * sheet.share(span.start, span.end, Tag.DATE, Tag.DET_DATE))


def _single_dates(sheet: TaggedSheet, span: Span) -> list[Span]:
    """Dates that stand side by side come from the tagger as one span."""
    rows = list(re.finditer(r"[^\n\t]+", span.text))
    whole = parse_date(span.text) if len(rows) > 1 and span.text[0].isalnum() else None
    if len(rows) == 1 or (whole and "unread" not in whole.doubts):
        return [span]
    return [sheet.span(span.tag, span.start + row.start(), span.start + row.end(), span.paper) for row in rows]


def _parse(
    text: str, order: DateOrder | None = None, earliest: int | None = None, latest: int | None = None
) -> tuple[WrittenDate | None, bool]:
    text = re.sub(r"^[Il](?= [^\W\d]{3})", "1", text)
    date = parse_date(one_line(text), order, earliest, latest)
    if date and "unread" not in date.doubts:
        return date, False
    mended = parse_date(_mend(one_line(text)[:80]), order, earliest, latest)
    return (mended, True) if mended and "unread" not in mended.doubts else (date, False)


def _mend(text: str) -> str:
    text = re.sub(r"(?<![^\W\d])[OoIil|SZg\d]{2,4}(?![^\W\d])", _as_number, text)
    text = re.sub(r"(?<![\d.])(\d\d?[/.]\d\d?)(1[89]\d\d|20[012]\d)\b", r"\1 \2", text)
    text = re.sub(r"^[^\W\d]{2,}\W{0,2}(?=\d\d?\W{1,2}\w+\W{1,2}\d{4})", "", text)  # a prompt that ran into the date
    text = re.sub(
        r"\b(1[89]|20)[ .](\d\d)\W*$|\b(1[89]\d|20[012])[ .](\d)\W*$", r"\1\2\3\4", text
    )  # a printed century, filled in by hand
    text = re.sub(r"\b[1l]?[VX][1lI]{1,3}\b|\b[1l][VX]\b", lambda roman: re.sub("[1l]", "I", roman[0]), text)
    return re.sub(r"[^\W\d_]{3,}", _as_month, text)


def _as_number(word: re.Match[str]) -> str:
    return word[0].translate(_AS_DIGITS) if re.search(r"\d", word[0]) else word[0]


def _as_month(word: re.Match[str]) -> str:
    plain = fold(word[0])
    if plain in MONTHS or plain in ROMAN_MONTHS:
        return plain
    near = process.extract(plain, _MONTH_WORDS, scorer=OSA.distance, score_cutoff=1 + (len(plain) > 5), limit=None)
    months = {MONTHS[name]: name for name, edits, _ in near if edits == near[0][1]}
    return months.popitem()[1] if len(months) == 1 else plain
