"""Gives each request an id, times it and logs it."""

import logging
import re
import time
import uuid
from dataclasses import dataclass
from http import HTTPMethod

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from vasculum.service.logs import request_id
from vasculum.service.metrics import REQUEST_SECONDS

log = logging.getLogger(__name__)


@dataclass
class Tracing:
    app: ASGIApp

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        given = Headers(scope=scope).get("x-request-id", "")
        request_id.set(given if re.fullmatch(r"[\w-]{1,64}", given, re.ASCII) else uuid.uuid4().hex)
        started, status = time.perf_counter(), 500

        async def send_with_id(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                MutableHeaders(scope=message)["X-Request-Id"] = request_id.get()
            await send(message)

        try:
            return await self.app(scope, receive, send_with_id)
        finally:
            _record(scope, status, time.perf_counter() - started)


def _record(scope: Scope, status: int, seconds: float) -> None:
    # The route's pattern and not the address, which may hold search words.
    route = getattr(scope.get("route"), "path_format", "none")
    method = scope["method"] if scope["method"] in HTTPMethod.__members__ else "other"
    REQUEST_SECONDS.labels(method, route, status).observe(seconds)
    if route not in ("/healthz", "/readyz", "/metrics"):
        fields = {"method": method, "route": route, "status": status, "seconds": round(seconds, 4)}
        log.info("%s %s %s", method, route, status, extra={"fields": fields})
