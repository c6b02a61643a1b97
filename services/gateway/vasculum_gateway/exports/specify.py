"""A table for Specify's WorkBench: one date format, no intervals, and a column for each rank and part of a name."""

import re
from collections.abc import Iterator
from typing import Any

from vasculum.api.exports import DateForm
from vasculum.darwin_core import Value
from vasculum.tables import split_cell
from vasculum_gateway.exports.selection import Selection, Shown
from vasculum_gateway.exports.symbiota import bare_name, portal_dates
from vasculum_gateway.exports.tabular import csv_bytes, listed

COLLECTORS = 4
_COPIED = {
    "Catalog Number": "catalogNumber",
    "GUID": "occurrenceID",
    "Alt Catalog Number": "otherCatalogNumbers",
    "Family": "family",
    "Genus": "genus",
    "Species": "specificEpithet",
    "Qualifier": "identificationQualifier",
    "Type Status": "typeStatus",
    "Collectors As Written": "recordedBy",
    "Collector Number": "recordNumber",
    "Verbatim Date": "verbatimEventDate",
    "Continent": "continent",
    "Country": "country",
    "State": "stateProvince",
    "County": "county",
    "Locality Name": "locality",
    "Verbatim Locality": "verbatimLocality",
    "Latitude1": "decimalLatitude",
    "Longitude1": "decimalLongitude",
    "Datum": "geodeticDatum",
    "Max Uncertainty Est": "coordinateUncertaintyInMeters",
    "Min Elevation": "minimumElevationInMeters",
    "Max Elevation": "maximumElevationInMeters",
    "Verbatim Elevation": "verbatimElevation",
    "Habitat": "habitat",
    "Associated Taxa": "associatedTaxa",
    "Remarks": "occurrenceRemarks",
    "Information Withheld": "informationWithheld",
}
_RANKS = {"subspecies": "Subspecies", "variety": "Variety", "form": "Forma"}
_PEOPLE = ("Determiner", *(f"Collector {number}" for number in range(1, COLLECTORS + 1)))
_COLUMNS = (
    *_COPIED,
    *(*_RANKS.values(), "Author", "Start Date", "End Date", "Determined Date"),
    *(f"{person} {part} Name" for person in _PEOPLE for part in ("First", "Last")),
    *("Protected", "Machine Filled"),
)
_PARTICLES = re.compile(r"\s(?=(?:van|von|de[lnr]?|d[aiou]s?|l[ae]|te[nr])\s)")


def write_specify(selection: Selection) -> Iterator[bytes]:
    form = selection.scope.options.date_form
    return csv_bytes(_COLUMNS, (_row(each, form) for each in selection), mark=False)


def specify_dates(iso: Value | None, form: DateForm) -> list[str | None]:
    """The start and any end. A part that is not known is left out."""
    return [day and _written(day, form) for day in portal_dates(iso)]


def split_name(name: str) -> tuple[str, str]:
    """First names and last name. What may be several people, or a team, stays whole as a last name."""
    if re.search(r"[;&]| (?:and|et|y|e|und) ", name) or name.count(",") > 1:
        return "", name
    last, comma, first = (part.strip() for part in name.partition(","))
    if comma:
        is_list = "." in last and "." in first
        return ("", name) if is_list else (first, last)
    if trailing := re.fullmatch(r"([^.]+?) ((?:[A-Z]\.[ -]?)+)", name):
        return trailing[2].strip(), trailing[1]
    particle = _PARTICLES.search(name)
    split = particle.start() if particle else max(name.rfind(" "), name.rstrip(".").rfind("."))
    if name.endswith(("Jr.", "Sr.", " f.")):
        return "", name
    return name[: split + 1].strip(), name[split + 1 :].strip()


def _row(shown: Shown, form: DateForm) -> dict[str, Any]:
    record = shown.record
    row: dict[str, Any] = {column: record.get(term) for column, term in _COPIED.items()}
    row["Author"] = bare_name(record)[1]
    if rank := _RANKS.get(str(record.get("taxonRank", "")).lower()):
        row[rank] = record.get("infraspecificEpithet")
    row["Start Date"], row["End Date"] = specify_dates(record.get("eventDate"), form)
    row["Determined Date"] = specify_dates(record.get("dateIdentified"), form)[0]
    determiner, collectors = (split_cell(record.get(term, ""), "|;") for term in ("identifiedBy", "recordedBy"))
    for person, name in zip(_PEOPLE, [determiner[0], *collectors], strict=False):
        row[f"{person} First Name"], row[f"{person} Last Name"] = split_name(name)
    return row | {"Protected": "yes" if shown.row.protected else "no", "Machine Filled": listed(shown.machine_filled)}


def _written(day: str, form: DateForm) -> str:
    parts = dict(zip(("yyyy", "mm", "dd"), day.split("-"), strict=True))
    separator = form.strip("dmy")[0]
    return separator.join(parts[name] for name in form.split(separator) if parts[name] != "00")
