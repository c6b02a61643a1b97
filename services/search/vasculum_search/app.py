"""The search service's routes."""

import uuid
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, closing
from typing import Annotated

from fastapi import APIRouter, FastAPI, Request
from fastapi import Query as Parameter
from fastapi.concurrency import run_in_threadpool

from vasculum.api.curation import Identification
from vasculum.service.shell import create_service
from vasculum.service.work import binary_body
from vasculum.wire import PROTOBUF
from vasculum.wire.analysis import IdentifyRequest
from vasculum.wire.index import Count, IndexStatus, Neighbours, Points, Query, SpecimenRefs
from vasculum_search.analysis import routes as analysis
from vasculum_search.analysis.identify import Identifier
from vasculum_search.index.embedded import EmbeddedStore
from vasculum_search.index.store import Store
from vasculum_search.messages import vectors_with
from vasculum_search.settings import SearchSettings
from vasculum_search.specimens import SpecimenIndex

router = APIRouter(prefix="/v1")
_VECTORS = binary_body(PROTOBUF)


def open_store(settings: SearchSettings) -> Store:
    if settings.qdrant_url:
        from vasculum_search.index.server import ServerStore  # qdrant-client takes a second to import

        return ServerStore.connect(settings)
    return EmbeddedStore(settings.data_dir, settings.index_build_threshold)


def create_app(
    settings: SearchSettings | None = None, open_store: Callable[[SearchSettings], Store] = open_store
) -> FastAPI:
    chosen = settings or SearchSettings()
    chosen.require_for_replicas(qdrant_url=chosen.qdrant_url)

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        with closing(open_store(chosen)) as store:
            app.state.specimens = SpecimenIndex(store)
            app.state.identifier = Identifier(store)
            yield

    async def check_ready() -> None:
        await run_in_threadpool(app.state.specimens.store.check)

    app = create_service("search", chosen, lifespan, check_ready)
    app.include_router(router)
    app.include_router(analysis.router)
    return app


def _specimens(request: Request) -> SpecimenIndex:
    specimens: SpecimenIndex = request.app.state.specimens
    return specimens


@router.post("/query", openapi_extra=_VECTORS)
async def query(request: Request) -> Neighbours:
    """One vector. Context: `collections`, `limit`, `offset`, `exclude`, `filters`, `sees_protected`."""
    specimens, question = _specimens(request), await vectors_with(request, Query)
    if isinstance(specimens.store, EmbeddedStore):  # Edge keeps the GIL, so a thread would only add to the time
        return specimens.nearest(*question)
    return await run_in_threadpool(specimens.nearest, *question)


@router.post("/identify", openapi_extra=_VECTORS)
async def identify(request: Request) -> Identification:
    """One vector. Context: `collections`, `method`, `revision`, `exclude`, `record`."""
    identifier: Identifier = request.app.state.identifier
    return await run_in_threadpool(identifier.identify, *await vectors_with(request, IdentifyRequest))


@router.put("/points", status_code=204, openapi_extra=_VECTORS)
async def put_points(request: Request) -> None:
    """Context: `points`, one a row, each with `collection`, `id`, `record` and `protected`. Replies once on disk."""
    vectors, context = await vectors_with(request, Points)
    await run_in_threadpool(_specimens(request).put, vectors, context.points)


@router.post("/points/delete", status_code=204)
def delete_points(request: Request, body: SpecimenRefs, space: str | None = None) -> None:
    """Removes the specimens from one space, or from all."""
    _specimens(request).remove(body.specimens, space)


@router.get("/points")
def list_points(
    request: Request,
    space: str,
    collection: str | None = None,
    after: uuid.UUID | None = None,
    limit: Annotated[int, Parameter(ge=1, le=10_000)] = 1000,
) -> SpecimenRefs:
    """One page. Pass its `next` as `after`."""
    return _specimens(request).page(space, collection, after, limit)


@router.get("/points/count")
def count_points(request: Request, space: str, collection: str | None = None) -> Count:
    return Count(count=_specimens(request).count(space, collection))


@router.get("/index")
def index_status(request: Request, space: str) -> IndexStatus:
    index = _specimens(request).store.find(space)
    return IndexStatus(points=index.count([]), unindexed=index.unindexed()) if index else IndexStatus()


@router.delete("/points", status_code=204)
def clear_points(request: Request, space: str, collection: str) -> None:
    """Removes a whole collection from one space."""
    _specimens(request).clear(space, collection)
