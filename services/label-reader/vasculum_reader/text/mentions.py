"""Each plant name written on the sheet, parsed and set against the checklist."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from vasculum.text import fold
from vasculum_reader.names.checklist import Checklist
from vasculum_reader.names.correction import Match, match_name
from vasculum_reader.names.parsing import QUALIFIERS, RANKS, Name, parse_name
from vasculum_reader.page import OMISSION
from vasculum_reader.text.spans import Span, TaggedSheet
from vasculum_reader.text.tags import Tag
from vasculum_reader.text.tokens import Gap
from vasculum_reader.values.words import one_line

_MOST_NAMES = 30
_LONGEST_NAME = 200
_LEGIBLE = 0.93
_WORD = re.compile(r"[^\W_]+(?:-\n?[^\W_]+)*|[×?]")
_DOUBT_BEFORE = re.compile(r"(?:\b(?:cf|aff)\.|\?) ?$")
_MARK_AFTER = re.compile(r" ?\?(?: ?[a-z]{4,}\b)?| ?['‘][A-Z][\w ]{1,30}['’]")
_BROKEN_OFF = re.compile(r"^(?:[a-z]+(?: |$))+")
_ABBREVIATED = re.compile(r"[A-Z][a-z]{0,2}\. ?[a-z]{3}")
_UNDETERMINED = re.compile(r" spp?\. (?!\?|aff|cf|near|nr)")
_NOT_LATIN_WORDS = {*QUALIFIERS, *RANKS, "x", "×", "?", "sp", "spp"}


@dataclass(frozen=True)
class NameMention:
    span: Span
    name: Name
    match: Match | None
    legibility: float
    """The recogniser's mean certainty of its Latin words; 1 for typed text."""
    author_legibility: float
    """Its certainty of the worst letter after them."""

    @property
    def written(self) -> str:
        return one_line(self.span.text).strip(" ,;:=!").lstrip(". ")


def name_mentions(sheet: TaggedSheet, checklist: Checklist | None) -> list[NameMention]:
    spans = [part for span in sheet.tagged(Tag.TAXON) for part in _single_names(sheet, _with_marks(sheet, span))]
    spans = sorted(sorted(spans, key=lambda span: -span.score)[:_MOST_NAMES], key=lambda span: span.start)
    mentions = [mention for span in spans if (mention := _mention(sheet, span, checklist))]
    return [full for mention in mentions if (full := _with_full_genus(mention, mentions, checklist))]


def _with_marks(sheet: TaggedSheet, span: Span) -> Span:
    """A doubt written beside the name, or a cultivar, belongs to it even where the tagger stopped short."""
    before = _DOUBT_BEFORE.search(sheet.text, max(span.paper.start, span.start - 6), span.start)
    after = _MARK_AFTER.match(sheet.text, span.end - (span.text[-1] in "?'‘"), span.paper.end)
    return sheet.span(
        span.tag, before.start() if before else span.start, after.end() if after else span.end, span.paper
    )


def _single_names(sheet: TaggedSheet, span: Span) -> Iterator[Span]:
    """A row that opens with a genus after a whole name begins another name."""
    part, start, latin_words = sheet.within(span.start, span.end), span.start, 0
    end = start
    for token, probabilities in zip(sheet.tokens[part], sheet.probabilities[part], strict=True):
        is_latin = token.text.isalpha() and probabilities[Tag.TAXON] > probabilities[Tag.AUTHOR]
        opens = token.gap >= Gap.WIDE or sheet.text[max(0, token.start - 2) : token.start].strip() in ("=", "(")
        follows_name = latin_words > 1 or (latin_words and token.gap >= Gap.ROW and token.text.istitle())
        if is_latin and opens and follows_name and token.text[0].isupper():
            yield sheet.span(span.tag, start, end, span.paper)
            start, latin_words = token.start, 0
        latin_words += is_latin
        end = end if token.text in ("=", "(") else token.end
    closed = span.end + (sheet.text[span.end : span.end + 1] == "." and len(sheet.tokens[part][-1].text) < 6)
    yield sheet.span(span.tag, start, min(closed, start + _LONGEST_NAME), span.paper)


