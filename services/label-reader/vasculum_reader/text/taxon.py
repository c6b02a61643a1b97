"""The taxon and identification terms, from the current determination."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from vasculum.darwin_core import Record
from vasculum_reader.names.checklist import Checklist
from vasculum_reader.names.enrichment import family_name, listed_terms, with_listed_spelling
from vasculum_reader.names.parsing import Name, is_citation
from vasculum_reader.text.findings import NEARLY_SURE, NOT_SURE, Finding, familiarity, found
from vasculum_reader.text.history import Determination, same_name
from vasculum_reader.text.mentions import NameMention
from vasculum_reader.text.spans import Paper, TaggedSheet
from vasculum_reader.text.tags import Tag
from vasculum_reader.values.people import is_well_formed
from vasculum_reader.values.words import key

_FAINT = 0.6


class Opinion(NamedTuple):
    entry: Determination
    mention: NameMention


def taxon(
    sheet: TaggedSheet,
    papers: Sequence[Paper],
    entries: Sequence[Determination],
    checklist: Checklist | None,
    warnings: list[str],
) -> Iterator[Finding]:
    yield from _type(sheet, entries)
    opinions = _opinions(entries, checklist)
    if not opinions:
        yield from _family(sheet, papers, checklist)
        return
    current = opinions[-1]
    finding = _current_name(sheet, opinions, entries, checklist, warnings)
    yield finding
    if "family" not in finding.terms:
        one_genus = len({opinion.mention.name.genus for opinion in opinions}) == 1
        yield from _family(sheet, [current.entry.paper, *(papers if one_genus else ())], checklist)
    for other in (*_signature(sheet, current.entry), *_previous(sheet, opinions)):
        yield replace(other, ceiling=min(other.ceiling, finding.ceiling))


def _opinions(entries: Sequence[Determination], checklist: Checklist | None) -> list[Opinion]:
    """The entries that may give the current name, oldest first. Each test gives way if no entry passes it."""
    opinions = [Opinion(entry, entry.mention) for entry in entries if entry.mention]
    opinions = [each for each in opinions if not each.entry.only_typifies] or opinions
    opinions = [each for each in opinions if _is_credible(each.mention, checklist)] or opinions
    with_epithet = {mention.name.genus for _, mention in opinions if mention.name.epithet}

    def is_bare_genus(entry: Determination, mention: NameMention) -> bool:
        """Written on the sheet for filing, and no newer opinion."""
        return not mention.name.epithet and not entry.date and (mention.name.genus in with_epithet or not entry.by)

    return [each for each in opinions if not is_bare_genus(*each)] or opinions


def _is_credible(mention: NameMention, checklist: Checklist | None) -> bool:
    if mention.match:
        return mention.span.score > 0.5 and mention.match.distance < 0.3
    known_genus = not checklist or mention.name.genus.lower() in checklist.genera
    return mention.span.score > 0.7 and mention.legibility > 0.9 and (known_genus or _is_plainly_a_name(mention))


def _is_plainly_a_name(mention: NameMention) -> bool:
    """Whatever the checklist says, which may hold no lichens or mosses at all."""
    name = mention.name
    is_clear = mention.span.paper.clarity > 0.95 and mention.legibility > 0.97
    return is_clear and len(name.epithet) > 3 and bool(name.author) and is_citation(name.author)


def _current_name(
    sheet: TaggedSheet,
    opinions: Sequence[Opinion],
    entries: Sequence[Determination],
    checklist: Checklist | None,
    warnings: list[str],
) -> Finding:
    *earlier, (current, mention) = opinions
    others = [each for each in earlier if not same_name(each.mention, mention)]
    unordered = [other for entry, other in others if not _precedes(entry, current)]
    later = entries[next(n for n, entry in enumerate(entries) if entry is current) + 1 :]
    unread_slip = any(entry.is_slip and not entry.type_word and (entry.by or entry.dated) for entry in later)
    signals = {
        "listed": bool(mention.match),
        "unlisted": bool(checklist and not (mention.match or mention.name.parents or _is_plainly_a_name(mention))),
        "corrected": min(1.0, 4 * mention.match.distance) if mention.match else 0,
        "doubt": 1 - mention.match.margin if mention.match else 0,
        "repeated": len(others) < len(earlier),
        "rival": 1 if unordered else 0.3 * bool(others),
        "missed": 0.5 * unread_slip,
        "regular": bool(mention.name.epithet or mention.name.parents),
    }
    name = _checked(mention, checklist)
    listed = listed_terms(name, checklist) if checklist else {}
    terms = {**name.terms(), **listed, "verbatimIdentification": mention.written}
    finding = found(sheet, "scientificName", terms, [mention.span], **signals)
    finding.origins = dict.fromkeys(listed, "derived")
    if (name.author and name != mention.name) or (mention.match and mention.match.distance):
        finding.origin = "corrected"
    if unordered:
        finding.ceiling = NOT_SURE
        warnings.append(f"It is not clear whether {name.species} or {unordered[-1].name.species} is the later name.")
    elif unread_slip or (checklist and mention.match and name.infra and name.infra not in checklist.epithets):
        finding.ceiling = NEARLY_SURE
    return finding


def _checked(mention: NameMention, checklist: Checklist | None) -> Name:
    """An author that was hard to read or makes no sense is left out, unless the checklist bears it out."""
    faint = mention.author_legibility < _FAINT or not is_citation(mention.name.author)
    name = with_listed_spelling(mention.name, checklist, faint) if checklist else mention.name
    if checklist and name.infra and not name.rank and name.infra not in checklist.epithets:
        name = replace(name, infra="")  # an author in small letters
    listed = {key(entry.author) for entry in checklist.entries(name)} if checklist else set()
    return replace(name, author="") if faint and key(name.author) not in listed else name


def _precedes(one: Determination, other: Determination) -> bool:
    if one.is_slip != other.is_slip:
        return other.is_slip
    if one.date and other.date:
        return not other.date.startswith(one.date)
    return not one.is_slip and bool(other.by) and not one.by


def _family(sheet: TaggedSheet, papers: Sequence[Paper], checklist: Checklist | None) -> Iterator[Finding]:
    for span in [span for paper in papers for span in paper.tagged(Tag.FAMILY)][:10]:
        if family := family_name(span.text, checklist):
            finding = found(sheet, "family", {"family": family}, [span], listed=1, regular=1)
            yield replace(finding, origin="read" if key(family) in key(span.text) else "corrected")
            return


def _signature(sheet: TaggedSheet, current: Determination) -> Iterator[Finding]:
    usual = {"regular": 1.0, "collectors_label": 0.0}
    if current.people:
        regular = all(map(is_well_formed, current.people.split(" | ")))
        signals = {**usual, "prompted": 1, "regular": regular, **familiarity(current.people)}
        yield found(sheet, "recordedBy", {"identifiedBy": current.people}, current.by, **signals)
    if current.dated and current.date:
        span, mended = current.dated.span, current.dated.mended
        yield found(sheet, "eventDate", {"dateIdentified": current.date}, [span], corrected=mended, **usual)


def _previous(sheet: TaggedSheet, opinions: Sequence[Opinion]) -> Iterator[Finding]:
    previous = [each for each in opinions if each.mention.name.canonical != opinions[-1].mention.name.canonical]
    if previous:
        lines = (", ".join(filter(None, (each.name.full, entry.people, entry.date))) for entry, each in previous)
        terms: Record = {"previousIdentifications": " | ".join(dict.fromkeys(lines))}
        spans, listed = [each.span for _, each in previous], all(each.match for _, each in previous)
        yield found(sheet, "scientificName", terms, spans, regular=1, listed=listed)


def _type(sheet: TaggedSheet, entries: Sequence[Determination]) -> Iterator[Finding]:
    """A later "isotype" says more than a stamped "type". With no name beside it, it is of the sheet's only name."""
    typed = [(entry.type_word, entry) for entry in entries if entry.type_word]
    if not typed:
        return
    (word, span), entry = max(reversed(typed), key=lambda each: (each[0][0] != "type", bool(each[1].mention)))
    names = {each.mention.name.canonical: each.mention for each in entries if each.mention}
    mention = entry.mention or (names.popitem()[1] if len(names) == 1 else None)
    terms: Record = {"typeStatus": word}
    if mention:
        terms = {"typeStatus": f"{word} of {mention.name.full}", "typifiedName": mention.name.full}
    spans = [span, mention.span] if mention else [span]
    yield found(sheet, "typeStatus", terms, spans, listed=word != "type", regular=1)
