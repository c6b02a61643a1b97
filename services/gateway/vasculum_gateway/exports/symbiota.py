"""Tables for a Symbiota portal. A full upload overwrites its records, so the default holds only what is safe."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from vasculum.darwin_core import Record, Value
from vasculum.facts import date_span
from vasculum.reading import SURE
from vasculum_gateway.agreement import agree, is_placeholder, parts_of_name
from vasculum_gateway.catalogue.tables import SpecimenRow
from vasculum_gateway.exports.packing import Spool, zipped
from vasculum_gateway.exports.selection import Selection, Shown, confidence
from vasculum_gateway.exports.tabular import csv_bytes, listed
from vasculum_gateway.layers import RANK_MARKS, merge, parts_of_date

_KEYS = ("catalogNumber", "otherCatalogNumbers")
_NAME = ("sciname", "scientificNameAuthorship", "family", "identifiedBy", "dateIdentified", "identificationQualifier")
_FIELDS = (
    *_NAME,
    *("typeStatus", "recordedBy", "associatedCollectors", "recordNumber", "eventDate", "eventDate2"),
    *("verbatimEventDate", "country", "stateProvince", "county", "municipality", "locality", "decimalLatitude"),
    *("decimalLongitude", "geodeticDatum", "coordinateUncertaintyInMeters", "verbatimCoordinates"),
    *("minimumElevationInMeters", "maximumElevationInMeters", "verbatimElevation", "habitat", "associatedTaxa"),
    *("reproductiveCondition", "occurrenceRemarks", "cultivationStatus", "recordSecurity"),
)
_TERM_OF = {
    "sciname": "scientificName",
    "associatedCollectors": "recordedBy",
    "eventDate2": "eventDate",
    "cultivationStatus": "degreeOfEstablishment",
}
_CONFLICT = ("field", "portalValue", "value", "source", "confidence")
_DETERMINATION = (*_NAME[:2], *_NAME[3:], "isCurrent", "identificationRemarks")
_WHOLE = (*_KEYS, "occurrenceID", "basisOfRecord", *_FIELDS, "informationWithheld", "processingStatus", "machineFilled")


def portal_dates(iso: Value | None) -> tuple[str | None, str | None]:
    """The start and any end, with 00 for a part that is not known."""
    span = date_span(iso or "")
    if not span:
        return None, None
    start, _, end = str(iso).partition("/")
    known = len(parts_of_date(start))
    last = len(parts_of_date(end)) or known
    written = ["-".join([*day.isoformat().split("-")[:n], "00", "00"][:3]) for day, n in zip(span, (known, last))]  # noqa: B905
    return written[0], written[1] if end else None


def bare_name(record: Record) -> tuple[str | None, str | None]:
    """The name without its author, and the author."""
    name, author = str(record.get("scientificName", "")), record.get("scientificNameAuthorship")
    parts = parts_of_name(name)
    if "specificEpithet" not in parts or re.search(r"[a-z.)] [×x] [A-Z]", name):
        plain = re.fullmatch(r"(\w+)(?: (?:spp?\.?|indet\.?|(\(?[A-Z][^×]*)))?", name)  # a hybrid formula stays whole
        bare = plain[1] if plain and " x " not in name else name.removesuffix(f" {author}")
        return bare or None, str(author or (plain and bare != name and plain[2]) or "") or None
    head = re.match(rf".*?\b{re.escape(str(parts['specificEpithet']))}\b", name, re.IGNORECASE)
    hybrid = "× " if head and re.search(r"\s[×xX] |\s×", head[0]) else ""
    bare, rest = f"{parts['genus']} {hybrid}{parts['specificEpithet']}", name[head.end() :] if head else ""
    if lower := parts.get("infraspecificEpithet"):
        bare, rest = f"{bare} {RANK_MARKS[str(parts['taxonRank'])]} {lower}", rest.rpartition(f" {lower}")[2]
    return bare, str(author or rest.strip()) or None


def portal_fields(record: Record) -> dict[str, Any]:
    first, *others = re.split(r"\s*\|\s*", str(record.get("recordedBy", "")))
    start, end = portal_dates(record.get("eventDate"))
    name, author = bare_name(record)
    verbatim = " ".join(str(record[term]) for term in ("verbatimLatitude", "verbatimLongitude") if term in record)
    derived = {
        "sciname": name,
        "scientificNameAuthorship": author,
        "recordedBy": first,
        "associatedCollectors": "; ".join(others),
        "eventDate": start,
        "eventDate2": end,
        "locality": record.get("locality") or record.get("verbatimLocality"),
        "verbatimCoordinates": record.get("verbatimCoordinates") or verbatim,
        "cultivationStatus": 1 if record.get("degreeOfEstablishment") == "cultivated" else None,
    }
    return {field: value for field, value in {**record, **derived}.items() if value not in (None, "")}


def write_full(selection: Selection) -> Iterator[bytes]:
    return csv_bytes(_WHOLE, (_whole(selection, each) for each in selection), mark=False)


def write_safe(selection: Selection) -> Iterator[bytes]:
    conflicts, determinations, new, unkeyed = Spool(), Spool(), Spool(), Spool()

    def blanks() -> Iterator[dict[str, Any]]:
        for shown in selection:
            key = _portal_key(shown.row) if not shown.withheld else _public_key(shown)
            if not key.keys() & set(_KEYS):
                (unkeyed if shown.row.supplied or "catalogNumber" not in shown.record else new).add(
                    _whole(selection, shown) | key | {"specimenID": shown.row.id}
                )
                continue
            filled, differing = _compared(shown, selection.scope.options.sure)
            for each in differing:
                conflicts.add(key | each)
            for each in _new_determinations(shown):
                determinations.add(key | each)
            if filled:
                yield key | filled | {"machineFilled": _machine_filled(shown, filled)}

    def members() -> Iterator[tuple[str, Iterable[bytes]]]:
        yield "blanks.csv", csv_bytes([*_KEYS, *_FIELDS, "portalID", "machineFilled"], blanks(), mark=False)
        yield "conflicts.csv", csv_bytes([*_KEYS, "portalID", *_CONFLICT], conflicts)
        yield "determinations.csv", csv_bytes([*_KEYS, "occurrenceID", *_DETERMINATION], determinations, mark=False)
        if not new.is_empty:
            yield "new.csv", csv_bytes([each for each in _WHOLE if each != "occurrenceID"], new, mark=False)
        if not unkeyed.is_empty:
            yield "no-catalog-number.csv", csv_bytes(["specimenID", "portalID", *_WHOLE], unkeyed)

    return zipped(members())


def _whole(selection: Selection, shown: Shown) -> dict[str, Any]:
    fields = portal_fields(selection.published(shown)) | {"recordSecurity": 1 if shown.row.protected else None}
    status = "reviewed" if shown.row.reviewed_at else "pending review" if shown.machine_filled else None
    return fields | {"processingStatus": status, "machineFilled": _machine_filled(shown, fields)}


def _machine_filled(shown: Shown, fields: Iterable[str]) -> str | None:
    return listed(each for each in fields if each in _WHOLE and _TERM_OF.get(each, each) in shown.machine_filled)


def _portal_key(row: SpecimenRow) -> dict[str, Any]:
    """As the portal gave them, never as read or corrected here: a misread number would match another record."""
    key = {term: value for term in (*_KEYS, "occurrenceID") if not is_placeholder(value := row.supplied.get(term, ""))}
    if "catalogNumber" in key:  # other numbers need not be unique
        key.pop("otherCatalogNumbers", None)
    extras = {header.lower(): text for header, text in row.supplied_extras.items()}
    return key | {"portalID": extras.get("occid") or extras.get("id")}


def _public_key(shown: Shown) -> dict[str, Any]:
    return {term: value for term, value in _portal_key(shown.row).items() if term in shown.record}


def _compared(shown: Shown, sure_only: bool) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """What the portal lacks, and where the label or a person says otherwise than the portal."""
    row, reading = shown.row, (shown.row.reading or {}).get("record", {})
    secured = {} if not row.protected else {"recordSecurity": 1}
    if shown.withheld or not (reading or row.corrected):
        return secured, []
    ours, portal = portal_fields(shown.record), portal_fields(merge({}, row.supplied, {}).record)
    label = portal_fields(merge(reading, {}, row.corrected).record)
    corrected = portal_fields({term: value for term, value in row.corrected.items() if value is not None})
    filled, differing = {}, []
    for field in _FIELDS:
        term = _TERM_OF.get(field, field)
        # Half of the portal's name or date and half of ours would be one that nobody gave.
        partner = {
            "scientificNameAuthorship": "sciname",
            "eventDate2": "eventDate",
            "associatedCollectors": "recordedBy",
        }
        whole = "sciname" if field in _NAME else partner.get(field, field)
        is_apart = whole in portal and not agree(_TERM_OF.get(whole, whole), portal[whole], ours.get(whole))
        if field not in portal and field in ours and not is_apart:
            filled[field] = ours[field]
        elif field in portal:
            by_person = not agree(term, portal[field], ours.get(field)) and (
                field in corrected or term in row.corrected
            )
            value = (
                ours.get(field) if by_person or not agree(term, portal[field], ours.get(field)) else label.get(field)
            )
            sure_enough = not sure_only or row.reviewed_at or confidence(row, term) >= SURE
            if by_person or (value is not None and sure_enough and not agree(term, portal[field], value)):
                source = (
                    {"source": "corrected"} if by_person else {"source": "read", "confidence": confidence(row, term)}
                )
                differing.append({"field": field, "portalValue": portal[field], "value": value, **source})
    return filled | secured, differing


def _new_determinations(shown: Shown) -> Iterator[dict[str, Any]]:
    """None is marked current, so that loading them refiles no specimen."""
    known = merge({}, shown.row.supplied, {}).record
    found = [(each, "Read from the label by machine") for each, layer in shown.determinations if layer == "read"]
    if not shown.withheld and shown.row.corrected.keys() & {"scientificName", "genus", "specificEpithet"}:
        found.append((dict(shown.record), "Corrected in Vasculum"))
    current = known.get("scientificName") or shown.record.get("scientificName")
    for each, remark in found:
        if each.get("scientificName") and not agree("scientificName", each["scientificName"], current):
            fields = portal_fields({term: value for term, value in each.items() if value})
            unknown = {"identifiedBy": "unknown", "dateIdentified": "s.d."}  # the portal requires both
            yield (
                unknown
                | {f: fields[f] for f in _NAME if f in fields}
                | {"isCurrent": 0, "identificationRemarks": remark}
            )
