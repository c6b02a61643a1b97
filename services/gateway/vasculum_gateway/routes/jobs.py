from typing import Annotated

from fastapi import APIRouter, Depends
from sqlalchemy import select

from vasculum.api.jobs import Job, Jobs
from vasculum_gateway import collections, jobs
from vasculum_gateway.access import Reader, TheGateway, Writer
from vasculum_gateway.catalogue.tables import JobRow
from vasculum_gateway.rebuild import REBUILD

router = APIRouter(tags=["jobs"])


def _visible_job(gateway: TheGateway, caller: Reader, id: str) -> JobRow:
    with gateway.catalogue.reading() as session:
        row = jobs.get(session, id)
    caller.require("read", row.collection)
    return row


VisibleJob = Annotated[JobRow, Depends(_visible_job)]


@router.get("/v1/jobs/{id}")
async def get_job(job: VisibleJob) -> Job:
    return jobs.describe(job)


@router.post("/v1/jobs/{id}/cancel")
def cancel_job(gateway: TheGateway, _: Writer, job: VisibleJob) -> Job:
    """Stop a job. What it has done stays."""
    return jobs.describe(jobs.cancel(gateway, job.id))


@router.get("/v1/collections/{collection}/jobs")
def list_jobs(gateway: TheGateway, _: Reader, collection: str) -> Jobs:
    """The latest hundred, newest first."""
    with gateway.catalogue.reading() as session:
        latest = select(JobRow).filter_by(collection=collections.get(session, collection).name)
        rows = session.scalars(latest.order_by(JobRow.created_at.desc()).limit(100))
        return Jobs(jobs=[jobs.describe(row) for row in rows])


@router.post("/v1/collections/{collection}/reindex", status_code=202)
def rebuild_index(gateway: TheGateway, _: Writer, collection: str) -> Job:
    """Rebuild the collection's vector index from the catalogue. Searches go on meanwhile."""
    with gateway.catalogue.reading() as session:
        collections.get(session, collection)
    return jobs.describe(jobs.start(gateway, REBUILD, collection))
