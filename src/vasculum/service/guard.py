"""Turns a request away before its body is read: no credential, too many bytes, or too many at once."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import TypeAlias

from fastapi.params import Form
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from vasculum.errors import BadInput, TooLarge, Unavailable, VasculumError
from vasculum.service.metrics import QUEUE_DEPTH
from vasculum.service.problems import problem_response
from vasculum.settings import Settings

Authenticate: TypeAlias = Callable[[Request], Awaitable[None]]

MAX_JSON_BYTES = 16 * 2**20
_PROBES = {"/healthz", "/readyz"}


def credential(request: Request) -> str:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else request.headers.get("x-api-key", "")


@dataclass
class Guard:
    app: ASGIApp
    settings: Settings
    authenticate: Authenticate
    is_open: Callable[[str], bool]
    in_flight: int = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["path"] in _PROBES or self.is_open(scope["path"]):
            return await self.app(scope, receive, send)
        request = Request(scope)
        limit = self.settings.max_upload_bytes
        try:
            await self.authenticate(request)
            check_size(int(request.headers.get("content-length", 0)), limit)
            if "\0" in scope["path"] or b"%00" in scope["query_string"]:
                raise BadInput("The address holds a NUL character.")
            if self.in_flight >= self.settings.max_requests and scope["path"] != "/metrics":
                raise Unavailable(f"{self.in_flight} requests are already in progress. Try again shortly.")
        except VasculumError as error:
            return await problem_response(error)(scope, receive, send)
        self.in_flight += 1
        try:
            with QUEUE_DEPTH.labels("requests").track_inprogress():
                return await self.app(scope, _counting(scope, receive, limit), send)
        finally:
            self.in_flight -= 1


def check_size(size: int, limit: int) -> None:
    if size > limit:
        raise TooLarge(f"The request is larger than the limit of {limit:,} bytes.")


def _counting(scope: Scope, receive: Receive, limit: int) -> Receive:
    """A chunked body declares no length."""
    received = 0

    async def counted() -> Message:
        nonlocal received
        message = await receive()
        received += len(message.get("body", b""))
        check_size(received, min(limit, MAX_JSON_BYTES) if takes_json(scope) else limit)
        return message

    return counted


def takes_json(scope: Scope) -> bool:
    """Such a body is held in memory, whatever type the request gives it. Files go to disk."""
    body = getattr(scope.get("route"), "body_field", None)
    return body is not None and not isinstance(body.field_info, Form)
