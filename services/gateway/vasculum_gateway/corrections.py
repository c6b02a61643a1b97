"""A person's changes to a specimen, each kept with who made it, when, and the old value."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy.orm import Session

from vasculum.api.specimens import Correction, Corrections
from vasculum.darwin_core import Record
from vasculum.errors import Conflict
from vasculum_gateway import collections, specimens
from vasculum_gateway.catalogue.review import UndoRow
from vasculum_gateway.catalogue.tables import ChangeRow, SpecimenRow, now
from vasculum_gateway.records import checked_term
from vasculum_gateway.review.typed import understood

REVIEWED, PROTECTED = FLAGS = ("reviewed", "protected")


@dataclass(frozen=True)
class _State:
    """What a person can change."""

    record: Record
    corrected: Corrections
    flags: dict[str, Any]

    @staticmethod
    def of(row: SpecimenRow) -> "_State":
        review = row.reviewed_at and {"by": row.reviewed_by, "at": row.reviewed_at.isoformat()}
        return _State(row.record, row.corrected, {REVIEWED: review, PROTECTED: row.flagged})

    def value(self, term: str) -> Any:
        return self.flags[term] if term in FLAGS else self.record.get(term)


def correct(session: Session, row: SpecimenRow, correction: Correction, holder: str) -> None:
    if correction.revision not in (None, row.revision):
        raise Conflict(f"The specimen has changed since revision {correction.revision}; it is now at {row.revision}.")
    values, reverted = understood(correction.record), set(map(checked_term, correction.revert))
    before = _State.of(row)
    row.corrected = {term: value for term, value in row.corrected.items() if term not in reverted} | values
    if correction.reviewed is not None:
        row.reviewed_by, row.reviewed_at = (holder, now()) if correction.reviewed else (None, None)
    if correction.protected is not None:
        row.flagged = correction.protected
    _save_and_log(session, row, before, holder)


def accept_unseen(session: Session, row: SpecimenRow, holder: str) -> None:
    """The sheet leaves the queue with no reviewer, so that it is never taken for a person's work."""
    before = _State.of(row)
    row.reviewed_by, row.reviewed_at = None, now()
    _save_and_log(session, row, before, holder)


def take_back(session: Session, row: SpecimenRow, changes: Sequence[ChangeRow], holder: str) -> None:
    """`changes` come newest first, and no later change of the same terms still stands."""
    for change in changes:
        if change.term == REVIEWED:
            review = change.old
            row.reviewed_by, row.reviewed_at = (
                (review["by"], datetime.fromisoformat(review["at"])) if review else (None, None)
            )
        elif change.term == PROTECTED:
            row.flagged = change.old
        elif change.old_was_correction:
            row.corrected = row.corrected | {change.term: change.old}
        else:
            row.corrected = {term: value for term, value in row.corrected.items() if term != change.term}
        session.add(UndoRow(change_pk=change.pk, holder=holder))
    _save(session, row)


def _save(session: Session, row: SpecimenRow) -> None:
    specimens.save(session, row, set(collections.get(session, row.collection).protected_names))


def _save_and_log(session: Session, row: SpecimenRow, before: _State, holder: str) -> None:
    _save(session, row)
    after = _State.of(row)
    touched = {term for term, _ in before.corrected.items() ^ after.corrected.items()}
    touched |= {flag for flag in FLAGS if before.flags[flag] != after.flags[flag]}
    session.add_all(
        ChangeRow(
            specimen_pk=row.pk,
            revision=row.revision,
            holder=holder,
            term=term,
            old=before.value(term),
            new=after.value(term),
            old_was_correction=term in before.corrected,
        )
        for term in sorted(touched)
    )
