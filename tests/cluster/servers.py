"""Real PostgreSQL, MinIO and Vasculum replicas as processes on loopback."""

import os
import secrets
import shutil
import socket
import subprocess
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

import httpx
import psutil

from tests.stack import eventually

ROOT = Path(__file__).parents[2]
PACKAGES = "postgresql=17 minio-server kubernetes-server=1.34 kubernetes-client=1.34 etcd docker-compose"


@cache
def tool(name):
    home = ROOT / ".cluster" / "tools"
    if not (home / "bin" / name).exists():
        subprocess.run(["micromamba", "create", "-qy", "-p", home, "-c", "conda-forge", *PACKAGES.split()], check=True)
    return home / "bin" / name


def free_port():
    """Below the range of outgoing connections, which could take the port while its server restarts."""
    while True:
        with suppress(OSError), socket.create_server(("127.0.0.1", 20_000 + secrets.randbelow(12_000))) as probe:
            return probe.getsockname()[1]


def answers(url):
    with suppress(httpx.TransportError):
        return httpx.get(url, timeout=30).is_success


class Server:
    def __init__(self, command, log, is_up, **options):
        self._command, self.log, self._is_up, self._options = command, log, is_up, options
        self.process = None

    def launch(self):
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(self._command, stdout=log, stderr=log, **self._options)
        return self

    def wait(self):
        eventually(lambda: self.process.poll() is not None or self._is_up())
        assert self.process.poll() is None, self.log.read_text()[-3000:]
        return self

    def start(self):
        return self.launch().wait()

    def stop(self):
        """kill -9."""
        if self.process and self.process.poll() is None:
            children = psutil.Process(self.process.pid).children(recursive=True)
            for each in (self.process, *children):
                with suppress(psutil.NoSuchProcess):
                    each.kill()
            self.process.wait()
            psutil.wait_procs(children, timeout=10)

    __enter__ = start

    def __exit__(self, *_):
        self.stop()


def postgres(folder):
    port = free_port()
    # It refuses to run as root, so there it gets a user namespace in which it is somebody else.
    as_user = ["unshare", "--map-user=1000", "--map-group=1000"] if os.geteuid() == 0 else []
    create = [*as_user, tool("initdb"), "-D", folder / "pg", "-U", "vasculum", "-A", "trust", "-E", "UTF8", "--no-sync"]
    subprocess.run(create, check=True, capture_output=True)
    probe = [tool("pg_isready"), "-q", "-h", "127.0.0.1", "-p", str(port), "-U", "vasculum", "-d", "postgres"]
    command = [*as_user, tool("postgres"), "-D", folder / "pg", "-h", "127.0.0.1", "-p", str(port), "-k", ""]
    server = Server(command, folder / "postgres.log", lambda: subprocess.run(probe).returncode == 0)
    server.settings = {"VASCULUM_DATABASE_URL": f"postgresql://vasculum@127.0.0.1:{port}/postgres"}
    return server


def minio(folder):
    address, password = f"127.0.0.1:{free_port()}", secrets.token_hex(8)
    (folder / "s3" / "images").mkdir(parents=True)
    quiet = {"MINIO_UPDATE": "off", "MINIO_BROWSER": "off", "MINIO_CALLHOME_ENABLE": "off"}
    server = Server(
        [tool("minio"), "server", folder / "s3", "--address", address, "--certs-dir", folder / "certs", "--quiet"],
        folder / "minio.log",
        lambda: answers(f"http://{address}/minio/health/cluster"),
        env=os.environ | quiet | {"MINIO_ROOT_USER": "vasculum", "MINIO_ROOT_PASSWORD": password},
    )
    server.settings = {
        "VASCULUM_IMAGE_STORE_URL": "s3://images",
        "AWS_ENDPOINT": f"http://{address}",
        "AWS_ALLOW_HTTP": "true",
        "AWS_REGION": "us-east-1",
        "AWS_ACCESS_KEY_ID": "vasculum",
        "AWS_SECRET_ACCESS_KEY": password,
    }
    return server


def replica(service, folder, settings, program=(sys.executable, "-m", "vasculum_cli")):
    """One service with a data folder of its own, unless `settings` names one."""
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    server = Server(
        [*program, "serve", service, f"--port={port}"],
        folder / f"{service}-{port}.log",
        lambda: answers(f"{url}/healthz"),
        env=os.environ | {"VASCULUM_DATA_DIR": str(folder / f"{service}-{port}")} | settings,
        cwd=folder,
    )
    server.url = url
    return server


def promtool():
    """From Debian's package, unpacked so that no Prometheus gets started."""
    home = ROOT / ".cluster" / "prometheus"
    program = shutil.which("promtool") or home / "usr/bin/promtool"
    if not Path(program).exists():
        home.mkdir(parents=True, exist_ok=True)
        subprocess.run(["apt-get", "download", "-qq", "prometheus"], cwd=home, check=True)
        subprocess.run(["dpkg-deb", "-x", next(home.glob("*.deb")), home], check=True)
    return program
