"""The label reader's HTTP edge."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Annotated

from fastapi import Depends, FastAPI, Query
from pydantic import ValidationError

from vasculum.errors import BadInput, Unavailable, faults
from vasculum.reading import LabelText, Reading, ReadingOptions
from vasculum.service.shell import create_service
from vasculum.service.work import BodyFile, Workers, binary_body
from vasculum.settings import Settings
from vasculum_reader.names.routes import router as names_router
from vasculum_reader.reader import Reader


def _options(options: Annotated[str, Query(description="ReadingOptions, as JSON")] = "{}") -> ReadingOptions:
    try:
        return ReadingOptions.model_validate_json(options)
    except ValidationError as error:
        raise BadInput(f"query.options: {faults(error)}") from error


def create_app(settings: Settings | None = None) -> FastAPI:
    settings = settings or Settings()
    workers = Workers(settings.workers)
    reader: Reader

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        nonlocal reader
        reader = Reader(settings)
        app.state.interpreter = reader.interpreter
        yield

    async def check_ready() -> None:
        if not await asyncio.to_thread(reader.ready):
            raise Unavailable("The model server does not have the text models ready.")

    app = create_service("label-reader", settings, lifespan, check_ready)
    app.include_router(names_router)

    @app.post("/v1/read", openapi_extra=binary_body())
    async def read(options: Annotated[ReadingOptions, Depends(_options)], image: BodyFile) -> Reading:
        """Read the image that is the request's body."""
        return await workers.run(reader.read, image, options)

    @app.post("/v1/parse")
    async def parse(label: LabelText) -> Reading:
        """Read a label's text."""
        return await workers.run(reader.parse, label.text, label.options)

    return app
