"""Durable jobs. A job is a function that does one short step and says where the next begins."""

import contextvars
import logging
import threading
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

from dbos import DBOS, EnqueueOptions
from sqlalchemy.orm import Session

from vasculum.api.jobs import UNFINISHED, Job
from vasculum.errors import Conflict, NotFound, Unavailable, VasculumError, is_disk_full
from vasculum.service.metrics import STAGE_SECONDS
from vasculum_gateway.catalogue.tables import JobRow, now
from vasculum_gateway.gateway import Gateway

log = logging.getLogger(__name__)
QUEUES = {"jobs": 4, "import": 32}
"""How many run at once. An import may wait long for uploads, so its kind has a queue in which it holds up no other."""
WORKFLOW = "job"
_INTERNAL_ERROR = "An internal error; the gateway's log has the cause."


@dataclass(frozen=True)
class Progress:
    done: int
    total: int | None
    cursor: dict[str, Any] | None = None
    """What the next step finds as `job.cursor`. None ends the job."""
    result: dict[str, Any] | None = None


Step: TypeAlias = Callable[[Gateway, JobRow], Progress]
Sequel: TypeAlias = Callable[[Session, JobRow], JobRow | None]
_steps: dict[str, Step] = {}
_sequels: dict[str, Sequel] = {}


def job_kind(kind: str, sequel: Sequel | None = None) -> Callable[[Step], Step]:
    """A step runs again after a crash or an Unavailable, so it must be safe to repeat.

    `sequel` may give a job to follow, however this one ends. It is stored with the ending, so no crash loses it.
    """
    if sequel:
        _sequels[kind] = sequel
    return lambda step: _steps.setdefault(kind, step)


def new(kind: str, collection: str, arguments: dict[str, Any] | None = None) -> JobRow:
    return JobRow(id=str(uuid.uuid4()), kind=kind, collection=collection, arguments=arguments or {})


def start(gateway: Gateway, kind: str, collection: str, arguments: dict[str, Any] | None = None) -> JobRow:
    row = new(kind, collection, arguments)
    with gateway.catalogue.writing() as session:
        session.add(row)
    enqueue(row)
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


def failure(job: JobRow) -> VasculumError:
    """For a caller who waited for the job. A cause that is named lies in the collection, not in the service."""
    return (VasculumError if job.error == _INTERNAL_ERROR else Conflict)(f"The job {job.id} failed: {job.error}")


def enqueue(job: JobRow) -> None:
    queue = job.kind if job.kind in QUEUES else "jobs"
    options: EnqueueOptions = {"queue_name": queue, "workflow_name": WORKFLOW, "workflow_id": job.id}
    # In an empty context, because DBOS refuses to queue from inside another job's step.
    contextvars.Context().run(DBOS.enqueue_workflow_with_options, options, job.id)


def run_step(gateway: Gateway, job_id: str, stop: threading.Event) -> JobRow:
    job = _update(gateway, job_id, status="running")
    if job.status != "running":
        return job
    try:
        with STAGE_SECONDS.labels(job.kind).time():
            progress = _steps[job.kind](gateway, job)
    except Exception as error:
        if isinstance(error, Unavailable) or stop.is_set() or is_disk_full(error):
            raise Unavailable(str(error)) from error
        log.exception("Job %s failed", job_id)
        cause = str(error) if isinstance(error, VasculumError) else _INTERNAL_ERROR
        return _update(gateway, job_id, status="failed", error=cause)
    return _update(gateway, job_id, status="succeeded" if progress.cursor is None else "running", **vars(progress))


def _update(gateway: Gateway, job_id: str, **values: Any) -> JobRow:
    """A job that has ended stays as it is."""
    following = None
    with gateway.catalogue.writing() as session:
        row = get(session, job_id)
        if row.status in UNFINISHED:
            row.started_at = row.started_at or now()
            for name, value in values.items():
                setattr(row, name, value)
            if (
                row.status not in UNFINISHED
                and row.kind in _sequels
                and (following := _sequels[row.kind](session, row))
            ):
                session.add(following)
    if following:
        enqueue(following)
    return row
