"""What the checklist adds to a name that was read."""

from dataclasses import replace

from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA

from vasculum.darwin_core import Record
from vasculum.text import plain_words
from vasculum_reader.names.checklist import Checklist
from vasculum_reader.names.parsing import Name
from vasculum_reader.names.synonymy import TWICE_NAMED

_OLD_FAMILIES = [old.lower() for old, _ in TWICE_NAMED]


def with_listed_spelling(name: Name, checklist: Checklist, faint_author: bool) -> Name:
    """Mends the lowest epithet, and an author that is one letter from a listed one, or faint and like one."""
    if name.infra and name.infra != name.epithet and name.infra not in checklist.epithets:
        listed = sorted({entry.infra for entry in checklist.species(name.genus, name.epithet)})
        near = process.extractOne(name.infra, listed, scorer=OSA.distance, score_cutoff=len(name.infra) // 4)
        name = replace(name, infra=near[0]) if near else name
    read = _letters(name.author)
    authors = {_letters(entry.author): entry.author for entry in checklist.entries(name)}
    alike = [
        author
        for letters, author in authors.items()
        if len(letters) == len(read) > 3 and OSA.distance(letters, read) == 1
    ]
    if faint_author:
        alike = [author for letters, author in authors.items() if fuzz.ratio(letters, read) >= 60]
        alike = [authors[read]] if read in authors else alike
    return replace(name, author=alike[0]) if len(alike) == 1 and (faint_author or read not in authors) else name


def listed_terms(name: Name, checklist: Checklist) -> Record:
    """Only what every homonym agrees on, unless the label's author picks one."""
    entries = checklist.resolve(name)
    if not entries and name.infra == name.epithet:
        entries = checklist.resolve(replace(name, rank="", infra=""))
    terms: Record = {}
    families = {entry.family for entry in entries} - {""} or {checklist.family_of(name.genus) or ""}
    if len(families) == 1:
        terms["family"] = families.pop()
    if len({(entry.author, entry.accepted) for entry in entries}) == 1:
        entry = entries[0]
        same_author = not name.author or fuzz.partial_ratio(_letters(name.author), _letters(entry.author)) > 60
        if same_author and not name.qualifier:
            terms["acceptedNameUsage"] = f"{entry.accepted} {entry.accepted_author}".strip()
        if name.epithet and not name.author:
            terms["scientificNameAuthorship"] = entry.author
    return {term: value for term, value in terms.items() if value}


def family_name(written: str, checklist: Checklist | None) -> str | None:
    """The family that the text names, mended by the checklist."""
    family = max(plain_words(written), key=len, default="").capitalize()
    listed = checklist.families if checklist else []
    if near := process.extractOne(family, listed, scorer=OSA.distance, score_cutoff=len(family) // 5):
        return near[0]
    return family if family.lower().endswith(("aceae", *_OLD_FAMILIES)) else None


def _letters(author: str) -> str:
    return "".join(plain_words(author))
