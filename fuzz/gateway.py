"""Starts a gateway with some specimens, and sends bad requests to each of its operations under a memory cap."""

import json
import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil

from fuzz import awkward, seeds
from fuzz.confinement import Scene
from tests.cluster.servers import postgres
from tests.exchange.support import Web, card
from tests.stack import Stack, sheet

MOST_BYTES = 4 * 2**30
_CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
_CONFIGURATION = 'checks.not_a_server_error.expected-statuses = ["2xx", "3xx", "4xx", "503"]'  # 503 sheds load


def run(folder: Path, examples: int, on_postgres: bool) -> bool:
    """Says whether all went well."""
    with seeded(folder, on_postgres) as (stack, scene), _capped(stack):
        faults = list(awkward.faults(stack.http, scene))
        print(*faults, sep="\n")
        return schemathesis(stack.url, stack.key, scene, folder, f"--max-examples={examples}") and not faults


@contextmanager
def seeded(folder: Path, on_postgres: bool) -> Iterator[tuple[Stack, Scene]]:
    (scans := folder / "scans").mkdir(parents=True)
    (scans / "a.png").write_bytes(card(1))
    with ExitStack() as running:
        web = running.enter_context(Web())
        web.pages |= {"/a.png": card(1), "/hook": b""}
        own = {"fetch_allowed_hosts": f"127.0.0.1:{web.port}", "jacq_url": web.url, "symbiota_url": web.url}
        stack = Stack(folder / "data", folder / "log", import_roots=scans, log_level="debug", **own)
        stack.env |= running.enter_context(postgres(folder)).settings if on_postgres else {}
        client = running.enter_context(stack).client
        client.put_collection("main")
        client.put_collection("spare")
        for number, name in enumerate(("0", "1", "2", "3", "spare")):
            client.put_specimen("main", name, sheet(number, 600), {"scientificName": f"Poa {'ab'[number % 2] * 4}"})
        for name in ("0", "1"):
            client.request("POST", "/v1/collections/main/batches", json={"name": name, "size": 2})
        client.correct("main", "1", {"locality": "Fen"})
        ended = client.wait(client.start_import("main", seeds.TABLE.encode()))
        waiting = stack.http.post("/v1/collections/main/imports/uploads", files={"file": b"a.png\nb.png"})
        yield stack, Scene(web.url, str(scans), [ended.id, waiting.json()["id"]])


def schemathesis(url: str, key: str, scene: Scene, folder: Path, *options: str) -> bool:
    (folder / "schemathesis.toml").write_text(_CONFIGURATION, "utf-8")
    hooks = {"SCHEMATHESIS_HOOKS": "fuzz.hooks", "FUZZ_SCENE": json.dumps(scene), "PYTHONPATH": str(Path.cwd())}
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{url}/openapi.json", f"--checks={_CHECKS}"]
    command += [f"--header=X-API-Key: {key}", "--phases=coverage,fuzzing", "--continue-on-failure", "--no-shrink"]
    command += ["--request-timeout=60", "--suppress-health-check=all", "--generation-with-security-parameters=false"]
    return not subprocess.run([*command, *options], env=os.environ | hooks, cwd=folder).returncode


@contextmanager
def _capped(stack: Stack) -> Iterator[None]:
    """By resident memory, since the model runtimes reserve far more address space than they use."""
    done, sizes = threading.Event(), [0]

    def watch() -> None:
        while sizes[-1] < MOST_BYTES and not done.wait(0.5):
            with suppress(psutil.NoSuchProcess):
                sizes.append(sum(process.memory_info().rss for process in stack.processes()))
        if not done.is_set():
            stack.kill()

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        done.set()
        print(f"The four services held at most {max(sizes) / 2**30:.2f} GiB; the cap is {MOST_BYTES / 2**30:g}.")
