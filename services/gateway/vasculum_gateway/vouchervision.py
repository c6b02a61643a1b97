"""A reading in the shape of VoucherVision's reply, which Symbiota's editor fills its form from."""

from importlib.metadata import version
from pathlib import PurePosixPath
from typing import Any

from vasculum.errors import BadInput
from vasculum.reading import SURE, Reading
from vasculum_gateway.exports.symbiota import portal_fields
from vasculum_gateway.layers import merge

DEFAULT_PROMPT = "OSC_Symbiota.yaml"

# VoucherVision's key, then the portal's field where that has another name.
_SHARED = """collectorNumber:recordNumber verbatimCollectionDate:verbatimEventDate collectionDate:eventDate
    scientificName:sciname scientificNameAuthorship identifiedBy identifiedConfidence:identificationQualifier
    identifiedDate:dateIdentified identifiedRemarks:identificationRemarks continent country stateProvince county
    locality decimalLatitude decimalLongitude verbatimCoordinates cultivated:cultivationStatus habitat
    specimenDescription:occurrenceRemarks additionalText"""
_OWN = {
    "OSC_Symbiota": """collector:recordedBy associatedCollectors family datum:geodeticDatum verbatimElevation
        associatedSpecies:associatedTaxa""",
    "SLTPvM_default": """collectedBy collectionDateEnd:eventDate2 minimumElevationInMeters
        maximumElevationInMeters""",
}


def keys_of(prompt: str) -> dict[str, str]:
    if (own := _OWN.get(PurePosixPath(prompt).stem)) is None:
        raise BadInput(f"The prompt must be {' or '.join(f'{name}.yaml' for name in _OWN)}.")
    return {pair.partition(":")[0]: pair.rpartition(":")[2] for pair in f"{own} {_SHARED}".split()}


def reply(reading: Reading, prompt: str, ocr_only: bool) -> dict[str, Any]:
    """Every value is text, because the editor skips a numeric 0, and "not cultivated" is empty, because "no" ticks."""
    fields = portal_fields(merge(reading.record, {}, {}).record)
    fields["collectedBy"] = "; ".join(fields[name] for name in ("recordedBy", "associatedCollectors") if name in fields)
    formatted = {key: str(fields.get(field, "")) for key, field in keys_of(prompt).items()}
    model, free = f"Vasculum {version('vasculum')}", {"cost_in": 0, "cost_out": 0}
    unsure = [term for term in reading.record if reading.confidence.get(term, 1) < SURE and term != "verbatimLabel"]
    note = f"Read by {model}, whichever model the form names."
    if unsure and not ocr_only:
        note += f" Please check: {', '.join(unsure)}."
    return {
        "filename": reading.source,
        "prompt": prompt,
        "ocr": f"{reading.text}\n\n[{note}]",
        "ocr_info": {model: {"ocr_text": reading.text, "tokens_in": 0, "tokens_out": 0, **free}},
        "formatted_json": "" if ocr_only else formatted,
        "parsing_info": {"model": model, "input": 0, "output": 0, **free},
        "success": {"ocr": "True", "llm": str(not ocr_only)},
    }
