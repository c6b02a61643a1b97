"""Drives jobs with DBOS, and takes over those of a replica that has vanished."""

import logging
import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager

from dbos import DBOS
from sqlalchemy import delete, func, select

from vasculum.api.jobs import UNFINISHED
from vasculum.errors import Unavailable
from vasculum.service.logs import request_id
from vasculum_gateway import jobs
from vasculum_gateway.catalogue.database import database_url
from vasculum_gateway.catalogue.tables import JobRow, ReplicaRow
from vasculum_gateway.gateway import Gateway

HEARTBEAT_SECONDS = 2
MISSED_HEARTBEATS = 5
log = logging.getLogger(__name__)


@contextmanager
def running_jobs(gateway: Gateway, stop: threading.Event) -> Iterator[None]:
    """Runs jobs in this process, beginning with those that a crash interrupted."""

    def advance(job_id: str) -> float | None:
        """Runs one step. Returns the seconds to wait before the next, or None at the end."""
        request_id.set(job_id)
        try:
            return 0 if jobs.run_step(gateway, job_id, stop).status in UNFINISHED else None
        except Unavailable as error:
            log.warning("A job waits: %s", error)
            return 2

    @DBOS.workflow(name=jobs.WORKFLOW)
    def run(job_id: str) -> None:
        while (pause := DBOS.run_step({"name": "step"}, advance, job_id)) is not None:
            if pause:
                DBOS.sleep(pause)

    replica = "local" if gateway.catalogue.is_embedded else str(uuid.uuid4())
    DBOS(
        config={
            "name": "vasculum",
            "system_database_url": database_url(gateway.settings, "jobs.sqlite").render_as_string(hide_password=False),
            "executor_id": replica,
            "application_version": "1",  # DBOS would leave another version's jobs unfinished after an upgrade
            "log_level": "WARNING",
        }
    )
    logging.getLogger("dbos").handlers[:] = logging.getLogger().handlers
    if not gateway.catalogue.is_embedded:
        _beat(gateway, replica)
        threading.Thread(target=_watch_replicas, args=(gateway, replica, stop), daemon=True).start()
    DBOS.launch()
    for queue, at_once in jobs.QUEUES.items():
        DBOS.register_queue(queue, worker_concurrency=at_once, polling_interval_sec=0.2)
    _enqueue_unfinished(gateway)
    try:
        yield
    finally:
        stop.set()
        DBOS.destroy()


def _enqueue_unfinished(gateway: Gateway) -> None:
    """For a crash between storing a job and queueing it. DBOS ignores a job that it already has."""
    with gateway.catalogue.reading() as session:
        unfinished = session.scalars(select(JobRow).where(JobRow.status.in_(UNFINISHED))).all()
    for job in unfinished:
        jobs.enqueue(job)


def _watch_replicas(gateway: Gateway, replica: str, stop: threading.Event) -> None:
    beats = 0
    while not stop.wait(HEARTBEAT_SECONDS):
        try:
            silent = _beat(gateway, replica)
            beats += 1
            if silent and beats > MISSED_HEARTBEATS:  # after a database outage, everyone looks silent at first
                _take_over(gateway, silent)
        except Exception as error:
            log.warning("The heartbeat failed", exc_info=not isinstance(error, Unavailable))
            beats = 0


def _beat(gateway: Gateway, replica: str) -> list[str]:
    """Says that this replica lives, by the database's clock, and returns those that have not said so lately."""
    clock = func.extract("epoch", func.now())
    with gateway.catalogue.reading() as session, session.begin():  # not behind the writers' lock
        session.merge(ReplicaRow(id=replica, seen_at=clock))
        overdue = ReplicaRow.seen_at < clock - HEARTBEAT_SECONDS * MISSED_HEARTBEATS
        return list(session.scalars(select(ReplicaRow.id).where(overdue)))


def _take_over(gateway: Gateway, silent: list[str]) -> None:
    DBOS.recover_workflows(silent)
    _enqueue_unfinished(gateway)
    with gateway.catalogue.writing() as session:
        session.execute(delete(ReplicaRow).where(ReplicaRow.id.in_(silent)))