def _mention(sheet: TaggedSheet, span: Span, checklist: Checklist | None) -> NameMention | None:
    words = [word for word in _WORD.finditer(sheet.text, span.start, span.end) if _is_latin(sheet, word)]
    latin = [word for word in words if fold(word[0]) not in _NOT_LATIN_WORDS or word[0] in ("F", "V")]
    if not latin:
        return None
    name = parse_name(_in_usual_case(sheet.text, span, words, latin[0]).replace(OMISSION, ""))
    if not name:
        return None
    if _UNDETERMINED.match(sheet.text, latin[0].end()):
        name, latin = Name(name.genus), latin[:1]
    leading = [word for word in latin[:4] if word is latin[0] or not name.rank or fold(word[0]) != fold(name.infra)]
    seen = sheet.document.certainties(leading[0].start(), leading[min(1, len(leading) - 1)].end())
    legibility = sum(seen) / len(seen) if seen else 1.0
    legible = min(seen) > _LEGIBLE if seen else span.paper.clarity > 0.97
    is_whole = len(name.genus) > 1 and not name.parents and not _ABBREVIATED.match(span.text)
    match = _best_match(sheet, leading, checklist, legible) if checklist and is_whole else None
    if match and (match.epithet or not name.epithet):
        infra = name.infra if name.rank or (not match.distance and match.epithet == name.epithet) else ""
        author = name.author if match.epithet == name.epithet else _BROKEN_OFF.sub("", name.author)
        name = replace(name, genus=match.genus.capitalize(), epithet=match.epithet, infra=infra, author=author)
    else:
        match = None
    of_author = sheet.document.certainties(words[-1].end(), span.end)
    return NameMention(span, name, match, legibility, min(of_author, default=1.0))


def _is_latin(sheet: TaggedSheet, word: re.Match[str]) -> bool:
    if word[0] in ("?", "cf", "aff") or (word[0].islower() and "?" in sheet.text[word.start() - 2 : word.start()]):
        return True
    of_tokens = sheet.probabilities[sheet.within(*word.span())]
    return len(of_tokens) > 0 and bool(of_tokens[0, Tag.TAXON] > of_tokens[0, Tag.AUTHOR]) and not word[0].isdigit()


def _in_usual_case(text: str, span: Span, latin: Sequence[re.Match[str]], genus: re.Match[str]) -> str:
    """Capitals do not tell an epithet from an author on a label, but the tagger does."""
    parts, end = [], latin[0].start()
    for word in latin:
        between = text[end : word.start()]
        spelled = fold(word[0].replace("-\n", "")) if word[0] != "×" else word[0]
        parts += [between if any(map(str.isalpha, between)) else "", spelled.capitalize() if word is genus else spelled]
        end = word.end()
    rest = text[end : span.end]
    return one_line(" ".join([*parts, rest.lstrip(".,;:")]))


def _best_match(
    sheet: TaggedSheet, words: Sequence[re.Match[str]], checklist: Checklist, legible: bool
) -> Match | None:
    divisions = list(_divisions([fold(word[0].replace("-\n", "")) for word in words], checklist, legible))
    for genus, epithet, _ in divisions:
        if epithet and genus in checklist.genera and epithet in checklist.epithets_of(genus):
            return Match(genus, epithet)
    likeliest = {count: (genus, epithet) for genus, epithet, count in reversed(divisions)}
    matches = []
    for count, (genus, epithet) in likeliest.items():
        ink = partial(sheet.document.likelihoods, words[0].start(), words[count - 1].end())
        matches.append(match_name(genus, epithet, checklist, ink, legible))
    return min(filter(None, matches), key=lambda match: match.distance, default=None)


def _divisions(words: Sequence[str], checklist: Checklist, legible: bool) -> Iterator[tuple[str, str, int]]:
    """Genus, epithet and the words used, likeliest first: recognisers break words in two and run them together."""
    first, pair = words[0], min(2, len(words))
    if len(words) > 2 and {first, words[1]} <= checklist.genera and words[1] not in checklist.epithets:
        yield words[1], words[2], 3  # the first genus was struck out
    if first not in checklist.genera and len(first) > 10:
        cuts = [cut for cut in range(3, len(first) - 3) if first[:cut] in checklist.genera]
        if len(words) > 1 or not legible or any(first[cut:] in checklist.epithets for cut in cuts):
            yield from ((first[:cut], first[cut:], 1) for cut in reversed(cuts or [len(first) // 2]))
    yield first, "".join(words[1:2]), pair
    for count in range(3, len(words) + 1):
        yield from (("".join(words[:cut]), "".join(words[cut:count]), count) for cut in range(1, count))
        yield first, "-".join(words[1:count]), count
        if words[1] not in checklist.epithets:  # a scrawl or a struck-out word came between
            yield first, words[count - 1], count


def _with_full_genus(
    mention: NameMention, others: Sequence[NameMention], checklist: Checklist | None
) -> NameMention | None:
    """C. nigra takes its genus from the rest of the sheet."""
    name = mention.name
    if len(name.genus) > 2 and not _ABBREVIATED.match(mention.span.text):
        return mention
    genera = {
        other.name.genus for other in others if len(other.name.genus) > 3 and other.name.genus.startswith(name.genus)
    }
    listed = {genus for genus in genera if checklist and name.epithet in checklist.epithets_of(genus.lower())}
    if len(listed or genera) != 1 or len(name.epithet) < 3:
        return None
    (genus,) = listed or genera
    return replace(
        mention, name=replace(name, genus=genus), match=Match(genus.lower(), name.epithet) if listed else None
    )
