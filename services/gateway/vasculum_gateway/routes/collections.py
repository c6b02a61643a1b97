from fastapi import APIRouter

from vasculum.api.keys import Key
from vasculum.api.specimens import Collection, Collections, CollectionSettings
from vasculum_gateway import collections
from vasculum_gateway.access import Reader, TheGateway, Writer

router = APIRouter(tags=["collections"])


@router.get("/v1/key")
async def get_key(caller: Reader) -> Key:
    """The holder, role and collections of the key in use."""
    return caller


@router.get("/v1/collections")
def list_collections(gateway: TheGateway, caller: Reader) -> Collections:
    with gateway.catalogue.reading() as session:
        rows = collections.visible_to(session, caller)
        return Collections(collections=[collections.describe(session, row) for row in rows])


@router.get("/v1/collections/{collection}")
def get_collection(gateway: TheGateway, _: Reader, collection: str) -> Collection:
    with gateway.catalogue.reading() as session:
        return collections.describe(session, collections.get(session, collection))


@router.put("/v1/collections/{collection}")
def put_collection(
    gateway: TheGateway, caller: Writer, collection: str, settings: CollectionSettings | None = None
) -> Collection:
    """Create a collection, or change the settings given and keep the others."""
    collections.configure(gateway, collection, settings or CollectionSettings())
    return get_collection(gateway, caller, collection)
