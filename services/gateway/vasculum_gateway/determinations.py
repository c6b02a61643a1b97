"""A specimen's history of names: from its labels, from the herbarium, and as a person has corrected it."""

from collections.abc import Iterable
from typing import Any, TypeAlias

from vasculum.api.specimens import Layer
from vasculum.reading import Identification
from vasculum_gateway.agreement import agree
from vasculum_gateway.catalogue.tables import SpecimenRow
from vasculum_gateway.layers import merge

Determination: TypeAlias = dict[str, Any]

_TERMS = [term for term in Identification.model_fields if term != "label"]
_TOUCHING = {*_TERMS, "genus", "specificEpithet", "infraspecificEpithet", "scientificNameAuthorship"}


def determinations(row: SpecimenRow) -> list[tuple[Determination, Layer]]:
    """Those on the labels that the herbarium lacks, then the herbarium's, then a person's."""
    reading, supplied = row.reading or {}, row.supplied_identifications
    read = [each for each in reading.get("identifications", ()) if not _among(each["scientificName"], supplied)]
    corrected = []
    if row.corrected.keys() & _TOUCHING:
        name = row.record.get("scientificName")
        displaced = merge(reading.get("record", {}), row.supplied, {}).record.get("scientificName")
        mended: Determination = next((each for each in reversed(read) if _among(displaced, [each])), {})
        # A name that a person replaced was misread, unless they kept it as an earlier one or chose another label's.
        if _is_kept(displaced, row) or _among(name, (each for each in read if each is not mended)):
            mended = {}
        read = [each for each in read if each is not mended]
        if name and (mended or not _among(name, [*read, *supplied])):
            # The record still has the determiner and the words of a name that was not this one.
            is_new = not mended and not agree("scientificName", name, displaced)
            terms = [term for term in _TERMS if not is_new or term in (*row.corrected, "scientificName")]
            own = {term: row.record[term] for term in terms if term in row.record}
            corrected.append(own | {"label": mended.get("label")})
    layers: dict[Layer, list[Determination]] = {"read": read, "supplied": supplied, "corrected": corrected}
    return [(each, layer) for layer, history in layers.items() for each in history]


def _among(name: Any, history: Iterable[Determination]) -> bool:
    return any(agree("scientificName", name, each.get("scientificName")) for each in history)


def _is_kept(name: Any, row: SpecimenRow) -> bool:
    return bool(name) and str(name) in str(row.corrected.get("previousIdentifications") or "")
