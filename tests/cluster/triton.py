"""A real Triton server on loopback, from NVIDIA's pytriton wheel. It has the Python backend only."""

import platform
import shutil
import socket
import subprocess
import sys
import sysconfig
import time
from contextlib import ExitStack, suppress
from os import environ, pathsep
from pathlib import Path

import httpx
import psutil
import pytest
from filelock import FileLock

HOME = Path(__file__).parents[2] / ".cluster" / "triton"
_VERSION = f"{sys.version_info.major}.{sys.version_info.minor}"
_PACKAGES = HOME / "lib" / f"python{_VERSION}" / "site-packages"
_SERVER = _PACKAGES / "pytriton" / "tritonserver"


class Triton:
    """`with Triton(repository) as triton:` serves at `triton.url`. Its models can import what the tests can."""

    def __init__(self, repository):
        self.repository, self.log = repository, repository.parent / f"{repository.name}.log"
        with ExitStack() as stack:
            probes = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(2)]
            self._http_port, self._grpc_port = (probe.getsockname()[1] for probe in probes)
        self.url = f"127.0.0.1:{self._grpc_port}"

    def start(self):
        _install()
        command = [
            _SERVER / "bin" / "tritonserver",
            f"--model-repository={self.repository}",
            f"--backend-directory={_SERVER / 'backends'}",
            "--backend-config=python,stub-timeout-seconds=300",
            "--http-address=127.0.0.1",
            "--grpc-address=127.0.0.1",
            f"--http-port={self._http_port}",
            f"--grpc-port={self._grpc_port}",
            "--allow-metrics=false",
        ]
        variables = environ | {
            "PATH": f"{HOME / 'bin'}{pathsep}{environ['PATH']}",  # how the backend finds its environment
            "LD_LIBRARY_PATH": sysconfig.get_config_var("LIBDIR"),
            "OMP_NUM_THREADS": "1",
        }
        with self.log.open("ab") as log:
            self._process = subprocess.Popen(command, env=variables, stdout=log, stderr=log)
        while True:
            assert self._process.poll() is None, self.log.read_text(encoding="utf-8")
            with suppress(httpx.TransportError):
                if self._get("health/ready").is_success:
                    return self
            time.sleep(0.2)

    def stop(self):
        """kill -9, after which the backend's shared memory has to be cleared away."""
        if self._process.poll() is not None:
            return
        server = psutil.Process(self._process.pid)
        regions = {region.path for region in server.memory_maps() if "/shm/triton_python_backend" in region.path}
        for process in [server, *server.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self._process.wait()
        for region in regions:
            Path(region).unlink(missing_ok=True)

    def counts(self, model):
        """How many items the model has run, and in how many batches."""
        statistics = self._get(f"models/{model}/stats").json()["model_stats"][0]
        return statistics["inference_count"], statistics["execution_count"]

    def _get(self, path):
        return httpx.get(f"http://127.0.0.1:{self._http_port}/v2/{path}", timeout=60)

    __enter__ = start

    def __exit__(self, *_):
        self.stop()


def _install():
    if (sys.platform, platform.machine()) != ("linux", "x86_64"):
        pytest.skip("Triton's wheel is for Linux on x86")
    HOME.parent.mkdir(exist_ok=True)
    with FileLock(HOME.with_suffix(".lock")):
        stub = _SERVER / "backends" / "python" / "triton_python_backend_stub"
        if not (HOME / "installed").exists():
            subprocess.run([sys.executable, "-m", "venv", "--clear", HOME], check=True)
            # With NumPy 2 this Triton reports ready and returns empty tensors.
            packages = ["nvidia-pytriton==0.7.0", "numpy<2"]
            subprocess.run([HOME / "bin" / "python", "-m", "pip", "install", "-q", "--no-deps", *packages], check=True)
            shutil.copy(_SERVER / "python_backend_stubs" / _VERSION / stub.name, stub)
            (HOME / "installed").touch()
        line = f"import site; site.addsitedir({sysconfig.get_path('purelib')!r})\n"
        (_PACKAGES / "tests.pth").write_text(line, encoding="utf-8")
