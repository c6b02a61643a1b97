"""Dates on a sheet: misread characters mended, and century and order settled by what else the sheet says."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from rapidfuzz import process
from rapidfuzz.distance import OSA

from vasculum.dates import MONTHS, ROMAN_MONTHS, DateOrder, WrittenDate, parse_date
from vasculum.reading import ReadingOptions
from vasculum.text import fold
from vasculum_reader.page import OMISSION
from vasculum_reader.text.handwritten_dates import likeliest_date
from vasculum_reader.text.spans import Paper, Span, TaggedSheet
from vasculum_reader.text.tags import Tag
from vasculum_reader.text.tokens import Gap
from vasculum_reader.values.words import one_line

# Where labels put the day first even when they are in English.
_DAY_FIRST = frozenset("GB IE AU NZ ZA NO SE DK FI IS NL BE DE AT CH FR IT ES PT PL CZ SK EE RU GL FO".split())  # noqa: SIM905
_MONTH_FIRST = ("US", "CA", "PR", "VI", "GU", "PH")
_DOTTED = re.compile(r"\d\d?\. ?\d\d?\. ?\d\d")
_NORDIC = re.compile(r"\d\d?/\d\d? ?- ?\d{4}")
_MONTH_WORDS = [word for word in MONTHS if word.isascii() and len(word) > 2]
_AS_DIGITS = str.maketrans("OoIil|SZg", "001111529")
_SAME_LABEL_YEARS = 25
OLD = 1750
"""A year before this is more often a misreading than true."""
_SHORT_ROW = re.compile(
    r"(?im)^(?:(?:spring|summer|autumn|fall|winter),? )?[\d .,/-]{0,12}(?:1[89]|20)\d\d(?:-\d{2,4})?\.?$"
)
_FULL_DATE = re.compile(r"(?<![\w./-])\d\d?[ ./-]{1,2}(?:\d\d?|[^\W\d]{1,10})[ .,/-]{1,2}(?:1[89]|20)\d\d(?![\w/-])")
_MOST_DATES = 60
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
        self._document = sheet.document
        tagged = [span for paper in papers for span in paper.tagged(Tag.DATE, Tag.DET_DATE)][:_MOST_DATES]
        whole = (_whole(sheet, part) for span in tagged for part in _single_dates(sheet, span))
        spans = list({(span.start, span.end): span for span in whole}.values())
        if not any(span.tag == Tag.DATE and span.score > 0.5 for span in spans):
            spans = [_as_collection_date(sheet, span) for span in spans]
        if not any(span.tag == Tag.DATE for span in spans):
            spans += islice((span for paper in papers for span in _lone_dates(sheet, paper)), 3)
        self._as_written = [Dated(span, *_parse(span.text)) for span in spans[:_MOST_DATES]]
        years = (each.date.start.year for each in self._as_written if each.date and each.span.tag == Tag.DATE)
        self._collected = min(filter(None, years), default=None)

    def dates(self, tag: Tag) -> list[Dated]:
        return [self._settled(dated) for dated in self._as_written if dated.span.tag == tag]

    def _settled(self, written: Dated) -> Dated:
        span, date, options = written.span, written.date, self._options
        garbled = not date or written.mended or "unread" in date.doubts or (date.start.year or OLD) < OLD
        faint = min(self._document.certainties(span.start, span.end), default=1) < 0.7
        if span.tag == Tag.DATE and (garbled or (faint and _parts_written(span.text) < 3)):  # noqa: SIM102
            if likeliest := likeliest_date(self._document, span.start, span.end, 9 if garbled else 4):
                return Dated(span, parse_date(likeliest[0]), True, likeliest[1])
        if not date or not date.doubts:
            return written
        beside = [
            (each.span.tag, each.date)
            for each in self._as_written
            if each.date and each.span.paper is span.paper and each.span.score > 0.5 and not each.mended
        ]
        usual = self._usual_order(span)  # against it, three short numbers prove nothing: they may be a map's square
        proven = (other.order for _, other in beside if other.order and (other.start.year or not usual))
        order = next(proven, options.date_order or usual)
        earliest, latest = options.earliest_year, options.latest_year
        if span.tag == Tag.DET_DATE:  # the collection's years are those of its gathering
            earliest, latest = max(self._collected or 0, earliest or _FIRST_SLIP), None
        date, mended = _parse(span.text, order, earliest, latest)
        years = [other.start.year for tag, other in beside if other.start.year and tag == Tag.DET_DATE]
        if date and "century" in date.doubts and years:  # a label is written soon after the plant is gathered
            date, mended = _parse(span.text, order, min(years) - _SAME_LABEL_YEARS, min(years))
        return Dated(span, date, mended)

    def _usual_order(self, span: Span) -> DateOrder | None:
        """Only English is written month first. Without a country, the label's words must leave no doubt."""
        paper, country = span.paper, self._country
        if _NORDIC.match(span.text):
            return "day-first"
        if country:
            day_first = (paper.english < 0.1 and country != "US") or (country in _DAY_FIRST and span.tag == Tag.DATE)
            day_first |= country not in _MONTH_FIRST and bool(_DOTTED.match(span.text))
        else:
            day_first = paper.english < 0.02 and bool(paper.tagged(Tag.LOCALITY, Tag.HABITAT))
        return "day-first" if day_first else None


