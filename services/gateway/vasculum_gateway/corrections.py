"""A person's changes to a specimen, each kept with who made it, when, and the old value."""

from sqlalchemy.orm import Session

from vasculum.api.specimens import Correction
from vasculum.errors import Conflict
from vasculum_gateway import collections, specimens
from vasculum_gateway.catalogue.tables import ChangeRow, SpecimenRow, now
from vasculum_gateway.records import checked_corrections, checked_term


def correct(session: Session, row: SpecimenRow, correction: Correction, holder: str) -> None:
    if correction.revision not in (None, row.revision):
        raise Conflict(f"The specimen has changed since revision {correction.revision}; it is now at {row.revision}.")
    values, reverted = checked_corrections(correction.record), set(map(checked_term, correction.revert))
    record, corrected = row.record, row.corrected
    row.corrected = {term: value for term, value in corrected.items() if term not in reverted} | values
    if correction.reviewed is not None:
        row.reviewed_by, row.reviewed_at = (holder, now()) if correction.reviewed else (None, None)
    if correction.protected is not None:
        row.flagged = correction.protected
    specimens.save(session, row, set(collections.get(session, row.collection).protected_names))
    session.add_all(
        ChangeRow(
            specimen_pk=row.pk,
            revision=row.revision,
            holder=holder,
            term=term,
            old=record.get(term),
            new=row.record.get(term),
            old_was_correction=term in corrected,
        )
        for term in (*values, *reverted)
        if record.get(term) != row.record.get(term)
    )
