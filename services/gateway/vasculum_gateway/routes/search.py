from typing import Annotated

from fastapi import APIRouter, Query, Response

from vasculum.api.search import Hits, IndexOrder, NamedIndex, NamedIndexes, SearchOptions
from vasculum_gateway import collections, encoders, specimens
from vasculum_gateway.access import SPECIMEN, Admin, Reader, TheGateway, Uploaded, Writer
from vasculum_gateway.indexing import indexes_of
from vasculum_gateway.similar import find_similar

router = APIRouter(tags=["search"])
Options = Annotated[SearchOptions, Query()]


@router.get(f"{SPECIMEN}/similar")
def similar_specimens(gateway: TheGateway, caller: Reader, collection: str, id: str, options: Options) -> Hits:
    """The sheets most like this one, or like a region of it."""
    with gateway.catalogue.reading() as session:
        row = specimens.get(session, collection, id)
    return find_similar(gateway, caller, row, options)


@router.post("/v1/search")
def search_by_image(gateway: TheGateway, caller: Reader, upload: Uploaded, options: Options) -> Hits:
    """The sheets most like an image, by default in every collection that the key may see."""
    return find_similar(gateway, caller, upload.file, options)


@router.get("/v1/collections/{collection}/indexes")
def list_indexes(gateway: TheGateway, _: Reader, collection: str) -> NamedIndexes:
    """The default index first."""
    with gateway.catalogue.reading() as session:
        indexes = indexes_of(session, collections.get(session, collection).name)
        return NamedIndexes(indexes=[encoders.describe(session, index) for index in indexes])


@router.put("/v1/collections/{collection}/indexes/{name}", responses={202: {"model": NamedIndex}})
def put_index(
    gateway: TheGateway, _: Writer, collection: str, name: str, order: IndexOrder, response: Response
) -> NamedIndex:
    """Index the collection with another encoder, or make an index the default. 202 while a job fills it."""
    index = encoders.order_index(gateway, collection, name, order)
    response.status_code = 200 if index.ready else 202
    return index


@router.delete("/v1/collections/{collection}/indexes/{name}", status_code=204)
def delete_index(gateway: TheGateway, _: Admin, collection: str, name: str) -> None:
    encoders.remove_index(gateway, collection, name)
