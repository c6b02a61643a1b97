"""Starts `vasculum serve` as a user would, for tests and benchmarks."""

import io
import os
import re
import subprocess
import sys
import time
from contextlib import nullcontext, suppress
from functools import cache

import httpx
import psutil

from vasculum import Client
from vasculum.sample import draw_sheet


@cache
def sheet(seed=0, longest=1500):
    """A drawn sheet as JPEG bytes."""
    image, file = draw_sheet(seed), io.BytesIO()
    image.thumbnail((longest, longest))
    image.save(file, "JPEG", quality=88)
    return file.getvalue()


def eventually(check, seconds=120):
    """Waits until `check()` returns something true, and returns it."""
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.1)
    return result


class Stack:
    """Keyword arguments are settings: `max_requests=4` sets VASCULUM_MAX_REQUESTS. "" is the product's default."""

    def __init__(self, data_dir, log=None, **settings):
        self.data_dir, self.log = data_dir, log
        settings = {"data_dir": data_dir, "encoder": "plant-fast"} | settings
        self.env = os.environ | {f"VASCULUM_{name.upper()}": str(value) for name, value in settings.items()}
        self.key = settings.get("admin_key")
        self.port = 0

    def start(self):
        command = [sys.executable, "-m", "vasculum_cli", "serve", "--port", str(self.port)]
        with self.log.open("a") if self.log else nullcontext() as log:
            self.process = subprocess.Popen(command, env=self.env, stdout=subprocess.PIPE, stderr=log, encoding="utf-8")
        self.welcome = ""
        for line in self.process.stdout:
            self.welcome += line
            if "curl" in line:
                break
        else:
            raise RuntimeError(f"vasculum serve ended with {self.process.wait()}")
        self.url, port = re.search(r"(http://127\.0\.0\.1:(\d+))", self.welcome).groups()
        self.port = int(port)
        self.key = self.key or re.search(r"vsc_\w+", self.welcome)[0]
        self.client = Client(self.url, self.key)
        self.http = httpx.Client(base_url=self.url, headers={"X-API-Key": self.key}, timeout=300)
        return self

    def processes(self):
        supervisor = psutil.Process(self.process.pid)
        return [supervisor, *supervisor.children(recursive=True)]

    def service(self, name):
        return next(process for process in self.processes() if name in process.cmdline())

    def service_url(self, name):
        return "http://127.0.0.1:" + re.search(r"--port=(\d+)", " ".join(self.service(name).cmdline()))[1]

    def kill(self):
        """kill -9 of every process."""
        processes = self.processes()
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self.process.communicate()

    def stop(self):
        self.process.terminate()
        self.process.communicate(timeout=90)

    def command(self, *arguments, check=True):
        """Runs `vasculum ...` against this installation."""
        env = self.env | {"VASCULUM_URL": self.url, "VASCULUM_KEY": self.key}
        command = [sys.executable, "-m", "vasculum_cli", *map(str, arguments)]
        result = subprocess.run(command, env=env, capture_output=True, encoding="utf-8")
        assert result.returncode == 0 or not check, result.stderr
        return result

    def new_key(self, holder, role, *collections):
        limits = [f"--collection={name}" for name in collections]
        return self.command("keys", "create", holder, f"--role={role}", *limits).stdout.strip()

    __enter__ = start

    def __exit__(self, *_):
        self.stop()
