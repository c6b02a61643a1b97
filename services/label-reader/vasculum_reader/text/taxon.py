"""The taxon and identification terms, from the current determination."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA

from vasculum.darwin_core import Record
from vasculum_reader.names.checklist import Checklist
from vasculum_reader.names.parsing import Name
from vasculum_reader.text.findings import NOT_SURE, Finding, found
from vasculum_reader.text.history import Determination, same_name
from vasculum_reader.text.mentions import NameMention
from vasculum_reader.text.spans import Paper, TaggedSheet
from vasculum_reader.text.tags import Tag
from vasculum_reader.values.words import key, words

_FAMILY_ENDINGS = (
    "aceae",
    "compositae",
    "cruciferae",
    "gramineae",
    "guttiferae",
    "labiatae",
    "leguminosae",
    "palmae",
    "umbelliferae",
)


def taxon(
    sheet: TaggedSheet,
    papers: Sequence[Paper],
    entries: Sequence[Determination],
    checklist: Checklist | None,
    warnings: list[str],
) -> Iterator[Finding]:
    yield from _type(sheet, entries)
    named = [(entry, entry.mention) for entry in entries if entry.mention]
    named = [each for each in named if not each[0].only_typifies] or named
    credible = [each for each in named if _is_credible(each[1], checklist)] or named
    # A bare genus that the sheet also gives with its epithet, and that nobody dated, is no newer opinion.
    genera = {mention.name.genus for _, mention in credible if mention.name.epithet}
    credible = [
        (e, m) for e, m in credible if m.name.epithet or e.date or not (genera and (m.name.genus in genera or not e.by))
    ]
    if not credible:
        yield from _family(sheet, papers, checklist)
        return
    current, mention = credible[-1]
    others = [(entry, other) for entry, other in credible[:-1] if not same_name(other, mention)]
    unordered = [other for entry, other in others if entry.is_slip == current.is_slip and not _precedes(entry, current)]
    later = entries[next(n for n, entry in enumerate(entries) if entry is current) + 1 :]
    unread_slip = any(entry.is_slip and not entry.type_word and (entry.by or entry.dated) for entry in later)
    signals = {
        "listed": bool(mention.match),
        "unlisted": bool(checklist and not mention.match),
        "corrected": min(1.0, 4 * mention.match.distance) if mention.match else 0,
        "doubt": 1 - mention.match.margin if mention.match else 0,
        "repeated": sum(same_name(other, mention) for _, other in named) > 1,
        "rival": 1 if unordered else 0.3 * bool(others),
        "missed": unread_slip,
        "regular": bool(mention.name.epithet),
    }
    name = _with_listed_spelling(mention.name, checklist)
    finding = found(
        sheet, "scientificName", {**name.terms(), "verbatimIdentification": mention.written}, [mention.span], **signals
    )
    if mention.match and mention.match.distance:
        finding.origin = "corrected"
    if unordered:
        finding.ceiling = NOT_SURE
        warnings.append(
            f"The sheet does not show whether {name.species} or {unordered[-1].name.species} is the later name."
        )
    elif unread_slip and current.is_slip:
        finding.ceiling = 0.85
    listed = _from_checklist(name, checklist) if checklist else {}
    finding.terms |= listed
    finding.origins |= dict.fromkeys(listed, "derived")
    yield finding
    if "family" not in listed:
        same_genus = all(other.name.genus == name.genus for _, other in others)
        yield from _family(sheet, [current.paper, *(papers if same_genus else ())], checklist)
    yield from _signature(sheet, current, finding.ceiling)
    if previous := [(e, m) for e, m in credible[:-1] if m.name.canonical != mention.name.canonical]:
        listing = " | ".join(
            dict.fromkeys(", ".join(filter(None, (m.name.full, e.people, e.date))) for e, m in previous)
        )
        earlier = found(
            sheet, "scientificName", {"previousIdentifications": listing}, [m.span for _, m in previous], regular=1
        )
        earlier.signals["listed"] = all(m.match for _, m in previous)
        yield replace(earlier, ceiling=finding.ceiling)


def _is_credible(mention: NameMention, checklist: Checklist | None) -> bool:
    if mention.match:
        return mention.span.score > 0.5 and mention.match.distance < 0.3
    known_genus = not checklist or mention.name.genus.lower() in checklist.genera
    return (
        mention.span.score > 0.7
        and mention.legibility > 0.9
        and (known_genus or (mention.span.paper.clarity > 0.97 and bool(mention.name.author)))
    )


def _precedes(one: Determination, other: Determination) -> bool:
    if one.date and other.date:
        return not other.date.startswith(one.date)
    return not one.is_slip and bool(other.by) and not one.by


def _with_listed_spelling(name: Name, checklist: Checklist | None) -> Name:
    """Mends the epithet below the species, and an author that is a misreading of a listed one."""
    if not checklist:
        return name
    if name.infra and name.infra != name.epithet and name.infra not in checklist.epithets:
        listed = {entry.infra for entry in checklist.species(name.genus, name.epithet)}
        if near := process.extractOne(
            name.infra, sorted(listed), scorer=OSA.distance, score_cutoff=len(name.infra) // 4
        ):
            name = replace(name, infra=near[0])
    authors = {entry.author for entry in checklist.entries(name)}
    alike = [author for author in authors if fuzz.ratio("".join(words(author)), "".join(words(name.author))) >= 80]
    if name.author and len(alike) == 1 and key(alike[0]).replace(" ", "") != key(name.author).replace(" ", ""):
        return replace(name, author=alike[0])
    return name


def _from_checklist(name: Name, checklist: Checklist) -> Record:
    """Only what every homonym agrees on, unless the label's author picks one."""
    entries = checklist.resolve(name) or (
        checklist.resolve(Name(name.genus, name.epithet)) if name.infra == name.epithet else []
    )
    terms: Record = {}
    families = {entry.family for entry in entries} - {""}
    if family := families.pop() if len(families) == 1 else None if families else checklist.family_of(name.genus):
        terms["family"] = family
    if len({entry.author for entry in entries}) == 1 and len({entry.accepted for entry in entries}) == 1:
        entry = entries[0]
        if (
            entry.accepted
            and not name.qualifier
            and (not name.author or fuzz.partial_ratio(key(name.author), key(entry.author)) > 60)
        ):
            terms["acceptedNameUsage"] = f"{entry.accepted} {entry.accepted_author}".strip()
        if entry.author and not name.author and name.epithet:
            terms["scientificNameAuthorship"] = entry.author
    return terms


