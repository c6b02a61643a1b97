"""The genus and epithet of a tidy scientific name, as a catalogue holds it."""

import re
import unicodedata
from typing import Literal, NamedTuple, TypeAlias

from vasculum.darwin_core import Record
from vasculum.text import plain_words

Rank: TypeAlias = Literal["family", "genus", "species"]
RANKS: tuple[Rank, ...] = ("family", "genus", "species")

_NAME = re.compile(
    r"(?:[×x] |×)?(?P<genus>[^\W\d_][\w-]+)(?: \([A-Z][a-z]+\))?"
    r"(?: (?:cf\.? |aff\.? |[×xX] |×)?(?!(?:spp?|indet|cf|aff|de|van|von|ex|et)(?![\w-]))"
    r"(?P<epithet>[a-zë][a-zë-]+)(?![\w.'’]))?"
)
_FAMILY_ENDINGS = ("aceae", "compositae", "gramineae", "leguminosae", "cruciferae", "umbelliferae", "labiatae")
_NO_NAME = {"sp", "spp", "spec", "indet", "indeterminada", "undetermined", "unknown", "unidentified", "incertae", "na"}
_DOUBT = re.compile(r"\b(?:cf|cfr|aff|nr)\b|\?", re.IGNORECASE)


class Taxon(NamedTuple):
    """Empty at the ranks that a record does not determine."""

    family: str = ""
    genus: str = ""
    species: str = ""

    def at(self, rank: Rank) -> str:
        return self[RANKS.index(rank)]


def name_parts(name: str) -> Record:
    """`genus` and `specificEpithet`, or `family` for a specimen named no further."""
    name = " ".join(unicodedata.normalize("NFC", name).split())
    match = _NAME.match(name.capitalize() if name.isupper() else name)
    if not match:
        return {}
    genus = match["genus"].capitalize()
    if genus.lower().endswith(_FAMILY_ENDINGS):
        return {"family": genus}
    return {"genus": genus, "specificEpithet": match["epithet"]} if match["epithet"] else {"genus": genus}


def species_of(record: Record) -> str | None:
    genus, epithet = record.get("genus"), record.get("specificEpithet")
    return f"{genus} {epithet}" if genus and epithet else None


def taxon_of(record: Record) -> Taxon:
    """Without authors or lower ranks. "Carex sp." and "Carex cf. nigra" determine only the genus."""
    name = str(record.get("scientificName", ""))
    parts = {**record, **name_parts(name)}
    family, genus, epithet = (_one_word(parts.get(term, "")) for term in ("family", "genus", "specificEpithet"))
    doubted = _DOUBT.search(f"{name} {record.get('identificationQualifier', '')}")
    species = f"{genus} {epithet}" if genus and epithet and not doubted else ""
    return Taxon(family.capitalize(), genus.capitalize(), species.capitalize())


def name_at(rank: Rank, typed: str) -> str:
    """A name that somebody typed, spelt as `taxon_of` spells it."""
    return taxon_of({"scientificName": typed.lower()}).species if rank == "species" else _one_word(typed).capitalize()


def rank_of(typed: str) -> Rank:
    return "species" if name_at("species", typed) else "family" if "family" in name_parts(typed) else "genus"


def _one_word(value: object) -> str:
    word = re.search(r"[^\W\d_][\w\u0300-\u036f-]+", str(value))
    plain = "-".join(plain_words(word[0])) if word else ""
    return "" if plain in _NO_NAME else plain
