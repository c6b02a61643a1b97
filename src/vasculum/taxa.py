"""The genus and epithet of a tidy scientific name, as a catalogue holds it."""

import re

from vasculum.darwin_core import Record

_NAME = re.compile(
    r"(?:[×x] |×)?(?P<genus>[^\W\d_][\w-]+)(?: \([A-Z][a-z]+\))?"
    r"(?: (?:cf\.? |aff\.? |[×xX] |×)?(?!(?:spp?|indet|cf|aff|de|van|von|ex|et)(?![\w-]))"
    r"(?P<epithet>[a-zë][a-zë-]+)(?![\w.'’]))?"
)
_FAMILY_ENDINGS = ("aceae", "compositae", "gramineae", "leguminosae", "cruciferae", "umbelliferae", "labiatae")


def name_parts(name: str) -> Record:
    """`genus` and `specificEpithet`, or `family` for a specimen named no further."""
    name = " ".join(name.split())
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
