"""Jobs that change many specimens, a few to a transaction, so that reviewers can go on working meanwhile."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from pydantic import BaseModel
from sqlalchemy import select
from sqlalchemy.orm import Session

from vasculum.api.jobs import Job
from vasculum.api.review import Acceptance, BulkEdit, Rollback
from vasculum.api.specimens import Correction
from vasculum_gateway import corrections, jobs, specimens
from vasculum_gateway.catalogue.review import MemberRow
from vasculum_gateway.catalogue.tables import ChangeRow, JobRow, SpecimenRow
from vasculum_gateway.gateway import Gateway
from vasculum_gateway.jobs import Progress, job_kind
from vasculum_gateway.keys import Caller
from vasculum_gateway.review import history, sampling
from vasculum_gateway.review.selection import WAITING, Condition, count, in_batch, matching

EDIT, ROLLBACK, ACCEPT = "edit", "rollback", "accept"
_STEP, _TRANSACTION = 2000, 50


def start(gateway: Gateway, kind: str, collection: str, caller: Caller, request: BaseModel, **more: Any) -> Job:
    arguments = {"caller": caller.model_dump(), "request": request.model_dump(mode="json"), **more}
    return jobs.describe(jobs.start(gateway, kind, collection, arguments))


@job_kind(EDIT)
def _edit(gateway: Gateway, job: JobRow) -> Progress:
    edit, caller = BulkEdit(**job.arguments["request"]), Caller(**job.arguments["caller"])

    def change(session: Session, row: SpecimenRow) -> str:
        if row.record.get(edit.term) == edit.value:
            return "unchanged"
        if edit.term in row.corrected and not edit.overwrite:
            return "kept"
        corrections.correct(session, row, Correction(record={edit.term: edit.value}), caller.holder)
        return "changed"

    with gateway.catalogue.reading() as session:
        selected = matching(session, job.collection, edit.selection, caller)
    return _step(gateway, job, selected, change)


@job_kind(ROLLBACK)
def _roll_back(gateway: Gateway, job: JobRow) -> Progress:
    rollback, caller = Rollback(**job.arguments["request"]), Caller(**job.arguments["caller"])
    until = min(rollback.until or job.created_at, job.created_at)
    theirs = [ChangeRow.holder == rollback.holder, ChangeRow.at <= until, history.STANDS]
    if rollback.since:
        theirs.append(ChangeRow.at >= rollback.since)

    def change(session: Session, row: SpecimenRow) -> str:
        wanted = set(session.scalars(select(ChangeRow.pk).where(ChangeRow.specimen_pk == row.pk, *theirs)))
        return "changed" if history.roll_back(session, row, wanted, caller.holder) else "kept"

    touched = select(ChangeRow).where(ChangeRow.specimen_pk == SpecimenRow.pk, *theirs).exists()
    return _step(gateway, job, [touched], change)


@job_kind(ACCEPT)
def _accept(gateway: Gateway, job: JobRow) -> Progress:
    terms, caller = Acceptance(**job.arguments["request"]).terms, Caller(**job.arguments["caller"])

    def change(session: Session, row: SpecimenRow) -> str:
        if row.reviewed_at or not (member := session.get(MemberRow, row.pk)) or member.sampled is not None:
            return "unchanged"  # since the step began
        return "changed" if sampling.accept(session, row, terms, caller) else "kept"

    return _step(gateway, job, [WAITING, in_batch(MemberRow.batch_pk == job.arguments["batch"])], change)


def _step(
    gateway: Gateway, job: JobRow, selected: Sequence[Condition], change: Callable[[Session, SpecimenRow], str]
) -> Progress:
    """`change` names what became of a specimen, and the job's result counts those names."""
    page = specimens.page(job.collection, (job.cursor or {}).get("after"), _STEP).where(*selected)
    with gateway.catalogue.reading() as session:
        total = job.total or count(session, SpecimenRow.collection == job.collection, *selected)
        found = session.execute(page.with_only_columns(SpecimenRow.pk, SpecimenRow.id)).all()
    outcomes = Counter(job.result or dict.fromkeys(("changed", "unchanged", "kept"), 0))
    for start in range(0, len(found), _TRANSACTION):
        few = select(SpecimenRow).where(SpecimenRow.pk.in_([pk for pk, _ in found[start : start + _TRANSACTION]]))
        with gateway.catalogue.writing() as session:
            outcomes.update(change(session, row) for row in session.scalars(few).all())
    cursor = {"after": found[-1].id} if len(found) == _STEP else None
    return Progress(job.done + len(found), total, cursor, dict(outcomes))
