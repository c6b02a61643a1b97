"""Every name under which a specimen of a listed family, genus or species may be filed. A miss here is a leak."""

from collections.abc import Iterable, Iterator

from vasculum.taxa import name_parts
from vasculum.text import fold
from vasculum_reader.names.checklist import Checklist, Entry
from vasculum_reader.names.parsing import Name, parse_name

# The code of nomenclature allows both names of these families.
TWICE_NAMED = [
    *(("Compositae", "Asteraceae"), ("Cruciferae", "Brassicaceae"), ("Gramineae", "Poaceae")),
    *(("Guttiferae", "Clusiaceae"), ("Labiatae", "Lamiaceae"), ("Leguminosae", "Fabaceae")),
    *(("Palmae", "Arecaceae"), ("Umbelliferae", "Apiaceae")),
]


def with_synonyms(listed: Iterable[str], checklist: Checklist | None) -> list[str]:
    """Without authors."""
    found: dict[str, None] = {}
    for name in filter(None, map(_parsed, listed)):
        found[name.canonical] = None
        families = next((pair for pair in TWICE_NAMED if name.genus in pair), (name.genus,))
        if not name.epithet and families[-1].endswith("aceae"):
            found |= dict.fromkeys((*families, *(checklist.members(families) if checklist else ())))
        elif checklist:
            found |= dict.fromkeys(_linked(name, checklist))
    return list(found)


def _parsed(text: str) -> Name | None:
    """Lists come in capitals, in lower case, and with the capital that old epithets had."""
    name, parts = parse_name(text), name_parts(text.lower().strip(" ?\"'*_"))
    if name and not text.isupper() and (name.epithet or "specificEpithet" not in parts):
        return name
    return parse_name(" ".join(map(str, parts.values())).capitalize())


def _linked(name: Name, checklist: Checklist) -> Iterator[str]:
    """A variety protects its whole species, so lower ranks are left out."""
    accepted = {" ".join(entry.accepted.split()[:2]) for entry in _own_entries(name, checklist)} - {""}
    if not name.epithet and accepted:
        accepted.add(name.genus)
    for each in sorted(accepted):
        yield each
        names = (entry.name.canonical for entry in checklist.filed_under(each))
        yield from (other for other in names if not other.startswith(f"{each} "))


def _own_entries(name: Name, checklist: Checklist) -> list[Entry]:
    genus, epithet = fold(name.genus).capitalize(), fold(name.epithet)
    if epithet:
        lowest = checklist.resolve(Name(genus, epithet, name.rank, fold(name.infra), name.author))
        return lowest + (checklist.resolve(Name(genus, epithet)) if name.infra else [])
    # A genus that has been sunk into another stands for the species that once were in it.
    own = checklist.resolve(Name(genus, author=name.author))
    return own if any(entry.accepted == name.genus for entry in own) else own + checklist.genus(genus)
