"""Durable jobs. A job is a function that does one short step and says where the next begins; DBOS drives it."""

import logging
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeAlias

from dbos import DBOS, SetWorkflowID
from sqlalchemy import select
from sqlalchemy.orm import Session

from vasculum.api.jobs import UNFINISHED, Job
from vasculum.errors import NotFound, Unavailable, VasculumError
from vasculum_gateway.catalogue.database import database_url
from vasculum_gateway.catalogue.tables import JobRow, now
from vasculum_gateway.gateway import Gateway

log = logging.getLogger(__name__)
_QUEUE = "jobs"


@dataclass(frozen=True)
class Progress:
    done: int
    total: int | None
    cursor: dict[str, Any] | None = None
    """What the next step finds as `job.cursor`. None ends the job."""
    result: dict[str, Any] | None = None


Step: TypeAlias = Callable[[Gateway, JobRow], Progress]
_steps: dict[str, Step] = {}


def job_kind(kind: str) -> Callable[[Step], Step]:
    """A step runs again after a crash or an Unavailable, so it must be safe to repeat."""
    return lambda step: _steps.setdefault(kind, step)


def start(gateway: Gateway, kind: str, collection: str, arguments: dict[str, Any] | None = None) -> JobRow:
    row = JobRow(id=str(uuid.uuid4()), kind=kind, collection=collection, arguments=arguments or {})
    with gateway.catalogue.writing() as session:
        session.add(row)
    _enqueue(row.id)
    return row


def get(session: Session, job_id: str) -> JobRow:
    if not (row := session.get(JobRow, job_id)):
        raise NotFound(f"There is no job {job_id!r}.")
    return row


def cancel(gateway: Gateway, job_id: str) -> JobRow:
    """The step in progress ends, and no other begins."""
    return _update(gateway, job_id, status="cancelled")


def describe(row: JobRow) -> Job:
    remaining = None
    if row.status == "running" and row.started_at and row.total and row.done:
        remaining = round((row.updated_at - row.started_at).total_seconds() * (row.total - row.done) / row.done, 1)
    stored = {name: getattr(row, name) for name in Job.model_fields if name != "seconds_remaining"}
    return Job(**stored, seconds_remaining=remaining)


@contextmanager
def running(gateway: Gateway) -> Iterator[None]:
    """Runs jobs in this process, beginning with those that a crash interrupted."""

    @DBOS.workflow(name="job")
    def run(job_id: str) -> None:
        while (pause := DBOS.run_step({"name": "step"}, _advance, gateway, job_id)) is not None:
            if pause:
                DBOS.sleep(pause)

    global _workflow
    _workflow = run
    url = database_url(gateway.settings, "jobs.sqlite").render_as_string(hide_password=False)
    # A fixed version: DBOS would leave the jobs of another version unfinished after an upgrade.
    DBOS(config={"name": "vasculum", "system_database_url": url, "application_version": "1", "log_level": "WARNING"})
    DBOS.launch()
    DBOS.register_queue(_QUEUE, worker_concurrency=4, polling_interval_sec=0.2)
    with gateway.catalogue.reading() as session:
        for job_id in session.scalars(select(JobRow.id).where(JobRow.status.in_(UNFINISHED))).all():
            _enqueue(job_id)
    try:
        yield
    finally:
        DBOS.destroy()


_workflow: Callable[[str], None]


def _enqueue(job_id: str) -> None:
    with SetWorkflowID(job_id):
        DBOS.enqueue_workflow(_QUEUE, _workflow, job_id)


def _advance(gateway: Gateway, job_id: str) -> float | None:
    """Runs one step. Returns the seconds to wait before the next, or None at the end."""
    try:
        return 0 if _step(gateway, job_id).status in UNFINISHED else None
    except Unavailable as error:
        log.warning("Job %s waits: %s", job_id, error)
        return 2


def _step(gateway: Gateway, job_id: str) -> JobRow:
    job = _update(gateway, job_id, status="running")
    if job.status != "running":
        return job
    try:
        progress = _steps[job.kind](gateway, job)
    except Unavailable:
        raise
    except Exception as error:
        log.exception("Job %s failed", job_id)
        cause = (
            str(error) if isinstance(error, VasculumError) else "An internal error; the gateway's log has the cause."
        )
        return _update(gateway, job_id, status="failed", error=cause)
    return _update(gateway, job_id, status="succeeded" if progress.cursor is None else "running", **vars(progress))


def _update(gateway: Gateway, job_id: str, **values: Any) -> JobRow:
    """A job that has ended stays as it is."""
    with gateway.catalogue.writing() as session:
        row = get(session, job_id)
        if row.status in UNFINISHED:
            row.started_at = row.started_at or now()
            for name, value in values.items():
                setattr(row, name, value)
        return row
