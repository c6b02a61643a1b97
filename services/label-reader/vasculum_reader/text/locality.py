"""The locality: the phrases that name the place, kept whole as the collector wrote them."""

import re
from collections.abc import Callable, Sequence
from statistics import fmean

from vasculum_reader.text.findings import Finding, choose, familiarity, found, is_prompted, weight
from vasculum_reader.text.spans import Paper, Span, TaggedSheet
from vasculum_reader.text.tags import Tag
from vasculum_reader.values.words import key, one_line

_UNITS = (Tag.COUNTRY, Tag.STATE, Tag.COUNTY)
_PLACE = (*_UNITS, Tag.LOCALITY, Tag.HABITAT, Tag.ELEVATION, Tag.COORDINATES)
_CLOSING = re.compile(r"\)?[.,;:]?")
_LINKED = re.compile(r"\b(?:of|de|d[aeo]l?) $")
"""Institute of Jamaica."""
_LONGEST_ASIDE = 60
_ROW = re.compile(r"[^\n]+")
_SAID_TWICE = re.compile(r"^(.{20,}?)[.,;]? \1")
_SCRAWLED, _PLAIN = 0.9, 0.98


def locality(sheet: TaggedSheet, papers: Sequence[Paper], units: Sequence[Finding]) -> Finding | None:
    parts = [spans for paper in papers if (spans := _locality_spans(sheet, paper))]
    chosen = choose([(sum(weight(s) * len(s.text) ** 0.5 for s in each), each) for each in parts], lambda a, b: a is b)
    if not chosen:
        return None
    spans, signals = chosen
    paper = spans[0].paper
    taken = [span for unit in units for span in unit.spans if unit.signals.get("listed") or unit.field == "county"]

    def belongs(span: Span, between: str) -> bool:
        if (
            span.tag in _UNITS
            and span.start > spans[0].start
            and _LINKED.search(sheet.text, max(0, span.start - 6), span.start)
        ):
            return True
        if span.tag in _UNITS:
            runs_over = between == "\n" and span.start > spans[0].start and span.score < 0.6
            return (runs_over or "\n" not in between) and not any(
                span.start < each.end and each.start < span.end for each in taken
            )
        return span.tag != Tag.PROMPT and sheet.share(span.start, span.end, Tag.LOCALITY) > 0.2

    def runs_on(span: Span, between: str) -> bool:
        if span.tag in (Tag.COUNTRY, Tag.STATE) and span.start < spans[0].start:
            return False
        return span.tag in _PLACE and not ("\n" in between and "." in between)

    stretches = _widened(sheet, spans, belongs)
    legible = _legible_rows(sheet, stretches)
    text, whole = _once(running_text(sheet, legible or stretches)), running_text(sheet, _widened(sheet, spans, runs_on))
    own = sum(sheet.mass(span.start, span.end, Tag.LOCALITY) for span in spans)
    signals |= {
        **familiarity(text),
        "prompted": is_prompted(sheet, spans[0]),
        "missed": 1 - own / max(sheet.mass(paper.start, paper.end, Tag.LOCALITY), 1e-6),
        "regular": min(1, len(key(text)) / max(len(key(whole)), 1)),
        "doubt": min(len(spans) - 1, 3) / 3,
    }
    return found(sheet, "locality", {"locality": text, "verbatimLocality": whole}, legible or spans, **signals)


def _legible_rows(sheet: TaggedSheet, spans: Sequence[Span]) -> list[Span]:
    """The plain rows of a locality that also has scrawled ones, as where a printed place was added to by hand."""
    rows = [
        sheet.span(span.tag, *row.span(), span.paper)
        for span in spans
        for row in _ROW.finditer(sheet.text, span.start, span.end)
    ]
    legibility = [fmean(sheet.document.certainties(row.start, row.end) or [1]) for row in rows]
    plain = [row for row, each in zip(rows, legibility, strict=True) if each >= _SCRAWLED]
    is_mixed = len(plain) < len(rows) and max(legibility) > _PLAIN and sum(len(row.text) for row in plain) > 12
    return plain if is_mixed else []


def _once(text: str) -> str:
    """A label printed from a database may give the same long phrase twice running."""
    return _SAID_TWICE.sub(r"\1", text) if len(text) < 400 else text


def worded(paper: Paper, tag: Tag) -> list[Span]:
    return [
        span for span in paper.tagged(tag) if re.search(r"[^\W\d_]{3}|[^\x00-\u2e7f]", span.text) and span.score > 0.4
    ]


def running_text(sheet: TaggedSheet, spans: Sequence[Span]) -> str:
    """The spans, each with the mark that closes it."""
    parts = [sheet.text[span.start : _closed(sheet, span.end)].lstrip(".,;:") for span in spans]
    return one_line("\n".join(parts)).lstrip(" .,;:-)").rstrip(" ,;:-(")


def _closed(sheet: TaggedSheet, end: int) -> int:
    marks = _CLOSING.match(sheet.text, end)
    return marks.end() if marks else end


def _locality_spans(sheet: TaggedSheet, paper: Paper) -> list[Span]:
    """The surest stretch, and the others that are sure too or lie close to it. What is said twice is taken once."""
    spans = worded(paper, Tag.LOCALITY)
    if not spans:
        others = (
            sheet.span(Tag.LOCALITY, s.start, s.end, paper) for s in paper.tagged(Tag.HABITAT, Tag.STATE, Tag.COUNTY)
        )
        return [span for span in others if span.score > 0.15 and key(span.text)][:1]
    main = max(spans, key=lambda span: span.score**3 * len(span.text) ** 0.5)

    if is_prompted(sheet, main) > 0.9:  # what stands above a form's "Locality" is its heading
        spans = [span for span in spans if span.start >= main.start or is_prompted(sheet, span) > 0.5]

    def is_tied(span: Span) -> bool:
        return max(span.start - main.end, main.start - span.end) < 40 or is_prompted(sheet, span) > 0.5

    sure = (span for span in spans if span is main or span.score > (0.45 if is_tied(span) else 0.75))
    return [
        span for span in sure if span is main or key(span.text) not in key(main.text) or is_prompted(sheet, span) > 0.5
    ]


def _widened(sheet: TaggedSheet, core: Sequence[Span], joins: Callable[[Span, str], bool]) -> list[Span]:
    """Each stretch with the neighbours that `joins` accepts, given the text between. Stretches that meet become one."""
    paper = core[0].paper
    spans = [span for span in paper.spans if any(map(str.isalnum, span.text))]
    position = {span.start: n for n, span in enumerate(spans)}
    stretches: list[list[int]] = []
    for span in core[:20]:
        first = last = position[span.start]
        while first and joins(spans[first - 1], sheet.text[spans[first - 1].end : spans[first].start]):
            first -= 1
        while last + 1 < len(spans) and joins(spans[last + 1], sheet.text[spans[last].end : spans[last + 1].start]):
            last += 1
        aside = spans[stretches[-1][1] + 1 : first] if stretches else []
        is_aside = sum(len(s.text) for s in aside) < _LONGEST_ASIDE and all(
            s.tag in (*_PLACE, Tag.OTHER) for s in aside
        )
        if stretches and (not aside or is_aside):
            stretches[-1][1] = max(last, stretches[-1][1])
        else:
            stretches.append([first, last])
    return [sheet.span(Tag.LOCALITY, spans[first].start, spans[last].end, paper) for first, last in stretches]
