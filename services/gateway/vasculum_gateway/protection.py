"""Which specimens have a protected locality, and what may be shown of them."""

from collections.abc import Collection, Iterable

from vasculum.api.specimens import CollectionSettings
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


def protected_names(settings: CollectionSettings) -> list[str]:
    return sorted({_taxa(name)[-1] for name in settings.protected_taxa if _taxa(name)})


def is_protected(row: SpecimenRow, protected: Collection[str]) -> bool:
    return row.flagged or (bool(protected) and any(taxon in protected for taxon in _ever_named(row)))


def public_record(record: Record) -> Record:
    public = {term: value for term, value in record.items() if term in _PUBLIC_TERMS}
    if "year" in public:
        public["eventDate"] = str(public["year"])
    return public | {"informationWithheld": WITHHELD}


def _ever_named(row: SpecimenRow) -> Iterable[str]:
    reading = row.reading or {}
    layers = (row.record, row.supplied, reading.get("record", {}))
    for record in (*layers, *row.supplied_identifications, *reading.get("identifications", ())):
        for term in ("scientificName", "acceptedNameUsage", "previousIdentifications", "genus", "family"):
            for name in str(record.get(term) or "").split("|"):
                yield from _taxa(name)


def _taxa(name: str) -> list[str]:
    """The genus, then the species where there is one."""
    parts = ["".join(plain_words(part)) for part in name_parts(name).values()]
    return [" ".join(parts[: length + 1]) for length in range(len(parts))]
