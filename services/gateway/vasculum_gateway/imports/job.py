"""The import job: first the rows, a chunk at a time, then the images, a few at once."""

import logging
import threading
import time
import zlib
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from functools import cache

from pydantic_core import from_json
from sqlalchemy import delete, select

from vasculum.api.jobs import UNFINISHED
from vasculum.errors import Conflict, Unavailable, VasculumError, is_disk_full
from vasculum.service.work import Threads
from vasculum_gateway import jobs, specimens
from vasculum_gateway.catalogue.exchange import ImportChunkRow, ImportItemRow
from vasculum_gateway.catalogue.tables import JobRow, now
from vasculum_gateway.gateway import Gateway
from vasculum_gateway.imports import jacq, webhook
from vasculum_gateway.imports.images import ImageImport
from vasculum_gateway.imports.ledger import IMPORT, OPEN, Ledger
from vasculum_gateway.imports.model import Result, Task
from vasculum_gateway.imports.rows import converted, store_rows
from vasculum_gateway.jobs import Progress, job_kind

STEP_SECONDS = 20
MAX_ATTEMPTS = 4
UPLOAD_PATIENCE = timedelta(minutes=30)
log = logging.getLogger(__name__)


@job_kind(IMPORT, sequel=webhook.announcement)
def import_step(gateway: Gateway, job: JobRow) -> Progress:
    deadline = time.monotonic() + STEP_SECONDS

    def may_go_on() -> bool:
        with gateway.catalogue.reading() as session:
            return time.monotonic() < deadline and jobs.get(session, job.id).status in UNFINISHED

    more = (
        _store_chunks(gateway, job, may_go_on) or _take_images(gateway, job, may_go_on) or _await_uploads(gateway, job)
    )
    with gateway.catalogue.reading() as session:
        ledger = Ledger(session, job)
    if not more:
        gateway.indexer.catch_up()
    return Progress(*ledger.progress, {} if more else None, ledger.row.tally)


def retry(gateway: Gateway, job: JobRow) -> JobRow:
    """A new job for the images that failed, and for whatever a cancelled job left undone."""
    with gateway.catalogue.writing() as session:
        ledger = Ledger(session, job)
        running = session.scalars(select(JobRow).filter_by(kind=IMPORT).where(JobRow.status.in_(UNFINISHED)))
        if any(each.arguments["import"] == ledger.row.pk for each in running):
            raise Conflict("The import is still running.")
        for item in session.scalars(ledger.items.filter_by(status="waiting")).all():
            ledger.end(item, _never_sent())
        failed = session.scalars(ledger.items.filter_by(status="failed")).all()
        again = [item for item in failed if item.task and not Task.model_validate(item.task).is_upload]
        for item in again:
            item.status, item.error, item.attempts = "pending", None, 0
        ledger.row.tally = ledger.row.tally | {"failed": ledger.row.tally["failed"] - len(again)}
        ledger.row.done -= len(again)
    gateway.images.locations.fetcher.forget_failures()
    return jobs.start(gateway, IMPORT, job.collection, {"import": ledger.row.pk, "done_before": ledger.row.done})


def workers(gateway: Gateway) -> int:
    return gateway.images.locations.settings.import_workers or gateway.settings.workers


@cache
def batch_slots(gateway: Gateway) -> threading.Semaphore:
    """All imports together keep the reader no more than busy, so a person's request never joins a long queue."""
    return threading.Semaphore(workers(gateway))


def reported(work: ImageImport, action: Callable[[], object]) -> None:
    """A fault of the image ends its item. Any other is the caller's to try again."""
    try:
        action()
    except VasculumError as error:
        if isinstance(error, Unavailable):
            raise
        work.end(Result("failed", work.task.specimen, str(error)))
    except (FileNotFoundError, PermissionError) as error:
        work.end(Result("failed", work.task.specimen, f"The file cannot be opened: {error.strerror}."))


