"""Who gathered the plant, and when."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

from rapidfuzz import fuzz

from vasculum.collectors import NOBODY
from vasculum.dates import Day, WrittenDate, parse_date
from vasculum.text import plain_words
from vasculum_reader.text.dating import OLD, Dated
from vasculum_reader.text.findings import NOT_SURE, Finding, choose, familiarity, found, is_prompted, weight
from vasculum_reader.text.spans import Paper, Span, TaggedSheet
from vasculum_reader.text.tags import Tag
from vasculum_reader.values.people import is_well_formed, split_people
from vasculum_reader.values.words import key, one_line

_NEW_TEAM = re.compile(r"(?i)!|\b(?:by|leg|legit|coll?)\W{0,3}$")
_NOT_IN_NAMES = re.compile(r"[^\w .,'’|-]|[a-z]\.? [a-z]{1,2}$|(?i:xxx)")
_SEVERAL = re.compile(r"(?i)[^\w\n]{0,3}col+e[ck]?t(?:ors|ores|eurs)\b(?!:)")
_ROW_ABOVE = re.compile(r"\n([^\n\t]+?)[ ,)}]{0,3}\n\Z")
_TEAM_GAP = 50
_DOUBTS = {
    "century": "The century of the date '{}' is not stated, so its year is left out.",
    "order": "Day and month in '{}' could be either way round, so they are left out.",
    "unread": "Only the year of the date '{}' could be read.",
}


def collectors(sheet: TaggedSheet, papers: Sequence[Paper]) -> Finding | None:
    teams = [(spans, people) for paper in papers for spans in _teams(sheet, paper) if (people := _members(spans))]
    weighted = [(_team_weight(sheet, team[0]), team) for team in teams]
    chosen = choose(
        weighted, lambda one, other: bool({*plain_words(one[1][0])[-1:]} & {*plain_words(" ".join(other[1]))})
    )
    if not chosen:
        return None
    (spans, people), signals = chosen
    paper = spans[0].paper
    is_short = len(people) == 1 and bool(_SEVERAL.match(sheet.text, spans[-1].end))
    if is_short and (above := _name_above(sheet, spans[0])):
        spans, is_short = [above, *spans], False
        people = _members(spans)
    missed = sheet.mass(paper.start, paper.end, Tag.COLLECTOR) - sum(sheet.mass(s.start, s.end, s.tag) for s in spans)
    well_formed = all(is_well_formed(person) for person in people)
    is_cut = spans[-1].text.endswith("&") or "&" in sheet.text[max(0, spans[0].start - 1) : spans[0].start + 1]
    missed = 1 if is_cut or is_short else min(missed / 8, 1)
    signals |= {"prompted": is_prompted(sheet, spans[0]), "missed": missed, "regular": well_formed}
    team = " | ".join(people)
    finding = found(sheet, "recordedBy", {"recordedBy": team}, spans, **signals, **familiarity(team))
    return replace(finding, ceiling=NOT_SURE) if _NOT_IN_NAMES.search(team) else finding


def _name_above(sheet: TaggedSheet, span: Span) -> Span | None:
    """The row above, where it could be a name and the tagger has no firm view of it."""
    row = _ROW_ABOVE.search(sheet.text, max(span.paper.start, span.start - 40), span.start)
    if not row or not is_well_formed(row[1]):
        return None
    is_firm = any(each.score > 0.8 and each.start <= row.start(1) < each.end for each in span.paper.spans)
    return None if is_firm else Span(Tag.COLLECTOR, *row.span(1), row[1], 0.6, span.paper)


def _team_weight(sheet: TaggedSheet, spans: Sequence[Span]) -> float:
    return (
        max(weight(span) * span.score for span in spans)
        * (1 + 0.3 * is_prompted(sheet, spans[0]))
        * spans[0].paper.clarity ** 2
    )


def _teams(sheet: TaggedSheet, paper: Paper) -> Iterator[list[Span]]:
    """A number, a date or a prompt often stands between the first collector and the rest."""
    team: list[Span] = []
    for span in paper.spans:
        if span.tag == Tag.COLLECTOR and (span.score > 0.55 or not team):
            between = sheet.text[team[-1].end : span.start] if team else ""
            if team and (len(between) > _TEAM_GAP or team[-1].score <= 0.55 or _NEW_TEAM.search(between)):
                yield team
                team = []
            team.append(span)
    if team:
        yield team


def _members(spans: Sequence[Span]) -> list[str]:
    people = split_people(";".join(span.text for span in spans)[:600])
    return [person for person in people if len(key(person)) > 2 and key(person) not in NOBODY]


def event_date(sheet: TaggedSheet, dates: Sequence[Dated], warnings: list[str]) -> Finding | None:
    dates = [dated for dated in dates if dated.date or re.search(r"\d\d", dated.span.text)]
    years = [_plain_year(each) for each in dates]
    first = min(filter(None, years), default=0)  # whatever else happened to a specimen came after its gathering
    weighted = [
        (weight(each.span) * _fullness(each.date) * (0.7 if first and year > first else 1), each)
        for each, year in zip(dates, years, strict=True)
    ]
    chosen = choose(weighted, _same_date)
    if not chosen:
        return None
    dated, signals = chosen
    date, written = dated.date, one_line(dated.span.text).strip(" .,;:")
    terms = {"verbatimEventDate": written, **(date.terms() if date else {})}
    if dated.span.score > 0.5:
        doubts = [_DOUBTS[doubt] for doubt in date.doubts] if date else ["The date '{}' could not be understood."]
        warnings += [doubt.format(written) for doubt in doubts]
    signals |= {
        "prompted": is_prompted(sheet, dated.span),
        "regular": 1 if date and date.start.day else 0.7 * _is_all_of_it(sheet, dated.span),
        "corrected": dated.mended,
        "doubt": dated.doubt or not date or (date.start.year or OLD) < OLD,
    }
    return found(sheet, "eventDate", terms, [dated.span], **signals)


def _plain_year(dated: Dated) -> int:
    """Of a date with a month that needed no mending; otherwise 0."""
    start = dated.date.start if dated.date and not dated.mended and dated.span.score > 0.6 else Day()
    return start.year if start.year and start.month and start.year >= OLD else 0


def _is_all_of_it(sheet: TaggedSheet, span: Span) -> bool:
    """A partial date is whole if no number that could be its day lies on its row."""
    before = sheet.text[max(0, span.start - 12) : span.start].rpartition("\n")[2]
    in_print = min(sheet.document.certainties(span.start - len(before), span.end), default=0) > 0.98
    return not re.search(r"\d", before) and (in_print or span.paper.clarity > 0.93)


def _fullness(date: WrittenDate | None) -> float:
    return 0.3 if not date else 0.55 + 0.15 * sum(map(bool, date.start))


def _same_date(one: Dated, other: Dated) -> bool:
    if not one.date or not other.date:
        return one is other
    return all(a == b or not (a and b) for a, b in zip(one.date.start, other.date.start, strict=True))


def other_gatherings(sheet: TaggedSheet) -> list[Paper]:
    """Collectors' labels that tell of another gathering than the fullest one does. A mere copy is not one."""
    labels = [paper for paper in sheet.papers if paper.kind == "collector" and _sure(paper, Tag.COLLECTOR)]
    labels = sorted(labels, key=lambda paper: -len({span.tag for span in paper.spans if span.score > 0.8}))[:12]
    return [other for first, other in combinations(labels, 2) if first is labels[0] and _conflict(first, other)]


def _sure(paper: Paper, tag: Tag) -> str:
    return next((span.text for span in paper.tagged(tag) if span.score > 0.8), "")


def _conflict(one: Paper, other: Paper) -> bool:
    people, numbers, dates = (
        [_sure(paper, tag) for paper in (one, other)] for tag in (Tag.COLLECTOR, Tag.NUMBER, Tag.DATE)
    )
    days = [date.start for text in dates if (date := parse_date(text)) and date.start.year]
    if len(days) == 2 and days[0] == days[1] and not all(numbers):
        return False
    differing = [
        fuzz.token_set_ratio(*map(key, people)) < 60,
        all(numbers) and key(numbers[0]) != key(numbers[1]),
        len(days) == 2 and any(a and b and a != b for a, b in zip(*days, strict=True)),
    ]
    whole = all(paper.tagged(Tag.TAXON) and paper.clarity > 0.9 for paper in (one, other))
    return sum(differing) >= 2 or (whole and any(differing[1:]))
