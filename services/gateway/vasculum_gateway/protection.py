"""Which specimens have a protected locality, and what may be shown of them."""

import re
from collections.abc import Collection, Iterable
from functools import lru_cache

from vasculum.darwin_core import TERM_CLASS, Record
from vasculum.taxa import name_parts
from vasculum.text import plain_words
from vasculum_gateway.catalogue.tables import SpecimenRow

WITHHELD = "Locality, coordinates, elevation, habitat, associates, exact date, collector number and images withheld"

# A list of what may be shown, so that a term nobody thought of is withheld.
_PUBLIC_TERMS = {
    *(term for term, kind in TERM_CLASS.items() if kind == "Taxon" and term != "taxonRemarks"),
    *("occurrenceID", "catalogNumber", "basisOfRecord", "institutionCode", "collectionCode", "license", "rightsHolder"),
    *("recordedBy", "year", "continent", "country", "countryCode", "stateProvince", "degreeOfEstablishment"),
    *("identifiedBy", "identificationQualifier"),
}
_NAMING_TERMS = (
    *("scientificName", "acceptedNameUsage", "originalNameUsage", "previousIdentifications", "verbatimIdentification"),
    *("typifiedName", "genus", "family"),
)
_TYPE_OF = re.compile(r"\b(?:of|de|von)\s+(?=[A-Z])")
_NUMBERED = re.compile(r"(?<![^\s|])[^\s|\d]*\d[^\s|]*")
_ENDING = re.compile(r"(?:ius|ia|ium|ii|us|um|is|ae|a|e|i)$")


def protected_names(names: Iterable[str]) -> list[str]:
    """A variety protects its whole species, since labels often leave the variety out."""
    return sorted({taxa[-1] for name in names if (taxa := _taxa(name.lower() if _is_title(name) else name))})


def is_protected(row: SpecimenRow, protected: Collection[str]) -> bool:
    return row.flagged or (bool(protected) and any(taxon in protected for taxon in _ever_named(row)))


def public_record(record: Record) -> Record:
    public = {term: value for term, value in record.items() if term in _PUBLIC_TERMS}
    if "year" in public:
        public["eventDate"] = str(public["year"])
    for term in public.keys() & {"recordedBy", "identifiedBy"}:  # catalogues put numbers and dates beside names
        public[term] = " ".join(_NUMBERED.sub("", str(public[term])).split())
    return {term: value for term, value in public.items() if value != ""} | {"informationWithheld": WITHHELD}


def _ever_named(row: SpecimenRow) -> Iterable[str]:
    reading = row.reading or {}
    layers = (row.record, row.supplied, reading.get("record", {}))
    for record in (*layers, *row.supplied_identifications, *reading.get("identifications", ())):
        names = [name for term in _NAMING_TERMS for name in re.split("[|;]", str(record.get(term) or ""))]
        names += _TYPE_OF.split(str(record.get("typeStatus") or ""))[1:]
        names.append(f"{record.get('genus', '')} {str(record.get('specificEpithet', '')).lower()}")
        for name in filter(str.strip, names):
            yield from _taxa(name)
            yield from _taxa(name.lower())  # old labels write Cypripedium Calceolus


def _is_title(name: str) -> bool:
    return bool(re.match(r"\s*\w+\s+[A-Z][a-z-]+(?:\s|$)", name))


@lru_cache(2**14)
def _taxa(name: str) -> list[str]:
    """The genus, then the species where there is one, without the ending that changes with gender."""
    genus, *epithet = ["".join(plain_words(part)) for part in name_parts(name.strip(" ?\"'*_")).values()] or [""]
    return [genus, *(f"{genus} {_ENDING.sub('', each)}" for each in epithet)] if genus else []
