from fastapi import APIRouter

from vasculum.api.review import Encoders
from vasculum_gateway.access import TheGateway

router = APIRouter(tags=["search"])


@router.get("/v1/encoders")
def list_encoders(gateway: TheGateway) -> Encoders:
    """The models that an index may be ordered with."""
    return Encoders.model_validate_json(gateway.peers.embedder.call("GET", "/v1/models").content)
