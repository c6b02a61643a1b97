"""Runs one service in this process."""

import asyncio
import gc
import importlib
import os
import secrets
import signal
import sys
import threading
from contextlib import suppress

import uvicorn
from fastapi import FastAPI
from filelock import FileLock
from pydantic import SecretStr

from vasculum.service.logs import start_logging
from vasculum.settings import Settings

PACKAGES = {
    "gateway": "vasculum_gateway",
    "label-reader": "vasculum_reader",
    "embedder": "vasculum_embedder",
    "search": "vasculum_search",
}
DEFAULT_PORTS = {name: 8000 + number for number, name in enumerate(PACKAGES)}


def cluster_token(settings: Settings) -> SecretStr:
    """Unless one is set, services that share a data folder share a token made there."""
    if settings.cluster_token:
        return settings.cluster_token
    file = settings.make_data_dir() / "cluster-token"
    with FileLock(file.with_suffix(".lock")):
        file.touch(mode=0o600)
        if not file.stat().st_size:
            file.write_text(secrets.token_hex(24), encoding="utf-8")
        return SecretStr(file.read_text(encoding="utf-8"))


def run_service(name: str, host: str, port: int, supervised: bool) -> None:
    settings = Settings()
    start_logging(name, settings.log_level)
    os.environ["VASCULUM_CLUSTER_TOKEN"] = cluster_token(settings).get_secret_value()
    if supervised:
        threading.Thread(target=_end_with_supervisor, daemon=True).start()
    app = importlib.import_module(f"{PACKAGES[name]}.app").create_app()
    config = uvicorn.Config(
        app, host, port, lifespan="off", log_config=None, timeout_keep_alive=75, timeout_graceful_shutdown=60
    )
    with suppress(KeyboardInterrupt), asyncio.Runner(loop_factory=config.get_loop_factory()) as runner:
        runner.run(_serve(app, config))


async def _serve(app: FastAPI, config: uvicorn.Config) -> None:
    # Opened here, because uvicorn would bury the cause of a failed start in a traceback.
    async with app.router.lifespan_context(app):
        gc.freeze()  # scanning the imported modules again and again would take a quarter of a bulk import
        gc.set_threshold(50_000)  # and scanning young rows would take half of an export
        for stop in (signal.SIGINT, signal.SIGTERM):  # uvicorn raises it again when the requests have finished
            signal.signal(stop, lambda *_: None)
        await uvicorn.Server(config).serve()


def _end_with_supervisor() -> None:
    """The supervisor's pipe closes when it stops or is killed, on every operating system."""
    os.read(sys.stdin.fileno(), 1)
    signal.raise_signal(signal.SIGTERM)