def _family(sheet: TaggedSheet, papers: Sequence[Paper], checklist: Checklist | None) -> Iterator[Finding]:
    for span in [span for paper in papers for span in paper.tagged(Tag.FAMILY)][:10]:
        family = max(words(span.text), key=len, default="").capitalize()
        near = (
            process.extractOne(family, checklist.families, scorer=OSA.distance, score_cutoff=len(family) // 5)
            if checklist
            else None
        )
        if near or family.lower().endswith(_FAMILY_ENDINGS):
            finding = found(
                sheet, "family", {"family": near[0] if near else family}, [span], listed=bool(near), regular=1
            )
            yield replace(finding, origin="corrected" if near and near[1] else "read")
            return


def _signature(sheet: TaggedSheet, current: Determination, ceiling: float) -> Iterator[Finding]:
    if current.people:
        finding = found(sheet, "recordedBy", {"identifiedBy": current.people}, current.by, regular=1, prompted=1)
        yield replace(finding, ceiling=ceiling)
    if current.dated and current.date:
        finding = found(
            sheet,
            "eventDate",
            {"dateIdentified": current.date},
            [current.dated.span],
            regular=1,
            corrected=current.dated.mended,
        )
        yield replace(finding, ceiling=ceiling)


def _type(sheet: TaggedSheet, entries: Sequence[Determination]) -> Iterator[Finding]:
    """A later "isotype" says more than a stamped "type"."""
    typed = [(entry.type_word, entry) for entry in entries if entry.type_word]
    if not typed:
        return
    (word, span), entry = max(reversed(typed), key=lambda each: (each[0][0] != "type", bool(each[1].mention)))
    names = {each.mention.name.canonical: each.mention for each in entries if each.mention}
    mention = entry.mention or (next(iter(names.values())) if len(names) == 1 else None)
    terms: Record = (
        {"typeStatus": f"{word} of {mention.name.full}", "typifiedName": mention.name.full}
        if mention
        else {"typeStatus": word}
    )
    yield found(
        sheet, "typeStatus", terms, [span, mention.span] if mention else [span], listed=word != "type", regular=1
    )
