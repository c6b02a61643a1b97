from typing import Annotated

from fastapi import APIRouter, Path
from sqlalchemy import select

from vasculum.api.jobs import Job
from vasculum.api.review import (
    Acceptance,
    Assignment,
    Batch,
    Batches,
    BulkEdit,
    NewBatch,
    Reviewers,
    Rollback,
    Sample,
    SampleSize,
)
from vasculum_gateway import collections
from vasculum_gateway.access import Admin, TheGateway, Writer
from vasculum_gateway.catalogue.review import BatchRow
from vasculum_gateway.review import batches, bulk, counts, sampling
from vasculum_gateway.review.typed import understood

router = APIRouter(prefix="/v1/collections/{collection}", tags=["supervision"])
BatchId = Annotated[int, Path(ge=0, lt=2**63)]


@router.get("/reviewers")
def list_reviewers(gateway: TheGateway, _: Writer, collection: str) -> Reviewers:
    """Who may write to the collection, and what each has done."""
    with gateway.catalogue.reading() as session:
        return Reviewers(reviewers=counts.reviewers(session, collections.get(session, collection).name))


@router.post("/edits", status_code=202)
def edit_selection(gateway: TheGateway, caller: Writer, collection: str, edit: BulkEdit) -> Job:
    """Set one term across a selection. The result counts as `kept` the specimens whose correction was left alone."""
    with gateway.catalogue.reading() as session:
        collections.get(session, collection)
    edit.term, edit.value = next(iter(understood({edit.term: edit.value}).items()))
    return bulk.start(gateway, bulk.EDIT, collection, caller, edit)


@router.post("/rollbacks", status_code=202)
def roll_back(gateway: TheGateway, caller: Writer, collection: str, rollback: Rollback) -> Job:
    """Undo one person's changes; another's needs an admin key. Protections and later changes are `kept`."""
    caller.require("write" if rollback.holder == caller.holder else "admin")
    with gateway.catalogue.reading() as session:
        collections.get(session, collection)
    return bulk.start(gateway, bulk.ROLLBACK, collection, caller, rollback)


@router.get("/batches")
def list_batches(gateway: TheGateway, _: Writer, collection: str) -> Batches:
    """Newest first."""
    with gateway.catalogue.reading() as session:
        query = select(BatchRow).filter_by(collection=collections.get(session, collection).name)
        return Batches(
            batches=[batches.describe(session, row) for row in session.scalars(query.order_by(-BatchRow.pk))]
        )


@router.post("/batches", status_code=201)
def create_batch(gateway: TheGateway, caller: Admin, collection: str, new: NewBatch) -> Batch:
    """Gather sheets that wait for review, and assign them."""
    with gateway.catalogue.writing() as session:
        return batches.describe(session, batches.create(session, collection, new, caller))


@router.patch("/batches/{batch}")
def assign_batch(gateway: TheGateway, _: Admin, collection: str, batch: BatchId, assignment: Assignment) -> Batch:
    with gateway.catalogue.writing() as session:
        row = batches.get(session, collection, batch)
        batches.assign(session, row, assignment.assignee)
        return batches.describe(session, row)


@router.delete("/batches/{batch}", status_code=204)
def dissolve_batch(gateway: TheGateway, _: Admin, collection: str, batch: BatchId) -> None:
    """Its waiting sheets return to the common queue. Reviews and corrections stay."""
    with gateway.catalogue.writing() as session:
        session.delete(batches.get(session, collection, batch))


@router.put("/batches/{batch}/sample")
def draw_sample(gateway: TheGateway, caller: Admin, collection: str, batch: BatchId, wanted: SampleSize) -> Sample:
    """Draw sheets at random from those of the batch that wait for review."""
    with gateway.catalogue.writing() as session:
        row = batches.get(session, collection, batch)
        sampling.draw(session, row, wanted.size, caller)
        return sampling.measure(session, row)


@router.get("/batches/{batch}/sample")
def get_sample(gateway: TheGateway, _: Writer, collection: str, batch: BatchId) -> Sample:
    """For each term, how often reviewers have changed a sure value in the sample."""
    with gateway.catalogue.reading() as session:
        return sampling.measure(session, batches.get(session, collection, batch))


@router.post("/batches/{batch}/accept", status_code=202)
def accept_unseen(gateway: TheGateway, caller: Admin, collection: str, batch: BatchId, acceptance: Acceptance) -> Job:
    """Accept the batch's sure values of these terms, once its sample is reviewed.

    A sheet with nothing else to look at leaves the queue (`changed`); the others stay in it (`kept`).
    """
    with gateway.catalogue.reading() as session:
        sampling.check_measured(sampling.measure(session, batches.get(session, collection, batch)), acceptance.terms)
    return bulk.start(gateway, bulk.ACCEPT, collection, caller, acceptance, batch=batch)
