"""What a route asks FastAPI for: the gateway, a caller with a role, an uploaded file."""

import shutil
from collections.abc import Awaitable, Callable, Iterator
from typing import Annotated, Any

from fastapi import Depends, Request, UploadFile
from fastapi.security import APIKeyHeader, HTTPBearer

from vasculum.api.keys import Role
from vasculum_gateway.gateway import Gateway
from vasculum_gateway.image_store import scratch_file
from vasculum_gateway.intake import Upload
from vasculum_gateway.keys import Caller

SPECIMEN = "/v1/collections/{collection}/specimens/{id:path}"

# The guard has checked the key by now; these two only put the schemes into the OpenAPI document.
KEY_SCHEMES: list[Any] = [
    Depends(HTTPBearer(auto_error=False)),
    Depends(APIKeyHeader(name="X-API-Key", auto_error=False)),
]


async def _gateway(request: Request) -> Gateway:
    gateway: Gateway = request.app.state.gateway
    return gateway


def _caller_with(role: Role) -> Callable[[Request], Awaitable[Caller]]:
    async def check(request: Request) -> Caller:
        caller: Caller = request.state.caller
        caller.require(role, request.path_params.get("collection"))
        return caller

    return check


def _upload(file: UploadFile) -> Iterator[Upload]:
    with scratch_file() as path:
        with path.open("wb") as copy:
            shutil.copyfileobj(file.file, copy, 2**20)
        yield Upload(path, file.filename)


def _optional_upload(file: UploadFile | None = None) -> Iterator[Upload | None]:
    yield from _upload(file) if file else [None]


TheGateway = Annotated[Gateway, Depends(_gateway)]
Uploaded = Annotated[Upload, Depends(_upload)]
MaybeUploaded = Annotated[Upload | None, Depends(_optional_upload)]

# Each also checks that the key is for the collection in the route's path.
Reader = Annotated[Caller, Depends(_caller_with("read"))]
Writer = Annotated[Caller, Depends(_caller_with("write"))]
Admin = Annotated[Caller, Depends(_caller_with("admin"))]