def _store_chunks(gateway: Gateway, job: JobRow, may_go_on: Callable[[], bool]) -> bool:
    """Says whether any are left, as do the other stages."""
    waiting = select(ImportChunkRow).filter_by(import_pk=job.arguments["import"]).order_by(ImportChunkRow.number)
    while may_go_on():
        with gateway.catalogue.reading() as session:
            plan, chunk = Ledger(session, job).plan, session.scalar(waiting.limit(1))
        if not chunk:
            return False
        rows = [converted(plan.layout, row) for row in from_json(zlib.decompress(chunk.rows))]
        own = {"import_pk": chunk.import_pk}
        with gateway.catalogue.writing() as session:
            if session.connection().execute(delete(ImportChunkRow).filter_by(number=chunk.number, **own)).rowcount:
                results = store_rows(session, job.collection, plan.layout, rows)
                items = [
                    own | {"number": each.row["number"], "source": each.row["source"], "attempts": 0} | result.columns()
                    for each, result in zip(rows, results, strict=True)
                ]
                specimens.insert_rows(session, ImportItemRow, items)
                Ledger(session, job).count(results, are_images=False)
    return True


def _take_images(gateway: Gateway, job: JobRow, may_go_on: Callable[[], bool]) -> bool:
    with gateway.catalogue.reading() as session:
        pending = session.scalars(Ledger(session, job).items.filter_by(status="pending").limit(2000)).all()
    if not pending:
        return False
    gateway.peers.check_ready()
    # An image that was in progress when a service fell over goes alone, in case it was the cause.
    suspects = [item for item in pending if item.attempts][:1]
    trouble = threading.Event()

    def take(item: ImportItemRow) -> None:
        with batch_slots(gateway):
            if not trouble.is_set() and may_go_on():
                try:
                    _take_image(gateway, job, item.number)
                except Exception as error:
                    trouble.set()
                    _note_attempt(gateway, job, item.number, error)

    with Threads(workers(gateway)) as threads:
        list(threads.map(take, suspects or pending))
    if trouble.is_set():
        raise Unavailable("An image could not be taken in; it will be tried again.")
    return True


def _take_image(gateway: Gateway, job: JobRow, number: int) -> None:
    work = ImageImport(gateway, job, number)

    def action() -> None:
        if not work.task.jacq:
            work.fetch()
        elif jacq.fetch_record(gateway, job, number, work.task.jacq):
            ImageImport(gateway, job, number).fetch()

    reported(work, action)
    if work.task.blob and work.item.status not in (*OPEN, "failed"):
        with suppress(Unavailable):  # what stays is removed with the report
            gateway.images.delete(work.task.blob)


def _note_attempt(gateway: Gateway, job: JobRow, number: int, error: Exception) -> None:
    if is_disk_full(error):
        return
    log.warning("Item %s of an import was not taken in", number, exc_info=not isinstance(error, Unavailable))
    with gateway.catalogue.writing() as session:
        ledger = Ledger(session, job)
        item = ledger.item(number)
        item.attempts += 1
        if item.attempts >= MAX_ATTEMPTS and item.status in OPEN:
            cause = error if isinstance(error, Unavailable) else "The gateway's log has the cause."
            ledger.end(item, Result("failed", error=f"It failed {MAX_ATTEMPTS} times. {cause}"))


def _await_uploads(gateway: Gateway, job: JobRow) -> bool:
    for _ in range(10):
        with gateway.catalogue.reading() as session:
            ledger = Ledger(session, job)
            waiting = ledger.items.filter_by(status="waiting")
            if not session.scalar(waiting.limit(1)):
                return False
        time.sleep(0.3)
    if now() - ledger.row.updated_at > UPLOAD_PATIENCE:
        with gateway.catalogue.writing() as session:
            ledger = Ledger(session, job)
            for item in session.scalars(waiting.limit(2000)).all():
                ledger.end(item, _never_sent())
    return True


def _never_sent() -> Result:
    return Result("failed", error="The file was never sent. Run the same import again.")
