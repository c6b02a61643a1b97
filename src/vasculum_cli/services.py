"""Runs one service in this process."""

import importlib
import os
import secrets
import signal
import sys
import threading

import uvicorn
from filelock import FileLock
from pydantic import SecretStr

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
    settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    file = settings.data_dir / "cluster-token"
    with FileLock(file.with_suffix(".lock")):
        file.touch(mode=0o600)
        if not file.stat().st_size:
            file.write_text(secrets.token_hex(24), encoding="utf-8")
        return SecretStr(file.read_text(encoding="utf-8"))


def run_service(name: str, host: str, port: int, supervised: bool) -> None:
    os.environ["VASCULUM_CLUSTER_TOKEN"] = cluster_token(Settings()).get_secret_value()
    if supervised:
        threading.Thread(target=_end_with_supervisor, daemon=True).start()
    app = importlib.import_module(f"{PACKAGES[name]}.app").create_app()
    uvicorn.run(app, host=host, port=port, log_level="warning", timeout_keep_alive=75, timeout_graceful_shutdown=60)


def _end_with_supervisor() -> None:
    """The supervisor's pipe closes when it stops or is killed, on every operating system."""
    os.read(sys.stdin.fileno(), 1)
    signal.raise_signal(signal.SIGTERM)
