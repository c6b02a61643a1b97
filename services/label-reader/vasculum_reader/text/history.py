"""The specimen's identifications in order, and which of them is current."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from rapidfuzz import fuzz

from vasculum_reader.text.dating import Dated
from vasculum_reader.text.mentions import NameMention
from vasculum_reader.text.spans import Paper, Span, TaggedSheet
from vasculum_reader.text.tags import Tag
from vasculum_reader.values.people import split_people
from vasculum_reader.values.status import type_status

_SYNONYM = re.compile(
    r"(?i)(?:\b(?:on|sur|auf|sobre|with)\s|\bsyn\w{0,5}[.: ]{1,3}|\(\s?=?\s?|\b(?:non|not|as|sub)\s)$"
)
_DENIED = re.compile(r"(?i)\b(?:not|non|nicht|ikke) $")
_BOTH_ROLES = re.compile(r"(?i)\b(?:leg\w{0,2}|col\w{0,6})\W{0,2}(?:&|and|et|y|e|/|\+)\s?(?:det|ident)")
_TYPE_OF = re.compile(r"(?i)\W{0,3}(?:of|de|von|van)\W{1,4}")


@dataclass
class Determination:
    paper: Paper
    mention: NameMention | None = None
    by: list[Span] = field(default_factory=list)
    dated: Dated | None = None
    type_word: tuple[str, Span] | None = None
    only_typifies: bool = False
    """The name that the specimen is a type of need not be its name today."""
    confirms: bool = False

    @property
    def people(self) -> str | None:
        people = split_people(";".join(span.text for span in self.by)[:300])
        return " | ".join(person for person in people if sum(map(str.isalpha, person)) > 1) or None

    @property
    def date(self) -> str | None:
        return self.dated.date.iso if self.dated and self.dated.date else None

    @property
    def is_slip(self) -> bool:
        return self.paper.kind != "collector"

    @property
    def type_status(self) -> str | None:
        if not self.type_word:
            return None
        return f"{self.type_word[0]} of {self.mention.name.full}" if self.mention else self.type_word[0]


def history(
    sheet: TaggedSheet, papers: Sequence[Paper], mentions: Sequence[NameMention], dates: Sequence[Dated]
) -> list[Determination]:
    """The collector's name first, then undated slips, then the dated ones from the oldest."""
    mentions = [_best_spelling(mention, mentions) for mention in mentions]
    dates_on: dict[Paper, list[Dated]] = {}
    for dated in dates:
        dates_on.setdefault(dated.span.paper, []).append(dated)
    entries = [
        entry
        for paper in papers
        for entry in _on_paper(sheet, paper, [m for m in mentions if m.span.paper is paper], dates_on.get(paper, []))
    ]
    _join_parted_slips(entries)
    entries = [
        entry
        for entry in entries
        if entry.mention or entry.type_word or (entry.people and (entry.confirms or entry.dated))
    ]
    entries.sort(key=lambda entry: (entry.is_slip, entry.date or "", bool(entry.by)))
    for before, entry in zip(entries, entries[1:], strict=False):  # noqa: RUF007
        if entry.confirms and not entry.mention and not before.only_typifies:
            entry.mention = before.mention
    return entries


