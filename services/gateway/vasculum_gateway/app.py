"""The gateway as a FastAPI application."""

import importlib
import pkgutil
import threading
from collections.abc import AsyncIterator, Iterator
from contextlib import ExitStack, asynccontextmanager, contextmanager, suppress

import anyio.to_thread
from fastapi import FastAPI, Request
from sqlalchemy import select

from vasculum.errors import Unavailable
from vasculum.service.guard import credential
from vasculum.service.shell import create_service
from vasculum_gateway import jobs, routes
from vasculum_gateway.access import KEY_SCHEMES
from vasculum_gateway.gateway import Gateway
from vasculum_gateway.rebuild import rebuild_lost_indexes
from vasculum_gateway.settings import GatewaySettings


def create_app(settings: GatewaySettings | None = None) -> FastAPI:
    settings = settings or GatewaySettings()

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        anyio.to_thread.current_default_thread_limiter().total_tokens = 2 * settings.max_requests
        gateway = app.state.gateway = Gateway(settings)
        if settings.admin_key:
            gateway.keys.set_admin_key(settings.admin_key.get_secret_value())
        stack = ExitStack()
        await anyio.to_thread.run_sync(stack.enter_context, jobs.running(gateway))  # DBOS refuses an event loop
        with stack, _index_upkeep(gateway):
            yield

    async def authenticate(request: Request) -> None:
        request.state.caller = await anyio.to_thread.run_sync(app.state.gateway.keys.authenticate, credential(request))

    async def check_ready() -> None:
        await anyio.to_thread.run_sync(_check_ready, app.state.gateway)

    app = create_service("gateway", settings, lifespan, check_ready, authenticate, _is_open)
    # A specimen's id may hold slashes, so its own routes would match those below it.
    for name in sorted((module.name for module in pkgutil.iter_modules(routes.__path__)), key="specimens".__eq__):
        app.include_router(importlib.import_module(f"{routes.__name__}.{name}").router, dependencies=KEY_SCHEMES)
    return app


def _is_open(path: str) -> bool:
    return path in ("/", "/docs", "/openapi.json") or path.startswith("/app/")


def _check_ready(gateway: Gateway) -> None:
    with gateway.catalogue.reading() as session:
        session.execute(select(1))
    gateway.peers.check_ready()


@contextmanager
def _index_upkeep(gateway: Gateway) -> Iterator[None]:
    stop = threading.Event()

    def upkeep() -> None:
        while not stop.wait(0.5):
            with suppress(Unavailable):
                rebuild_lost_indexes(gateway)
                gateway.indexer.keep_up(stop)

    threading.Thread(target=upkeep, daemon=True).start()
    try:
        yield
    finally:
        stop.set()
