"""The embedder's routes for plot photos."""

import threading
from functools import lru_cache
from typing import Annotated

from fastapi import APIRouter, Query, Response

from vasculum.api.quadrats import QuadratOptions, Survey, Tiling
from vasculum.errors import NotFound
from vasculum.quadrats.head import SpeciesHead
from vasculum.quadrats.survey import survey
from vasculum.service.work import BodyFile, Workers, binary_body
from vasculum.wire import PROTOBUF
from vasculum_embedder.models import served_names
from vasculum_embedder.quadrats.features import QuadratSettings, TileEncoder, load_tile_encoder
from vasculum_embedder.settings import EmbedderSettings


class TilesOfModel(Tiling):
    model: str | None = None


class SurveyByModel(QuadratOptions):
    model: str


def quadrat_router(settings: EmbedderSettings) -> APIRouter:
    own, router = QuadratSettings(**dict(settings)), APIRouter(prefix="/v1/quadrats")
    workers, finding = Workers(own.workers), threading.Lock()

    def encoder(name: str) -> TileEncoder:
        with finding:
            return found(name)

    @lru_cache(2)
    def found(name: str) -> TileEncoder:
        if name not in (names := [own.quadrat_encoder, *served_names(own)]):
            raise NotFound(f"There is no model named {name}. There are: {', '.join(dict.fromkeys(names))}.")
        return load_tile_encoder(name, own)

    @lru_cache(2)
    def head(of: TileEncoder) -> SpeciesHead:
        return of.own_head()

    @router.post(
        "/features", openapi_extra=binary_body(), responses={200: {"content": {PROTOBUF: {}}}}, response_class=Response
    )
    async def tile_features(body: BodyFile, options: Annotated[TilesOfModel, Query()]) -> Response:
        """One row a tile, as a protobuf Vectors message."""

        def tiles() -> bytes:
            chosen = encoder(options.model or own.quadrat_encoder)
            return chosen.features(body, options).encode()

        return Response(await workers.run(tiles), media_type=PROTOBUF)

    @router.get("/space")
    def tile_space() -> dict[str, str]:
        return {"space": encoder(own.quadrat_encoder).space}

    @router.post("", openapi_extra=binary_body())
    async def survey_by_checkpoint(body: BodyFile, options: Annotated[SurveyByModel, Query()]) -> Survey:
        def quadrat() -> Survey:
            tiles = encoder(options.model)
            return survey(head(tiles), tiles.features(body, options), options)

        return await workers.run(quadrat)

    return router
