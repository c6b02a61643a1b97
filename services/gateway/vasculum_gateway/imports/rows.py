"""Stores a chunk of rows in the herbarium's layer of their specimens."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from sqlalchemy import select
from sqlalchemy.orm import Session

from vasculum.errors import BadInput
from vasculum.reading import SURE
from vasculum.tables import TOTAL
from vasculum_gateway import collections, specimens
from vasculum_gateway.agreement import is_placeholder
from vasculum_gateway.catalogue.exchange import NamedImageRow
from vasculum_gateway.catalogue.tables import SpecimenRow
from vasculum_gateway.identifiers import file_key
from vasculum_gateway.imports.entries import Entry, Layout, convert
from vasculum_gateway.imports.identity import Finder
from vasculum_gateway.imports.model import ImageRef, Result, SourceRow
from vasculum_gateway.imports.state import State, digest, parse_state, restore
from vasculum_gateway.layers import disagreements, updated_record
from vasculum_gateway.protection import WITHHELD


@dataclass
class Converted:
    row: SourceRow
    entry: Entry
    state: State | None = None
    error: str | None = None


def converted(layout: Layout, row: SourceRow) -> Converted:
    """Needs no database, so it runs outside the writers' lock."""
    try:
        state = parse_state(row["state"]) if "state" in row else None
        entry = convert(layout, row["cells"])
    except BadInput as error:
        return Converted(row, Entry(), error=str(error))
    if not (entry.record or row["images"] or row["identifiers"]):
        return Converted(row, entry, error="The row has nothing in a column that matches a term.")
    if TOTAL.fullmatch(next(filter(None, row["cells"].values()), "")) and not row["images"]:
        return Converted(row, entry, error="The row is a total, not a specimen.")
    entry.identifications = row.get("identifications", entry.identifications)
    entry.warnings += row.get("warnings", ())
    if is_placeholder(entry.record.get("occurrenceID")):
        del entry.record["occurrenceID"]
    if state:
        row["identifiers"] = {"specimenID": state.id, **row["identifiers"]}
        row.pop("shared", None)
        entry.warnings.clear()  # about cells that the state replaces
    return Converted(row, entry, state)


def store_rows(session: Session, collection: str, layout: Layout, rows: Sequence[Converted]) -> list[Result]:
    protected = set(collections.get(session, collection).protected_names)
    finder = Finder(session, collection, [(each.row, each.entry) for each in rows])
    results, new, images = [], [], []
    for each in rows:
        if each.error:
            results.append(Result("failed", error=each.error))
            continue
        specimen = finder.find(each.row, each.entry)
        is_new = not specimen.revision
        if "repeats" in each.row and not is_new:
            changed = False
            each.entry.warnings.append(f"It repeats {each.row['repeats']}, to which its images are added.")
        else:
            changed = (
                _restore(specimen, each, each.state) if each.state else _supply(specimen, each.entry, layout.terms)
            )
        if is_new:
            specimens.derive(specimen, protected)
            new.append(specimen)
        elif changed and specimen.pk:
            specimens.save_replacing(session, specimen, protected)
            each.entry.warnings += differences(specimen)
        elif changed:
            specimens.derive(specimen, protected)
        if each.row["images"]:
            images.append((specimen, each.row["images"]))
        status = "created" if is_new else "updated" if changed else "unchanged"
        results.append(Result(status, specimen.id, warnings=each.entry.warnings))  # type: ignore[arg-type]
    specimens.save_new(session, new)
    _name_images(session, collection, images)
    return results


def differences(row: SpecimenRow) -> list[str]:
    reading, warnings = row.reading or {}, []
    for each in disagreements(reading["record"], row.supplied, {}) if reading else ():
        supplied, read = (str(each.values[layer])[:80] for layer in ("supplied", "read"))
        reads = "reads" if reading.get("confidence", {}).get(each.term, 1) >= SURE else "may read"
        warnings.append(f"The label differs from the supplied {each.term} {supplied!r}: it {reads} {read!r}.")
    return warnings


def _supply(row: SpecimenRow, entry: Entry, columns: Collection[str]) -> bool:
    """A table changes the terms that it has columns for, and leaves the others. Says whether anything changed."""
    record = entry.record
    if not row.revision:
        row.supplied, row.supplied_extras, row.supplied_identifications = record, entry.extras, entry.identifications
        row.flagged = entry.flagged or record.get("informationWithheld") == WITHHELD
        return True
    if record.get("informationWithheld") == WITHHELD:  # a public export must not thin out its own original
        return False
    before = (row.supplied, row.supplied_extras, row.supplied_identifications, row.flagged)
    # What an export added, or the machine filled, does not become the herbarium's word by coming back.
    is_echo = entry.has_machine_mark or "machineFilled" in columns
    echoed = record.keys() if is_echo else {"occurrenceID"}
    record = {term: value for term, value in record.items() if term not in echoed or row.record.get(term) != value}
    emptied = () if "informationWithheld" in record else set(columns) - entry.record.keys() - {"occurrenceID"}
    kept = {t: value for t, value in row.supplied.items() if t not in emptied or (is_echo and t not in row.record)}
    if (own := kept.get("occurrenceID")) and record.get("occurrenceID", own) != own:
        entry.warnings.append(f"The specimen keeps its occurrenceID {own!r}; the row gives another.")
        record = record | {"occurrenceID": own}
    row.supplied = kept if record.items() <= kept.items() else updated_record(kept, record)
    row.supplied_extras = row.supplied_extras | entry.extras
    row.supplied_identifications = entry.identifications or row.supplied_identifications
    row.flagged = row.flagged or entry.flagged
    return (row.supplied, row.supplied_extras, row.supplied_identifications, row.flagged) != before


def _restore(row: SpecimenRow, each: Converted, state: State) -> bool:
    changed = restore(row, state)
    cells = {header: text for header, text in each.row["cells"].items() if header != "id"}
    if digest(cells) == state.published:
        return changed
    exported = specimens.new(row.collection, row.id)
    restore(exported, state)
    specimens.derive(exported, ())
    edits = {term: value for term, value in each.entry.record.items() if exported.record.get(term) != value}
    edits.pop("occurrenceID", None)
    before, row.supplied = row.supplied, updated_record(row.supplied, edits)
    return changed or row.supplied != before


def _name_images(session: Session, collection: str, named: Sequence[tuple[SpecimenRow, list[ImageRef]]]) -> None:
    """Notes the names, so that each image finds its record whenever it arrives."""
    known: dict[int, set[str]] = defaultdict(set)
    of_these = NamedImageRow.specimen_pk.in_([row.pk for row, _ in named])
    for pk, name in session.execute(select(NamedImageRow.specimen_pk, NamedImageRow.name).where(of_these)):
        known[pk].add(name)
    values = []
    for row, images in named:
        present = {file_key(collection, link.filename or ""): link.sha256 for link in row.images}
        for image in images:
            if image["name"] not in known[row.pk]:
                key = file_key(collection, image["name"])
                place = {"specimen_pk": row.pk, "position": len(known[row.pk])}
                values.append(place | {"key": key, "name": image["name"], "sha256": present.get(key)})
                known[row.pk].add(image["name"])
    specimens.insert_rows(session, NamedImageRow, values)
