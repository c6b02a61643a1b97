"""The gateway as a FastAPI application."""

import importlib
import math
import pkgutil
import threading
from collections.abc import AsyncIterator, Iterator
from contextlib import ExitStack, asynccontextmanager, contextmanager, nullcontext, suppress

import anyio.to_thread
from fastapi import FastAPI, Request
from sqlalchemy import ColumnElement, func, select

from vasculum.api.jobs import UNFINISHED
from vasculum.errors import Unavailable
from vasculum.service.guard import credential
from vasculum.service.locks import only_process
from vasculum.service.metrics import QUEUE_DEPTH
from vasculum.service.shell import create_service
from vasculum_gateway import routes
from vasculum_gateway.access import KEY_SCHEMES
from vasculum_gateway.catalogue.tables import BacklogRow, JobRow
from vasculum_gateway.collections import keep_protection_up
from vasculum_gateway.gateway import Gateway
from vasculum_gateway.job_runner import running_jobs
from vasculum_gateway.rebuild import rebuild_lost_indexes
from vasculum_gateway.routes.web import download_key
from vasculum_gateway.settings import GatewaySettings


def create_app(settings: GatewaySettings | None = None) -> FastAPI:
    settings = settings or GatewaySettings()
    settings.require_for_replicas(database_url=settings.database_url, image_store_url=settings.image_store_url)

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        anyio.to_thread.current_default_thread_limiter().total_tokens = 2 * settings.max_requests
        with ExitStack() as stack:  # entered in a thread, because DBOS refuses to start on an event loop
            app.state.gateway = await anyio.to_thread.run_sync(stack.enter_context, _opened(settings))
            yield

    async def authenticate(request: Request) -> None:
        key = credential(request) or download_key(request)
        request.state.caller = await anyio.to_thread.run_sync(app.state.gateway.keys.authenticate, key)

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
def _opened(settings: GatewaySettings) -> Iterator[Gateway]:
    gateway, stop = Gateway(settings), threading.Event()
    if settings.admin_key:
        gateway.keys.set_admin_key(settings.admin_key.get_secret_value())
    QUEUE_DEPTH.labels("index").set_function(lambda: _count(gateway, BacklogRow.pk > 0))
    QUEUE_DEPTH.labels("jobs").set_function(lambda: _count(gateway, JobRow.status.in_(UNFINISHED)))
    alone = only_process(settings.data_dir, "gateway") if gateway.catalogue.is_embedded else nullcontext()
    with alone, running_jobs(gateway, stop):
        threading.Thread(target=_keep_index_up, args=(gateway, stop), daemon=True).start()
        threading.Thread(target=keep_protection_up, args=(gateway, stop), daemon=True).start()
        yield gateway


def _count(gateway: Gateway, condition: ColumnElement[bool]) -> float:
    with suppress(Unavailable), gateway.catalogue.reading() as session:
        return session.scalar(select(func.count()).where(condition)) or 0
    return math.nan


def _keep_index_up(gateway: Gateway, stop: threading.Event) -> None:
    while not stop.wait(0.5):
        with suppress(Unavailable):
            rebuild_lost_indexes(gateway)
            gateway.indexer.keep_up(stop)
