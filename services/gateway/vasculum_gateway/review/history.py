"""A specimen's changes, and taking them back without losing anybody's later work."""

from collections.abc import Callable, Collection

from sqlalchemy import select
from sqlalchemy.orm import Session

from vasculum.api.review import Change, History
from vasculum.api.specimens import Correction
from vasculum.errors import Conflict, NotFound
from vasculum_gateway.catalogue.review import MemberRow, UndoRow
from vasculum_gateway.catalogue.tables import ChangeRow, SpecimenRow
from vasculum_gateway.corrections import FLAGS, PROTECTED, correct, take_back

STANDS = ~select(UndoRow).where(UndoRow.change_pk == ChangeRow.pk).exists()


def history_of(session: Session, row: SpecimenRow) -> History:
    query = select(ChangeRow, UndoRow).outerjoin(UndoRow).where(ChangeRow.specimen_pk == row.pk)
    changes = [_shown(change, undo) for change, undo in session.execute(query.order_by(ChangeRow.pk.desc()))]
    accepted = session.scalar(select(MemberRow.accepted).filter_by(specimen_pk=row.pk)) or {}
    return History(changes=changes, accepted=[term for term in accepted if row.record.get(term) == accepted[term]])


def undo(session: Session, row: SpecimenRow, revision: int, holder: str) -> None:
    """All of a revision's changes, or none."""
    free, overtaken = _undoable(session, row, lambda change: change.revision == revision)
    if overtaken:
        raise Conflict(f"{overtaken[0].term} has been changed again since. Undo the later change first.")
    if not free:
        raise NotFound(f"Revision {revision} has no change that is still to be undone.")
    take_back(session, row, free, holder)


def roll_back(session: Session, row: SpecimenRow, change_pks: Collection[int], holder: str) -> bool:
    """Takes back what it can with nobody looking, so it never lifts a protection. Says whether that was all."""
    free, _ = _undoable(session, row, lambda it: it.pk in change_pks and not (it.term == PROTECTED and it.new))
    if free:
        take_back(session, row, free, holder)
    if row.reviewed_at and any(change.term not in FLAGS and change.at <= row.reviewed_at for change in free):
        correct(session, row, Correction(reviewed=False), holder)  # the reviewer approved other values
    return len(free) == len(change_pks)


def _undoable(
    session: Session, row: SpecimenRow, wanted: Callable[[ChangeRow], bool]
) -> tuple[list[ChangeRow], list[ChangeRow]]:
    """The wanted changes, newest first: those that can be taken back, and those that another has overtaken."""
    free: list[ChangeRow] = []
    overtaken: list[ChangeRow] = []
    settled = set()
    standing = select(ChangeRow).where(ChangeRow.specimen_pk == row.pk, STANDS).order_by(ChangeRow.pk.desc())
    for change in session.scalars(standing):
        if wanted(change):
            (overtaken if change.term in settled else free).append(change)
        else:
            settled.add(change.term)
    return free, overtaken


def _shown(change: ChangeRow, undo: UndoRow | None) -> Change:
    old, new = (bool(value) if change.term in FLAGS else value for value in (change.old, change.new))
    return Change(
        revision=change.revision,
        holder=change.holder,
        at=change.at,
        term=change.term,
        old=old,
        new=new,
        undone_by=undo.holder if undo else None,
        undone_at=undo.at if undo else None,
    )
