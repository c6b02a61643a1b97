"""Runs the four services as processes on one machine, and keeps them running."""

import os
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from typing import Self

import httpx

from vasculum.errors import Conflict, VasculumError, error_from

VASCULUM = (sys.executable, "-m", "vasculum_cli")
_URL_SETTINGS = {
    "label-reader": "VASCULUM_READER_URL",
    "embedder": "VASCULUM_EMBEDDER_URL",
    "search": "VASCULUM_SEARCH_URL",
}
_LOOPBACK = "127.0.0.1"
_STOP_SECONDS = 20
_PATIENCE_SECONDS = 30


class Supervisor:
    def __init__(self, host: str, port: int) -> None:
        self._addresses = _free_addresses(host, port)
        self._processes: dict[str, subprocess.Popen[bytes]] = {}
        reachable = _LOOPBACK if host == "0.0.0.0" else host
        self.url = f"http://{reachable}:{self._addresses['gateway'][1]}"

    def __enter__(self) -> Self:
        for name in self._addresses:
            self._start(name)
        return self

    def __exit__(self, *_: object) -> None:
        try:
            # The gateway goes first, to finish its requests while the others still answer.
            for names in (["gateway"], list(_URL_SETTINGS)):
                for name in names:
                    if pipe := self._processes[name].stdin:
                        pipe.close()
                for name in names:
                    with suppress(subprocess.TimeoutExpired):
                        self._processes[name].wait(_STOP_SECONDS)
        finally:
            for process in self._processes.values():
                process.kill()

    def wait_until_ready(self) -> None:
        explain_at = time.monotonic() + _PATIENCE_SECONDS
        with httpx.Client(trust_env=False) as http:
            while not (ended := self._ended()):
                with suppress(httpx.TransportError):
                    if (reply := http.get(f"{self.url}/readyz")).is_success:
                        return
                    if time.monotonic() > explain_at:
                        print(f"Still waiting: {error_from(reply)}", file=sys.stderr)
                        explain_at += _PATIENCE_SECONDS
                time.sleep(0.2)
        raise VasculumError(f"The {ended[0]} service could not start. The cause is above.")

    def keep_running(self) -> None:
        while True:
            time.sleep(1)
            for name in self._ended():
                print(
                    f"The {name} service ended ({self._processes[name].returncode}); starting it again.",
                    file=sys.stderr,
                )
                self._start(name)

    def _ended(self) -> list[str]:
        return [name for name, process in self._processes.items() if process.poll() is not None]

    def _start(self, name: str) -> None:
        host, port = self._addresses[name]
        urls = {setting: f"http://{_LOOPBACK}:{self._addresses[each][1]}" for each, setting in _URL_SETTINGS.items()}
        command = [*VASCULUM, "serve", name, f"--host={host}", f"--port={port}", "--supervised"]
        settings = {"VASCULUM_SHARED_DISK": "true", **os.environ, **urls}
        self._processes[name] = subprocess.Popen(command, stdin=subprocess.PIPE, env=settings)


def _free_addresses(host: str, port: int) -> dict[str, tuple[str, int]]:
    wanted = {"gateway": (host, port)} | dict.fromkeys(_URL_SETTINGS, (_LOOPBACK, 0))
    try:
        with ExitStack() as held:
            return {
                name: (at[0], held.enter_context(socket.create_server(at)).getsockname()[1])
                for name, at in wanted.items()
            }
    except OSError as error:
        cause = (error.strerror or str(error)).partition(" (while")[0]
        raise Conflict(f"Cannot listen on {host}:{port} ({cause}). Choose another --port or --host.") from error
