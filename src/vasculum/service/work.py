"""Heavy work behind a route: the image in a request's body, and the threads that process it."""

import asyncio
import contextvars
import os
from collections.abc import AsyncIterator, Callable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Annotated, Any, ParamSpec, TypeVar
from urllib.parse import unquote_to_bytes

from fastapi import Depends, Request

from vasculum.drafts import scratch_file
from vasculum.service.metrics import QUEUE_DEPTH, STAGE_SECONDS

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

FILE_HEADER = "X-Vasculum-File"
"""Stands in for the body among services that share a disk. Copying an archival scan takes longer than decoding it."""


def binary_body(media_type: str = "application/octet-stream") -> dict[str, Any]:
    """`openapi_extra` for a route that reads its body itself."""
    content = {media_type: {"schema": {"type": "string", "format": "binary"}}}
    return {"requestBody": {"required": True, "content": content}}


async def _body_on_disk(request: Request) -> AsyncIterator[Path]:
    if request.app.state.settings.shared_disk and (named := request.headers.get(FILE_HEADER)):
        yield Path(os.fsdecode(unquote_to_bytes(named)))
        return
    with scratch_file() as path:
        with path.open("wb") as file:
            async for chunk in request.stream():
                file.write(chunk)
        yield path


BodyFile = Annotated[Path, Depends(_body_on_disk)]
"""The request's body as a temporary file: a queue of archival scans would not fit in memory."""


class Threads(ThreadPoolExecutor):
    """Work done here is still logged under the request's id."""

    def submit(
        self, work: Callable[Arguments, Result], /, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Future[Result]:
        context = contextvars.copy_context()
        return super().submit(lambda: context.run(work, *args, **kwargs))


class Workers:
    """A fixed number of threads, which bounds how many decoded images are in memory."""

    def __init__(self, count: int) -> None:
        self._threads = Threads(count)

    async def run(self, work: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        def timed() -> Result:
            with STAGE_SECONDS.labels(getattr(work, "__name__", "work").strip("_")).time():
                return work(*args, **kwargs)

        with QUEUE_DEPTH.labels("workers").track_inprogress():
            return await asyncio.wrap_future(self._threads.submit(timed))