def _on_paper(
    sheet: TaggedSheet, paper: Paper, mentions: Sequence[NameMention], dates: Sequence[Dated]
) -> list[Determination]:
    own = [
        m
        for n, m in enumerate(mentions)
        if not (_SYNONYM if n else _DENIED).search(sheet.text[max(0, m.span.start - 12) : m.span.start])
    ]
    if paper.kind == "collector" and own:
        own = _own_names(sheet, own)
    entries = [Determination(paper, mention) for mention in own] or [Determination(paper)]

    def entry_for(span: Span) -> Determination:
        above = {e.mention.span.start: e for e in entries if e.mention and e.mention.span.start < span.start}
        return above[max(above)] if above else entries[0]

    for span in paper.tagged(Tag.DETERMINER):
        if span.score > 0.5:
            entry_for(span).by.append(span)
    for dated in sorted(dates, key=lambda each: bool(each.date and each.date.iso)):
        entry_for(dated.span).dated = dated
    text = sheet.text[paper.start : paper.end]
    if not entries[0].by and _BOTH_ROLES.search(text):
        entries[0].by = paper.tagged(Tag.COLLECTOR)
    if not own:
        entries[0].confirms = bool(re.search(r"(?i)!|\bconf", text))
    if typed := _type_word(sheet, paper):
        after = next(
            (e for e in entries if e.mention and _TYPE_OF.fullmatch(sheet.text[typed[1].end : e.mention.span.start])),
            None,
        )
        entry = after or entries[0]
        entry.type_word = typed
        entry.only_typifies = (paper.kind == "type" and len(entries) == 1) or bool(after)
    return entries


def _own_names(sheet: TaggedSheet, mentions: Sequence[NameMention]) -> list[NameMention]:
    """A collector gives one name. Another is a synonym, a host or a neighbour, unless "=" or a signature marks it."""
    first = max(mentions, key=lambda each: (each.span.score > 0.7, bool(each.name.epithet), bool(each.match)))
    paper = first.span.paper

    def is_added(span: Span) -> bool:
        signed = sheet.mass(span.end, min(paper.end, span.end + 20), Tag.DETERMINER) > 2
        return span.score > 0.7 and (signed or "=" in sheet.text[span.start - 2 : span.start])

    return [first, *(each for each in mentions if each is not first and is_added(each.span))]


def _type_word(sheet: TaggedSheet, paper: Paper) -> tuple[str, Span] | None:
    for span in paper.spans:
        if span.tag != Tag.HEADING and (said := type_status(span.text, span.tag == Tag.TYPE and span.score > 0.6)):
            start, end = span.start + said[1], min(span.start + said[2], span.end)
            if type_status(sheet.text[max(paper.start, start - 25) : end + 15], True) and start < end:
                return said[0], Span(Tag.TYPE, start, end, sheet.text[start:end], max(span.score, 0.9), paper)
    return None


def _join_parted_slips(entries: Sequence[Determination]) -> None:
    """A signature that was parted from the name just above it."""
    for above, entry in zip(entries, entries[1:], strict=False):  # noqa: RUF007
        nameless = not entry.mention and not entry.confirms and (entry.by or entry.dated)
        if nameless and above.mention and above.is_slip and not (above.by and entry.by) and not above.dated:
            above.by, above.dated, entry.by, entry.dated = above.by or entry.by, entry.dated, [], None


def same_name(one: NameMention, other: NameMention) -> bool:
    return one.name.species == other.name.species


def _best_spelling(mention: NameMention, mentions: Sequence[NameMention]) -> NameMention:
    """A name that was read badly on one label is often plain on another."""

    def quality(each: NameMention) -> tuple[float, int, float]:
        listed = 1 - each.match.distance if each.match else 0
        return listed, sum(same_name(each, other) for other in mentions), each.legibility * each.span.paper.clarity

    if mention.match and mention.match.distance < 0.12:
        return mention
    read = mention.name.species.lower()
    alike = (each for each in mentions if fuzz.ratio(each.name.epithet, mention.name.epithet) >= 68)
    near = [each for each in alike if fuzz.ratio(read, each.name.species.lower()) >= (72 if each.match else 85)]
    best = max(near, key=quality)
    if same_name(best, mention) or (
        mention.legibility > 0.98 and not best.match and fuzz.ratio(read, best.name.species.lower()) < 90
    ):
        return mention
    name = replace(mention.name, genus=best.name.genus, epithet=best.name.epithet)
    return replace(
        mention, name=name, match=replace(best.match, distance=max(best.match.distance, 0.1)) if best.match else None
    )
