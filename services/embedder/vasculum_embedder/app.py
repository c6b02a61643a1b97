"""The embedder's routes."""

import asyncio
import base64
import io
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Annotated

from fastapi import FastAPI, Query, Response
from PIL import Image
from pydantic import BaseModel

from vasculum.api.search import Mask
from vasculum.errors import NotFound, Unavailable
from vasculum.images import open_image
from vasculum.service.shell import create_service
from vasculum.service.work import BodyFile, Workers, binary_body
from vasculum.wire import PROTOBUF, Vectors
from vasculum_embedder.encoder import Encoder
from vasculum_embedder.loading import Loader
from vasculum_embedder.models import find_model, served_names
from vasculum_embedder.plant import Plant
from vasculum_embedder.preprocessing import WHOLE, WORKING_SIZE, Box
from vasculum_embedder.quadrats.routes import quadrat_router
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
    workers, embedders, one_at_a_time = Workers(own.workers), Workers(own.images_in_flight), Workers(1)
    loader = Loader(own)
    loaded: dict[str, Encoder] = {}

    def load(name: str) -> Encoder:
        if name not in served_names(own):
            raise NotFound(f"There is no encoder named {name}. There are: {', '.join(served_names(own))}.")
        if name not in loaded:
            loaded[name] = loader.encoder(find_model(name, own))
        return loaded[name]

    async def encoder_named(name: str | None) -> Encoder:
        name = name or own.encoder
        return loaded.get(name) or await one_at_a_time.run(load, name)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        await encoder_named(None)
        yield

    async def check_ready() -> None:
        if not await asyncio.to_thread((await encoder_named(None)).ready):
            raise Unavailable(
                f"Triton is down, or lacks the encoder {own.encoder}. `vasculum models export` writes it."
            )

    app = create_service("embedder", own, lifespan, check_ready)

    @app.post(
        "/v1/embed", openapi_extra=binary_body(), responses={200: {"content": {PROTOBUF: {}}}}, response_class=Response
    )
    async def embed(body: BodyFile, model: str | None = None, region: Region = None) -> Response:
        """One vector of unit length, as a protobuf Vectors message."""
        box, encoder = Box.parse(region) if region else WHOLE, await encoder_named(model)

        def embedding() -> Vectors:
            return Vectors(encoder.model.space, encoder.embed(open_image(body, own.max_pixels), box)[None])

        return Response((await embedders.run(embedding)).encode(), media_type=PROTOBUF)

    @app.post("/v1/mask", openapi_extra=binary_body())
    async def mask(body: BodyFile) -> Mask:
        """Where the plant is."""

        def masking() -> Mask:
            plant = Plant.locate(open_image(body, own.max_pixels).pixels(WORKING_SIZE), loader.locator)
            outline, png = plant.mask(), io.BytesIO()
            Image.fromarray(outline).save(png, "PNG")
            return Mask(box=list(plant.box()), mask=base64.b64encode(png.getvalue()).decode(), coverage=outline.mean())

        return await workers.run(masking)

    @app.get("/v1/space")
    async def space(model: str | None = None) -> Space:
        found = (await encoder_named(model)).model
        return Space(model=found.name, space=found.space, dimension=found.dimension)

    @app.get("/v1/models")
    def models() -> Models:
        return Models(default=own.encoder, models=served_names(own))

    app.include_router(quadrat_router(own))
    return app
