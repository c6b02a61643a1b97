"""Routes that read whole collections. The larger libraries load on first use, so that the service starts at once."""

from fastapi import APIRouter, Request

from vasculum.api.curation import Mislabels
from vasculum.quadrats.head import SpeciesHead
from vasculum.service.work import Workers, binary_body
from vasculum.wire import PROTOBUF
from vasculum.wire.analysis import CollectionRequest, HeadRequest, Layout, Lookalikes, MapRequest, MislabelRequest
from vasculum_search.analysis.lookalikes import find_lookalikes
from vasculum_search.analysis.sheets import Sheets, read_sheets
from vasculum_search.analysis.species_head import fit_species_head
from vasculum_search.index.store import OneOf
from vasculum_search.messages import validated, vectors_with

router = APIRouter(prefix="/v1")
_one_at_a_time = Workers(1)  # each holds a collection in memory


def _sheets(request: Request, space: str, collection: str | None) -> Sheets:
    index = request.app.state.specimens.store.find(space)
    return read_sheets(index, [OneOf("collection", [collection])] if collection else [])


@router.post("/mislabels")
async def mislabels(request: Request, body: MislabelRequest) -> Mislabels:
    def _mislabels() -> Mislabels:
        from vasculum_search.analysis.mislabels import find_mislabels

        return find_mislabels(_sheets(request, body.space, body.collection), body.rank, body.between)

    return await _one_at_a_time.run(_mislabels)


@router.post("/map", openapi_extra=binary_body())
async def layout(request: Request) -> Layout:
    """JSON with `space`, `collection`, `previous` and `laid_out`, sent as bytes because a map can be large."""
    content = await request.body()

    def _map() -> Layout:
        from vasculum_search.analysis.layout import lay_out

        body = validated(MapRequest, content)
        return lay_out(_sheets(request, body.space, body.collection), body)

    return await _one_at_a_time.run(_map)


@router.post("/lookalikes")
async def lookalikes(request: Request, body: CollectionRequest) -> Lookalikes:
    """Partners are sought in every collection of the space."""

    def _lookalikes() -> Lookalikes:
        return find_lookalikes(_sheets(request, body.space, None), body.collection)

    return await _one_at_a_time.run(_lookalikes)


@router.post("/head", openapi_extra=binary_body(PROTOBUF))
async def species_head(request: Request) -> SpeciesHead:
    """Fits a head for plot photos. Context: `names`, the species of each row."""
    features, context = await vectors_with(request, HeadRequest)
    return await _one_at_a_time.run(fit_species_head, features, context.names)
