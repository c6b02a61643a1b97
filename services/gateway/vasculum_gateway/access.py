"""What a route asks FastAPI for: the gateway, a caller with a role, an uploaded file."""

import json
import shutil
from collections.abc import Awaitable, Callable, Iterator
from typing import Annotated, Any

from fastapi import Depends, Request, UploadFile
from fastapi.security import APIKeyHeader, HTTPBearer

from vasculum.api.keys import Role
from vasculum.drafts import scratch_file
from vasculum.errors import BadInput
from vasculum.service.guard import takes_json
from vasculum_gateway.gateway import Gateway
from vasculum_gateway.intake import Upload
from vasculum_gateway.keys import Caller

SPECIMEN = "/v1/collections/{collection}/specimens/{id:path}"

# The guard has checked the key by now; these two only put the schemes into the OpenAPI document.
KEY_SCHEMES: list[Any] = [
    Depends(HTTPBearer(auto_error=False)),
    Depends(APIKeyHeader(name="X-API-Key", auto_error=False)),
]


def replies_with(*media_types: str) -> dict[int | str, Any]:
    """A route's `responses` where it sends a file. A generated client would drop a body that is not declared."""
    return {200: {"content": {each: {"schema": {"type": "string", "format": "binary"}} for each in media_types}}}


async def _gateway(request: Request) -> Gateway:
    gateway: Gateway = request.app.state.gateway
    return gateway


def _caller_with(role: Role) -> Callable[[Request], Awaitable[Caller]]:
    async def check(request: Request) -> Caller:
        caller: Caller = request.state.caller
        caller.require(role, request.path_params.get("collection"))
        if role != "read" and takes_json(request.scope):
            await _check_storable(request)
        return caller

    return check


async def _check_storable(request: Request) -> None:
    """JSON can spell what PostgreSQL cannot store, and what no reply can quote."""
    try:
        text = json.dumps(await request.json(), ensure_ascii=False, allow_nan=False).encode()
    except json.JSONDecodeError:
        return  # FastAPI says why
    except (ValueError, RecursionError) as error:
        raise BadInput("The JSON holds NaN, infinity, text that is not Unicode, or too deep a nesting.") from error
    if rb"\u0000" in text.replace(rb"\\", b""):
        raise BadInput("The JSON holds a NUL character.")


def on_disk(file: UploadFile) -> Iterator[Upload]:
    with scratch_file() as path:
        with path.open("wb") as copy:
            shutil.copyfileobj(file.file, copy, 2**20)
        yield Upload(path, file.filename and file.filename.replace("\0", ""))


def _optional_upload(file: UploadFile | None = None) -> Iterator[Upload | None]:
    yield from on_disk(file) if file else [None]


TheGateway = Annotated[Gateway, Depends(_gateway)]
Uploaded = Annotated[Upload, Depends(on_disk)]
MaybeUploaded = Annotated[Upload | None, Depends(_optional_upload)]

# Each also checks that the key is for the collection in the route's path, and that what is to be written can be.
Reader = Annotated[Caller, Depends(_caller_with("read"))]
Writer = Annotated[Caller, Depends(_caller_with("write"))]
Admin = Annotated[Caller, Depends(_caller_with("admin"))]
