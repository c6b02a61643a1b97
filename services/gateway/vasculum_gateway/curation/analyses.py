"""Answers about a whole collection: computed by a durable job, and kept until the collection changes."""

import json
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, TypeAlias

from pydantic import BaseModel
from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from vasculum.api.jobs import UNFINISHED
from vasculum.errors import Unavailable
from vasculum_gateway import collections, jobs
from vasculum_gateway.catalogue.curation import AnalysisRow, DismissalRow
from vasculum_gateway.catalogue.tables import CollectionRow, JobRow, SpecimenRow, now
from vasculum_gateway.gateway import Gateway
from vasculum_gateway.indexing import ready_indexes
from vasculum_gateway.jobs import Progress
from vasculum_gateway.keys import Caller

_MOST_JOBS = 4  # of one collection: a read-only key must not fill the queue
_WORTH_WAITING = 3  # seconds; in place of a slower answer, the one before it is given at once
_LONGEST_ANALYSIS = 6 * 3600
_starting = threading.Lock()


@dataclass(frozen=True)
class Task:
    collection: str
    space: str
    """Of the default index; empty if there is none."""
    arguments: dict[str, Any]
    previous: bytes | None


Compute: TypeAlias = Callable[[Gateway, Task], BaseModel]


@dataclass(frozen=True)
class Answer:
    content: bytes | None
    computed_at: datetime | None
    job: str | None


@dataclass(frozen=True)
class Question:
    kind: str
    compute: Compute
    across_collections: bool = False

    def __post_init__(self) -> None:
        jobs.job_kind(self.kind)(self._step)

    def answer(self, gateway: Gateway, collection: str, wait: float, **arguments: Any) -> Answer:
        """The current answer if it comes within `wait` seconds, or else the last one and the job at work."""
        with gateway.catalogue.reading() as session:
            space, revision = self._state(session, collections.get(session, collection).name)
        key, deadline, awaited = (collection, self._name(arguments)), time.monotonic() + wait, None
        asked_at = now()
        while True:
            with gateway.catalogue.reading() as session:
                job = jobs.get(session, awaited) if awaited else None  # before the row, which it writes as it ends
                row = session.get(AnalysisRow, key) or AnalysisRow()
                if row.revision == revision or (row.computed_at and row.computed_at > asked_at):
                    return Answer(row.answer, row.computed_at, None)
                if job and job.status == "failed":
                    raise jobs.failure(job)
                usable = (row.revision or "").startswith(f"{space} ")
                if job and (time.monotonic() >= deadline or (usable and row.seconds > _WORTH_WAITING)):
                    return Answer(row.answer, row.computed_at, job.id) if usable else Answer(None, None, job.id)
            if not job or job.status not in UNFINISHED:
                awaited = self._job(gateway, collection, arguments)
            else:
                time.sleep(0.1)

    def _name(self, arguments: dict[str, Any]) -> str:
        return json.dumps([self.kind, arguments], sort_keys=True)

    def _state(self, session: Session, collection: str) -> tuple[str, str]:
        space = next((index.space for index in ready_indexes(session, collection)), "")
        names = session.scalars(select(CollectionRow.name)).all() if self.across_collections else [collection]
        return space, f"{space} {revision_of(session, names)}"

    def _job(self, gateway: Gateway, collection: str, arguments: dict[str, Any]) -> str:
        """The job at work on this question, started if there is none."""
        at_work = select(AnalysisRow.question, JobRow.id).join(JobRow, JobRow.id == AnalysisRow.job_id)
        at_work = at_work.where(AnalysisRow.collection == collection, JobRow.status.in_(UNFINISHED))
        with _starting:
            with gateway.catalogue.reading() as session:
                running = dict(session.execute(at_work).all())
            if job_id := running.get(self._name(arguments)):
                return job_id
            if len(running) >= _MOST_JOBS:
                raise Unavailable(f"{len(running)} analyses of this collection are in progress. Try again shortly.")
            job = jobs.start(gateway, self.kind, collection, arguments)
            with gateway.catalogue.writing() as session:
                session.merge(AnalysisRow(collection=collection, question=self._name(arguments), job_id=job.id))
            return job.id

    def _step(self, gateway: Gateway, job: JobRow) -> Progress:
        started, name = now(), self._name(job.arguments)
        with gateway.catalogue.reading() as session:
            space, revision = self._state(session, job.collection)
            row = session.get(AnalysisRow, (job.collection, name)) or AnalysisRow()
            if row.revision == revision:
                return Progress(1, 1)
            previous = row.answer if (row.revision or "").startswith(f"{space} ") else None
        gateway.indexer.catch_up()
        answer = self.compute(gateway, Task(job.collection, space, job.arguments, previous)).model_dump_json().encode()
        timing = {"computed_at": started, "seconds": (now() - started).total_seconds()}
        with gateway.catalogue.writing() as session:
            session.merge(
                AnalysisRow(collection=job.collection, question=name, revision=revision, answer=answer, **timing)
            )
        return Progress(1, 1)


def revision_of(session: Session, names: Sequence[str]) -> str:
    """Changes with every specimen that is stored, corrected or removed."""
    summary = select(func.count(), func.max(SpecimenRow.updated_at)).where(SpecimenRow.collection.in_(names))
    return " ".join(map(str, session.execute(summary).one()))


def ask_search(gateway: Gateway, path: str, request: BaseModel, media_type: str = "application/json") -> bytes:
    headers = {"Content-Type": media_type}
    body = request.model_dump_json()
    return gateway.peers.search.call("POST", path, content=body, headers=headers, timeout=_LONGEST_ANALYSIS).content


def dismissed_keys(session: Session, collection: str, kind: str) -> set[str]:
    return set(session.scalars(select(DismissalRow.key).filter_by(collection=collection, kind=kind)))


def dismiss(gateway: Gateway, caller: Caller, collection: str, kind: str, key: str, dismissed: bool) -> None:
    with gateway.catalogue.writing() as session:
        collections.get(session, collection)
        if dismissed:
            session.merge(DismissalRow(collection=collection, kind=kind, key=key, holder=caller.holder))
        else:
            session.execute(delete(DismissalRow).filter_by(collection=collection, kind=kind, key=key))
