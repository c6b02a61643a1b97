"""All that is known of a specimen beyond its record, as it travels in an archive from one collection to another."""

import hashlib
import json
from collections.abc import Mapping
from datetime import UTC
from typing import Annotated, Any

from pydantic import AwareDatetime, BaseModel, Field

from vasculum.errors import BadInput
from vasculum.reading import Reading
from vasculum_gateway.catalogue.tables import SpecimenRow
from vasculum_gateway.intake import read_from
from vasculum_gateway.layers import updated, updated_record
from vasculum_gateway.records import checked_corrections, checked_record

ROW_TYPE = "urn:vasculum:State"
TERM = "urn:vasculum:state"
_Name = Annotated[str, Field(max_length=500, pattern=r"^[^\x00]+$")]


class State(BaseModel):
    id: _Name
    occurrence_id: _Name
    updated_at: AwareDatetime
    published: str
    """The digest of the core row, which shows whether somebody has edited that since."""
    supplied: dict[str, Any] = {}
    supplied_identifications: list[dict[str, str]] = []
    supplied_extras: dict[str, str] = {}
    corrected: dict[str, Any] = {}
    reading: Reading | None = None
    read_from: str | None = None
    flagged: bool = False
    reviewed_by: _Name | None = None
    reviewed_at: AwareDatetime | None = None


def digest(cells: Mapping[str, str]) -> str:
    text = "\0".join(f"{term}\0{text}" for term, cell in sorted(cells.items()) if (text := cell.strip()))
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def state_of(row: SpecimenRow, published: Mapping[str, str]) -> dict[str, Any]:
    """Protection travels as a flag, since the other collection has its own list of taxa."""
    plain = ("id", "occurrence_id", "updated_at", "supplied", "supplied_identifications", "supplied_extras")
    state = {name: getattr(row, name) for name in (*plain, "corrected", "reading", "reviewed_by", "reviewed_at")}
    state |= {"published": digest(published), "read_from": read_from(row), "flagged": row.protected}
    return {name: value for name, value in state.items() if value}


def parse_state(text: str) -> State:
    try:
        state = State.model_validate_json(text)
        json.dumps(state.model_dump(), allow_nan=False, default=lambda moment: str(moment.astimezone(UTC)))
    except (ValueError, OverflowError) as error:  # the catalogue stores no NaN, and no time before the year 1
        raise BadInput("The archive's Vasculum extension is damaged in this row.") from error
    state.supplied, state.corrected = checked_record(state.supplied), checked_corrections(state.corrected)
    if state.reading:
        checked_record(state.reading.record)
    return state


def restore(row: SpecimenRow, state: State) -> bool:
    """Takes the layers over unless the specimen here has changed since. Says whether it did."""
    if not row.revision:
        row.occurrence_id = state.occurrence_id
    elif row.occurrence_id == state.occurrence_id and row.updated_at >= state.updated_at:
        return False
    before = _layers(row)
    own = {term: value for term, value in row.supplied.items() if term == "occurrenceID"}
    row.supplied = updated_record(row.supplied, state.supplied) | own
    row.supplied_identifications = state.supplied_identifications or row.supplied_identifications
    row.supplied_extras = row.supplied_extras | state.supplied_extras
    row.corrected = updated("corrected", row.corrected, state.corrected) if row.corrected else state.corrected
    row.flagged = row.flagged or state.flagged
    if state.reviewed_at:
        row.reviewed_by, row.reviewed_at = state.reviewed_by, state.reviewed_at
    if state.reading and not row.images:
        row.reading = state.reading.model_dump(mode="json") | {"sha256": state.read_from}
    return _layers(row) != before


def _layers(row: SpecimenRow) -> tuple[object, ...]:
    supplied = (row.supplied, row.supplied_identifications, row.supplied_extras)
    return *supplied, row.corrected, row.reading, row.flagged, row.reviewed_at
