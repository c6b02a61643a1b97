"""How much a specimen needs a person's eye. The review queue is in this order."""

from typing import Any

from vasculum.api.specimens import Corrections
from vasculum.darwin_core import Record
from vasculum.reading import NEVER_PROOFREAD, SURE
from vasculum_gateway.layers import Merged, disagreements

_CORE_TERMS = ("scientificName", "recordedBy", "eventDate", "countryCode")


def doubt_of(merged: Merged, reading: dict[str, Any], supplied: Record, corrected: Corrections) -> float:
    """Unsure values, missing core terms and open disagreements."""
    read = {term for term, layer in merged.sources.items() if layer == "read"} - {NEVER_PROOFREAD}
    unsure = [1 - value for term, value in reading.get("confidence", {}).items() if term in read and value < SURE]
    missing = [term for term in _CORE_TERMS if term not in merged.record]
    differing = disagreements(reading["record"], supplied, {}) if reading and supplied else []
    return float(sum(unsure) + len(missing) + sum(each.term not in corrected for each in differing))
