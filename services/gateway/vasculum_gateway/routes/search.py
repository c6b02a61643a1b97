from typing import Annotated

from fastapi import APIRouter, Query

from vasculum.api.search import Hits
from vasculum.wire.index import SpecimenRef
from vasculum_gateway import similar
from vasculum_gateway.access import SPECIMEN, Reader, TheGateway, Uploaded

router = APIRouter(tags=["search"])
Limit = Annotated[int, Query(ge=1, le=1000)]
Offset = Annotated[int, Query(ge=0, le=10_000)]


@router.get(f"{SPECIMEN}/similar")
def similar_specimens(
    gateway: TheGateway, caller: Reader, collection: str, id: str, limit: Limit = 10, offset: Offset = 0
) -> Hits:
    """The sheets most like this one."""
    return similar.like_specimen(gateway, caller, SpecimenRef(collection=collection, id=id), limit, offset)


@router.post("/v1/search")
def search_by_image(
    gateway: TheGateway,
    caller: Reader,
    upload: Uploaded,
    collection: Annotated[list[str] | None, Query()] = None,
    limit: Limit = 10,
    offset: Offset = 0,
) -> Hits:
    """The sheets most like an image, by default in every collection that the key may see."""
    return similar.like_image(gateway, caller, upload.file, collection or [], limit, offset)
