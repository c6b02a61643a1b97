"""The embedder's routes."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Annotated

from fastapi import FastAPI, Query, Response
from pydantic import BaseModel

from vasculum.errors import NotFound
from vasculum.images import open_image
from vasculum.service.shell import create_service
from vasculum.service.work import BodyFile, Workers, binary_body
from vasculum.wire import PROTOBUF, Vectors
from vasculum_embedder.encoder import Encoder, load_encoder
from vasculum_embedder.models import served_names
from vasculum_embedder.preprocessing import WHOLE, Box
from vasculum_embedder.settings import EmbedderSettings

Region = Annotated[str | None, Query(description="left,top,right,bottom as shares of the upright image")]


class Space(BaseModel):
    model: str
    space: str
    dimension: int


class Models(BaseModel):
    default: str
    models: list[str]


def create_app(settings: EmbedderSettings | None = None) -> FastAPI:
    own = EmbedderSettings(**dict(settings or {}))
    workers, loader = Workers(own.workers), Workers(1)
    loaded: dict[str, Encoder] = {}

    def load(name: str) -> Encoder:
        if name not in served_names(own):
            raise NotFound(f"There is no encoder named {name}. There are: {', '.join(served_names(own))}.")
        if name not in loaded:
            loaded[name] = load_encoder(name, own)
        return loaded[name]

    async def encoder_named(name: str | None) -> Encoder:
        name = name or own.encoder
        return loaded.get(name) or await loader.run(load, name)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        await encoder_named(None)
        yield

    app = create_service("embedder", own, lifespan)

    @app.post(
        "/v1/embed", openapi_extra=binary_body(), responses={200: {"content": {PROTOBUF: {}}}}, response_class=Response
    )
    async def embed(body: BodyFile, model: str | None = None, region: Region = None) -> Response:
        """One vector of unit length, as a protobuf Vectors message."""
        box, encoder = Box.parse(region) if region else WHOLE, await encoder_named(model)
        vector = await workers.run(lambda: encoder.embed(open_image(body, own.max_pixels), box))
        return Response(Vectors(encoder.model.space, vector[None]).encode(), media_type=PROTOBUF)

    @app.get("/v1/space")
    async def space(model: str | None = None) -> Space:
        found = (await encoder_named(model)).model
        return Space(model=found.name, space=found.space, dimension=found.dimension)

    @app.get("/v1/models")
    def models() -> Models:
        return Models(default=own.encoder, models=served_names(own))

    return app
