"""Which specimen a row is about. In doubt it is a new one: a double can be seen and removed, a wrong merge cannot."""

import hashlib
from collections.abc import Iterator, Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from vasculum.darwin_core import Record
from vasculum.errors import BadInput
from vasculum_gateway import specimens
from vasculum_gateway.agreement import agree, is_placeholder
from vasculum_gateway.catalogue.tables import SpecimenRow
from vasculum_gateway.identifiers import file_key, holders, key
from vasculum_gateway.imports.entries import Entry
from vasculum_gateway.imports.model import Identifier, SourceRow
from vasculum_gateway.imports.survey import number_words

_OWNER = ("institutionCode", "collectionCode")
_GATHERING = ("scientificName", "specificEpithet", "recordedBy", "recordNumber", "eventDate", "year", "locality")


class Finder:
    """Looks up a whole chunk of rows in two queries."""

    def __init__(self, session: Session, collection: str, rows: Sequence[tuple[SourceRow, Entry]]) -> None:
        self._collection = collection
        self._ids = {row["number"]: _possible_ids(row) for row, _ in rows}
        self._keys = {row["number"]: list(self._keys_of(row)) for row, _ in rows}
        self._holders = holders(session, {each for keys in self._keys.values() for _, each in keys})
        self._session = session
        wanted = {each for ids in self._ids.values() for each in ids} | {r["shared"] for r, _ in rows if "shared" in r}
        wanted |= {_marked_id(row, entry) for row, entry in rows if not self._ids[row["number"]]}
        known = select(SpecimenRow).filter_by(collection=collection).where(SpecimenRow.id.in_(wanted))
        self._by_id: dict[str, SpecimenRow | None] = dict.fromkeys(wanted) | {r.id: r for r in session.scalars(known)}

    def find(self, row: SourceRow, entry: Entry) -> SpecimenRow:
        """The specimen that is there, or a new one that is not yet saved."""
        ids, identifiers = self._ids[row["number"]], row["identifiers"]
        for each, kind in ids.items():
            if (found := self._by_id[each]) and _is_same(found, entry, kind, identifiers[kind]):
                return found
        for kind, each in self._keys[row["number"]]:
            text = identifiers.get(kind, "")
            fitting = [found for found in self._holders.get(each, ()) if _is_same(found, entry, kind, text)]
            if len(fitting) == 1:
                return fitting[0]
        if (found := self._by_id.get(row.get("shared", ""))) and found.supplied == entry.record and not ids:
            return found
        specimen_id = next((each for each in ids if not self._by_id[each]), None) or _marked_id(row, entry)
        if specimen_id not in self._by_id:
            self._by_id[specimen_id] = specimens.find(self._session, self._collection, specimen_id)
        best = row.get("shared") or next(iter(identifiers.values()), None)
        found = self._by_id[specimen_id] = self._by_id[specimen_id] or specimens.new(self._collection, specimen_id)
        if best and specimen_id != best and not found.revision:
            entry.warnings.append(
                f"{best[:80]!r} names another specimen too, or cannot be an id. This one is kept apart."
            )
        return found

    def _keys_of(self, row: SourceRow) -> Iterator[tuple[Identifier, str]]:
        identifiers = row["identifiers"]
        if "occurrenceID" in identifiers:
            yield "occurrenceID", key(self._collection, "occurrence", identifiers["occurrenceID"])
        if "catalogNumber" in identifiers:
            yield "catalogNumber", key(self._collection, "catalog", identifiers["catalogNumber"])
            yield "catalogNumber", key(self._collection, "barcode", identifiers["catalogNumber"])
        for image in row["images"]:
            yield "file", file_key(self._collection, image["name"])


def _possible_ids(row: SourceRow) -> dict[str, Identifier]:
    ids: dict[str, Identifier] = {}
    for kind, text in row["identifiers"].items():
        try:
            specimens.check_id(text)
        except BadInput:
            continue
        ids.setdefault(text, kind)
    return ids


def _marked_id(row: SourceRow, entry: Entry) -> str:
    """From the row's content, so that the same row finds the same specimen in whatever order it comes."""
    content = repr((sorted(entry.record.items()), row["identifiers"] or sorted(entry.extras.items())))
    if not entry.record and not entry.extras:
        content += repr(row["images"])
    base = row.get("shared") or next(iter(row["identifiers"].values()), "record")
    return f"{''.join(filter(str.isprintable, base[:150]))}~{hashlib.sha256(content.encode()).hexdigest()[:12]}"


def _is_same(found: SpecimenRow, entry: Entry, kind: Identifier, text: str) -> bool:
    known, given = found.supplied, entry.record
    if not found.revision:  # another row of this chunk has just made it
        return known == given
    if given.get("occurrenceID") == found.record["occurrenceID"]:
        return not (_differing(known, given, ("catalogNumber",)) and _is_other_gathering(known, given))
    if not known:  # so far only a scan
        return kind != "sourceID" or found.id == text
    if kind == "occurrenceID" or _differing(known, given, _OWNER) or _is_other_gathering(known, given):
        return False
    numbers = [number_words(each["catalogNumber"]) for each in (known, given) if _says(each, "catalogNumber")]
    if kind == "specimenID":
        return True
    if len(set(numbers)) > 1:
        return False
    if kind == "catalogNumber":
        is_renamed = _differing(known, given, ("occurrenceID",)) and _differing(known, given, _GATHERING)
        return not is_renamed and (len(numbers) == 2 or found.id == text)
    if kind == "file":
        return found.id == text and not _differing(known, given, ("occurrenceID",))
    # Another table may well number its rows from 1 too.
    has_it = any(value == text == found.supplied_extras.get(header) for header, value in entry.extras.items())
    compared = [term for term in _GATHERING if _says(known, term) and _says(given, term)]
    return has_it and 2 * len(_differing(known, given, compared)) <= len(compared)


def _is_other_gathering(known: Record, given: Record) -> bool:
    compared = [term for term in _GATHERING if _says(known, term) and _says(given, term)]
    return len(compared) >= 3 and _differing(known, given, compared) == compared


def _differing(known: Record, given: Record, terms: Sequence[str]) -> list[str]:
    return [t for t in terms if _says(known, t) and _says(given, t) and not agree(t, known[t], given[t])]


def _says(record: Record, term: str) -> bool:
    return term in record and not is_placeholder(record[term])
