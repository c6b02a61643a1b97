"""Tables for a Symbiota portal. A full upload overwrites its records, so the default holds only what is safe."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from vasculum.darwin_core import Record, Value
from vasculum.facts import date_span
from vasculum.reading import SURE
from vasculum.tables import split_cell
from vasculum_gateway import identifiers
from vasculum_gateway.agreement import agree, is_placeholder, parts_of_name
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
_WHOLE_OF = {
    **dict.fromkeys(_NAME, "sciname"),
    **dict.fromkeys(("decimalLongitude", "geodeticDatum", "coordinateUncertaintyInMeters"), "decimalLatitude"),
    "decimalLatitude": "decimalLongitude",
    "eventDate2": "eventDate",
    "associatedCollectors": "recordedBy",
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
    first, *others = split_cell(record.get("recordedBy", ""), "|")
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
    collection = selection.scope.collection
    shared = identifiers.shared_numbers(selection.session, collection)  # the portal would fill all that have the number

    def blanks() -> Iterator[dict[str, Any]]:
        for shown in selection:
            key = _portal_key(shown)
            number = key.get("catalogNumber") or (None if shown.row.supplied else shown.record.get("catalogNumber"))
            is_shared = number and identifiers.key(collection, "catalog", number) in shared
            if is_shared or not key.keys() & set(_KEYS):
                whole = _whole(selection, shown) | key | {"specimenID": shown.row.id}
                (new if number and not is_shared else unkeyed).add(whole)
                continue
            filled: dict[str, Any] = {"recordSecurity": 1} if shown.row.protected else {}
            if not shown.withheld and (shown.row.reading or shown.row.corrected):
                portal, ours = portal_fields(merge({}, shown.row.supplied, {}).record), portal_fields(shown.record)
                filled |= _blanks(portal, ours)
                for each in _conflicts(shown, portal, ours, selection.scope.options.sure):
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
            yield "unmatched.csv", csv_bytes(["specimenID", "portalID", *_WHOLE], unkeyed)

    return zipped(members())


def _whole(selection: Selection, shown: Shown) -> dict[str, Any]:
    fields = portal_fields(selection.published(shown)) | {"recordSecurity": 1 if shown.row.protected else None}
    status = "reviewed" if shown.row.reviewed_at else "pending review" if shown.machine_filled else None
    return fields | {"processingStatus": status, "machineFilled": _machine_filled(shown, fields)}


def _machine_filled(shown: Shown, fields: Iterable[str]) -> str | None:
    return listed(each for each in fields if each in _WHOLE and _TERM_OF.get(each, each) in shown.machine_filled)


def _portal_key(shown: Shown) -> dict[str, Any]:
    """As the portal gave them, never as read or corrected here: a misread number would match another record."""
    row = shown.row
    key = {term: value for term in (*_KEYS, "occurrenceID") if not is_placeholder(value := row.supplied.get(term, ""))}
    if "catalogNumber" in key:  # other numbers need not be unique
        key.pop("otherCatalogNumbers", None)
    if shown.withheld:
        return {term: value for term, value in key.items() if term in shown.record}
    extras = {header.lower(): text for header, text in row.supplied_extras.items()}
    return key | {"portalID": extras.get("occid") or extras.get("id")}


def _blanks(portal: dict[str, Any], ours: dict[str, Any]) -> dict[str, Any]:
    """Never half of our name, date or point beside half of the portal's."""
    apart = {whole for whole in _WHOLE_OF.values() if whole in portal and not _same(whole, portal, ours)}
    lacking = (field for field in _FIELDS if field in ours and field not in portal)
    return {field: ours[field] for field in lacking if _WHOLE_OF.get(field) not in apart}


def _conflicts(shown: Shown, portal: dict[str, Any], ours: dict[str, Any], sure_only: bool) -> Iterator[dict[str, Any]]:
    """Where a person or the label says otherwise than the portal."""
    row = shown.row
    read = (row.reading or {}).get("record", {})
    label, uncorrected = portal_fields(read), merge(read, row.supplied, {}).record
    for field in filter(portal.__contains__, _FIELDS):
        term, found = _TERM_OF.get(field, field), {"field": field, "portalValue": portal[field]}
        if term in row.corrected or uncorrected.get(term) != row.record.get(term):
            if not _same(field, portal, ours):
                yield found | {"value": ours.get(field), "source": "corrected"}
        elif field in label and not _same(field, portal, label) and (confidence(row, term) >= SURE or not sure_only):
            yield found | {"value": label[field], "source": "read", "confidence": confidence(row, term)}


def _same(field: str, one: dict[str, Any], other: dict[str, Any]) -> bool:
    return agree(_TERM_OF.get(field, field), one.get(field), other.get(field))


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
