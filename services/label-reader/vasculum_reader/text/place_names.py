"""Each name on a label that the gazetteer knows, or nearly."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from rapidfuzz import process
from rapidfuzz.distance import OSA

from vasculum.text import fold
from vasculum_reader.text.spans import Paper, Span, TaggedSheet
from vasculum_reader.text.tags import Tag
from vasculum_reader.values.gazetteer import UNIT_WORDS, Level, Place, bare, gazetteer
from vasculum_reader.values.words import key, one_line

_UNITS = (Tag.COUNTRY, Tag.STATE, Tag.COUNTY)
_PREPOSITION = re.compile(r"(?i)\b(?:near|at|in|vicinity of|[a-z]*(?:north|south|east|west) of|prope|bei|ved|vid) $")
_FLORA = r"(?:flor[ae]|plant(?:s|as|es|ae|en)|pflanzen|lichens|mosses|fungi|ferns|explorations?)"
_TITLE = re.compile(
    rf"(?i)(?<!for )(?<!for the )\b{_FLORA} (?:of|from|in|d[eiou]|des|der|v[oa]n|aus)\W{{1,2}}(?:the |la )?$"
)
_LATIN_TITLE = re.compile(
    r"(?i)(?<!for )\b(?:florae?|plantae|iter|lichenes|musci|fungi)(?: exsiccat\w+)? "
    r"([^\W\d]{4,20}?)(?:ae?|um|es|is|e|i)\b(?!-)"
)
_FEATURE = re.compile(r"(?i) (?:river|creek|cape|lake|bay|canyon|valley|gulch|road|street|avenue|hill|mountain)\b")
_LATIN_PART = re.compile(r" (?:austr|bor|centr|merid|occid|orient|sept|infer|super|media)")
"""Bulgaria australis."""
_SMALL_WORD = re.compile(r" [a-z]{5,}")
_UNIT_AFTER = re.compile(r"(?i)[ \n\t](?:county|co|parish|district|dist|pref|prefecture)\b(?! r(?:oa)?d| of)")


@dataclass(frozen=True)
class Mention:
    span: Span
    places: Sequence[Place]
    as_unit: float
    """The probability that it is a country, a state or a county."""
    in_locality: float = 0.0
    corrected: bool = False
    embedded: bool = False
    """Part of a longer name or a sentence, as in "Colorado River" and "Along the road": Along is a town."""
    called_unit: bool = False
    """Followed by a word such as "County"."""

    def at(self, level: Level, country: str | None = None) -> Place | None:
        return next((p for p in self.places if p.level == level and country in (None, p.country)), None)


def place_names(sheet: TaggedSheet, paper: Paper) -> Iterator[Mention]:
    known = gazetteer()
    tokens = [token for token in sheet.tokens[sheet.within(paper.start, paper.end)] if token.text.isalnum()]
    listed: set[int] = set()
    for first, stop, name in known.scan([fold(token.text) for token in tokens]):
        start, end = tokens[first].start, tokens[stop - 1].end
        if mention := _as_written(sheet, paper, start, end, name):
            listed.update(range(start, end) if known.units(name) else ())
            yield mention
    for title in _LATIN_TITLE.finditer(sheet.text, paper.start, paper.end) if paper.kind == "collector" else ():
        if place := known.adjectives.get(fold(title[1])):
            start, end = title.start(1), title.end()
            listed.update(range(start, end))
            # Less than a name, as borders have moved since the great floras were named.
            yield Mention(Span(Tag.COUNTRY, start, end, sheet.text[start:end], 0.8, paper), [place], 0.8)
    for span in paper.tagged(*_UNITS)[:8]:
        name = bare(one_line(span.text))
        if sum(n in listed for n in range(span.start, span.end)) > 0.6 * len(name) or key(name) in UNIT_WORDS:
            continue
        if span.tag == Tag.STATE and name in known.state_codes:
            yield Mention(span, known.state_codes[name], 0.6 * span.score, corrected=True)
        elif places := _misread(sheet, span, name):
            yield Mention(span, places, 0.8 * span.score, corrected=True, called_unit=key(name) != key(span.text))


def _as_written(sheet: TaggedSheet, paper: Paper, start: int, end: int, name: str) -> Mention | None:
    """None where the words are not meant as a place."""
    known, text = gazetteer(), sheet.text
    as_unit, in_locality = sheet.share(start, end, *_UNITS), sheet.share(start, end, Tag.LOCALITY, Tag.HABITAT)
    is_feature = bool(_FEATURE.match(text, end)) or _describes_next_word(sheet, end)
    is_unit = bool(known.units(name)) and paper.kind == "collector"
    called_unit = is_unit and bool(_UNIT_AFTER.match(text, end))
    titled = is_unit and not is_feature and bool(_TITLE.search(text, max(paper.start, start - 24), start))
    if titled or called_unit or (is_unit and _LATIN_PART.match(text, end)):  # a printed title may have been struck out
        as_unit, in_locality = max(as_unit, 0.9 if called_unit else 0.7), min(in_locality, 0.1)
    is_proper = (as_unit > 0.5 and (len(name) > 3 or known.units(name))) or (text[start].isupper() and len(name) > 3)
    if not is_proper or as_unit + in_locality <= 0.1 or (as_unit <= 0.6 and paper.kind == "determination"):
        return None
    span = Span(Tag.COUNTRY, start, end, text[start:end], min(1.0, as_unit + in_locality), paper)
    places = [place for place in known.named(name) if not called_unit or place.level in ("state", "county")]
    embedded = not called_unit and (is_feature or (as_unit < 0.7 and _is_embedded(sheet, span)))
    return Mention(span, places, as_unit, in_locality, False, embedded, called_unit) if places else None


def _describes_next_word(sheet: TaggedSheet, end: int) -> bool:
    """Canada thistle, Guinea grass."""
    word = _SMALL_WORD.match(sheet.text, end)
    if not word or _LATIN_PART.match(sheet.text, end):
        return False
    return sheet.share(*word.span(), Tag.HABITAT, Tag.REMARK, Tag.ASSOCIATE) > 0.7


def follows_preposition(sheet: TaggedSheet, span: Span) -> bool:
    return bool(_PREPOSITION.search(sheet.text, max(0, span.start - 20), span.start))


def _misread(sheet: TaggedSheet, span: Span, name: str) -> list[Place]:
    """The places whose name is a slip of the pen away, or that fit the ink nearly as well as what was read."""
    read = key(name)
    if not 4 <= len(read) <= 40 or span.score < 0.3:
        return []
    near = process.extract(
        read, _names(span.tag == Tag.COUNTY), scorer=OSA.distance, score_cutoff=len(read) // 3, limit=30
    )
    start = span.start + span.text.find(name)
    fits = (
        sheet.document.likelihoods(start, start + len(name), [read, *(each[0] for each in near)])
        if near and name in span.text
        else None
    )
    if fits:
        fit, spelling = max(zip(fits[1:], (each[0] for each in near), strict=True))
        if fit > fits[0] - 0.8 * len(read):
            return gazetteer().units(spelling)
    most_edits = min(1 if fits else 2, (len(read) - 1) // 5)  # where the ink says no, only a slip of the writer's
    closest = [spelling for spelling, edits, _ in near if edits == near[0][1] <= most_edits]
    return [place for spelling in closest for place in gazetteer().units(spelling)]


@cache
def _names(of_counties: bool) -> list[str]:
    return gazetteer().unit_keys("county") if of_counties else gazetteer().unit_keys("country", "state")


def _is_embedded(sheet: TaggedSheet, span: Span) -> bool:
    before, after = sheet.text[max(0, span.start - 20) : span.start], sheet.text[span.end : span.end + 8]
    opens_sentence = not re.search(r"\w $", before) and re.match(r" [a-z]", after) and not _LATIN_PART.match(after)
    return bool(
        opens_sentence
        or re.match(r" [A-Z][a-z]", after)
        or re.search(r"\b[A-Z][a-z]+ (?:of )?$", _PREPOSITION.sub("", before))
    )
