from typing import Annotated

from fastapi import APIRouter, Query

from vasculum.api.review import Encoders
from vasculum_gateway import removal
from vasculum_gateway.access import Admin, TheGateway

router = APIRouter()


@router.get("/v1/encoders", tags=["search"])
def list_encoders(gateway: TheGateway) -> Encoders:
    """The models that an index may be ordered with."""
    return Encoders.model_validate_json(gateway.peers.embedder.call("GET", "/v1/models").content)


@router.delete("/v1/collections/{collection}", status_code=204, tags=["collections"])
def delete_collection(
    gateway: TheGateway,
    _: Admin,
    collection: str,
    specimens: Annotated[int, Query(ge=0, description="How many it holds; any other number is refused with 409")] = 0,
) -> None:
    """Remove a collection with its specimens, their history, and the images that no other collection has."""
    removal.remove_collection(gateway, collection, specimens)