def _whole(sheet: TaggedSheet, span: Span) -> Span:
    """Moves the span's ends along its row, where the tagger's cut a date short or took in a stray word."""
    if (best := _parts_written(span.text)) >= 3:
        return span
    own, tokens = sheet.within(span.start, span.end), sheet.tokens

    def is_datelike(n: int) -> bool:
        return bool(sheet.probabilities[n, [Tag.DATE, Tag.DET_DATE]].sum() > 0.1) or (
            n >= own.stop and not tokens[n].gap
        )

    first, stop = own.start, own.stop
    while first > max(0, own.start - 5) and tokens[first].gap < Gap.ROW and is_datelike(first - 1):
        first -= 1
    while stop < min(len(tokens), own.stop + 5) and tokens[stop].gap < Gap.ROW and is_datelike(stop):
        stop += 1
    start, end = span.start, span.end
    for opening in tokens[first : min(stop, own.start + 4)]:
        for closing in tokens[max(first, own.stop - 2) : stop] if opening.text.isalnum() else ():
            dropped = sheet.text[span.start : opening.start] + sheet.text[closing.end : span.end]
            count = 0 if re.search(r"\d", dropped) else _parts_written(sheet.text[opening.start : closing.end])
            if count > best:
                best, start, end = count, opening.start, closing.end
    if (start, end) == (span.start, span.end):
        return span
    tag = max((Tag.DATE, Tag.DET_DATE), key=lambda each: sheet.share(start, end, each))
    return Span(tag, start, end, sheet.text[start:end], max(span.score, sheet.share(start, end, tag)), span.paper)


def _parts_written(text: str) -> float:
    date = _parse(text, "day-first", 1900, 1999)[0]
    if date and "unread" in date.doubts:
        return 0.5
    return sum(map(bool, date.start)) + 0.2 * (date.start != date.end) if date else 0


def _as_collection_date(sheet: TaggedSheet, span: Span) -> Span:
    """A collector's label with one date, set apart from the determiner's name, gives the day of collection."""
    before = sheet.text[max(span.paper.start, span.start - 12) : span.start]
    apart = re.search(r"(?i)[\n\t]$|(?:dat[ae]|datum|fecha|det)\W{0,4}$", before) and span.paper.kind == "collector"
    if not (apart or _is_all_that_was_read(sheet, span.paper)) or len(re.findall(r"\w+", span.text)) < 3:
        return span
    return replace(span, tag=Tag.DATE, score=0.8 * sheet.share(span.start, span.end, Tag.DATE, Tag.DET_DATE))


def _is_all_that_was_read(sheet: TaggedSheet, paper: Paper) -> bool:
    """A sheet's only label is the collector's, though its script hides who wrote it."""
    signed = any(any(map(str.isalpha, span.text)) for span in paper.tagged(Tag.DETERMINER, Tag.PROMPT))
    others = (each for each in sheet.papers if each is not paper and each.kind in ("collector", "determination"))
    return OMISSION in sheet.text[paper.start : paper.end] and not signed and not any(others)


def _lone_dates(sheet: TaggedSheet, paper: Paper) -> Iterator[Span]:
    """A full date, or a row that is nothing but a date, that the tagger took for no other field."""
    is_collectors = paper.kind == "collector" or _is_all_that_was_read(sheet, paper)
    forms = (_FULL_DATE, _SHORT_ROW) if is_collectors else ()
    for row in (each for form in forms for each in form.finditer(sheet.text, paper.start, paper.end)):
        score = 0.8 * sheet.share(*row.span(), Tag.DATE, Tag.OTHER, Tag.HEADING, Tag.REMARK, Tag.ACCESSION, Tag.PROMPT)
        if score > 0.5 and parse_date(row[0]):
            yield Span(Tag.DATE, *row.span(), row[0], score, paper)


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
    text = re.sub(r"(?<=[A-Za-z] )/(?=\d,)|(?<=\b19\d)/", "1", text)
    text = re.sub(r"(?<![^\W\d])[OoIil|SZg\d]{2,4}(?![^\W\d])", _as_number, text)
    text = re.sub(r"(?<![\d.])(\d\d?[/.]\d\d?)(1[89]\d\d|20[012]\d)\b", r"\1 \2", text)
    text = re.sub(r"^[^\W\d]{2,}\W{0,2}(?=\d\d?\W{1,2}\w+\W{1,2}\d{4})", "", text)  # a prompt that ran into the date
    # A printed century, filled in by hand.
    text = re.sub(r"\b(1[89]|20)[ .](\d\d)\W*$|\b(1[89]\d|20[012])[ .](\d)\W*$", r"\1\2\3\4", text)
    text = re.sub(r"^(\d\d|[2-9])[17](1[012]|[2-9])(?=\W{1,2}1[89]\d\d)", r"\1/\2", text)  # a stroke read as a digit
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
