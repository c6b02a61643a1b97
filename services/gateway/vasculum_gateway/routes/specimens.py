from typing import Annotated, Any

from fastapi import APIRouter, Form, Query
from pydantic import Field, TypeAdapter, ValidationError

from vasculum.api.review import SpecimenFilter
from vasculum.api.specimens import Correction, Specimen, SpecimenPage
from vasculum.darwin_core import Record
from vasculum.errors import BadInput, faults
from vasculum_gateway import corrections, intake, removal, specimens
from vasculum_gateway.access import SPECIMEN, Admin, MaybeUploaded, Reader, TheGateway, Writer
from vasculum_gateway.records import checked_record
from vasculum_gateway.review.selection import count, matching
from vasculum_gateway.views import shown_specimen

router = APIRouter(tags=["specimens"])
_JSON_OBJECT = TypeAdapter(dict[str, Any])


class Listing(SpecimenFilter):
    after: str | None = None
    limit: int = Field(100, ge=1, le=1000)


@router.get("/v1/collections/{collection}/specimens")
def list_specimens(
    gateway: TheGateway, caller: Reader, collection: str, listing: Annotated[Listing, Query()]
) -> SpecimenPage:
    """A page of specimens, in the order of their ids."""
    with gateway.catalogue.reading() as session:
        wanted = matching(session, collection, listing, caller)
        total = count(session, *wanted)
        rows = session.scalars(specimens.page(collection, listing.after, listing.limit + 1).where(*wanted)).all()
    shown = [shown_specimen(row, caller) for row in rows[: listing.limit]]
    return SpecimenPage(specimens=shown, total=total, next=shown[-1].id if len(rows) > listing.limit else None)


@router.put(SPECIMEN)
def put_specimen(
    gateway: TheGateway,
    caller: Writer,
    collection: str,
    id: str,
    upload: MaybeUploaded,
    record: Annotated[str | None, Form(description="What the herbarium knows: JSON of Darwin Core terms")] = None,
    reread: Annotated[bool, Query(description="Read the image again although it has not changed")] = False,
) -> Specimen:
    """Store, read, embed and index a sheet, then reply. Safe to repeat; corrections stay."""
    if not upload and record is None:
        raise BadInput("Send the image as the multipart field `file`, a `record`, or both.")
    supplied = None if record is None else _supplied(record)
    return shown_specimen(intake.take_in(gateway, collection, id, upload, supplied, reread), caller)


@router.get(SPECIMEN)
def get_specimen(gateway: TheGateway, caller: Reader, collection: str, id: str) -> Specimen:
    with gateway.catalogue.reading() as session:
        return shown_specimen(specimens.get(session, collection, id), caller)


@router.patch(SPECIMEN)
def correct_specimen(gateway: TheGateway, caller: Writer, collection: str, id: str, correction: Correction) -> Specimen:
    """Correct terms. What was read and what was supplied are kept."""
    with gateway.catalogue.writing() as session:
        row = specimens.get(session, collection, id)
        corrections.correct(session, row, correction, caller.holder)
    return shown_specimen(row, caller)


@router.delete(SPECIMEN, status_code=204)
def delete_specimen(gateway: TheGateway, _: Admin, collection: str, id: str) -> None:
    """Remove a specimen, with those of its images that no other specimen has."""
    with gateway.catalogue.reading() as session:
        specimens.get(session, collection, id)
    removal.remove_specimens(gateway, collection, [id])


def _supplied(record: str) -> Record:
    try:
        return checked_record(_JSON_OBJECT.validate_json(record))
    except ValidationError as error:
        raise BadInput(f"`record` must be a JSON object: {faults(error)}") from error
