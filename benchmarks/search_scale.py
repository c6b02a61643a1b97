"""The search service at a million vectors, over HTTP, beside an exact NumPy scan.

python -m benchmarks.search_scale [--size 1000000] [--dimension 768]
"""

import argparse
import http.client
import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from statistics import median

import numpy as np
import psutil

from benchmarks.baselines import exact_scan
from benchmarks.gauge import PeakMemory
from benchmarks.made_up_flora import Flora, letters, names
from vasculum.filters import Filters
from vasculum.wire import PROTOBUF, Vectors
from vasculum.wire.index import Query

BATCH, QUERIES, SPACE = 2000, 100, "benchmark"


class Service:
    """The standard library's client, which adds the least time of its own."""

    def __init__(self, port: int) -> None:
        self._connection = http.client.HTTPConnection("127.0.0.1", port, timeout=120)

    def call(self, method: str, path: str, body: bytes | None = None) -> bytes:
        self._connection.request(method, path, body, {"X-API-Key": "benchmark", "Content-Type": PROTOBUF})
        reply = self._connection.getresponse()
        content = reply.read()
        if reply.status >= 300:
            raise RuntimeError(content)
        return content

    def timed(self, method: str, path: str, body: bytes | None = None) -> tuple[float, bytes]:
        started = time.perf_counter()
        content = self.call(method, path, body)
        return time.perf_counter() - started, content

    def search(self, vector: np.ndarray, **filters: str) -> tuple[float, set[int]]:
        context = Query(collections=["c"], filters=Filters(**filters)).model_dump_json(exclude_defaults=True)
        seconds, reply = self.timed("POST", "/v1/query", Vectors(SPACE, vector[None], context).encode())
        return seconds, {int(hit["id"]) for hit in json.loads(reply)["hits"]}


@contextmanager
def serving() -> Iterator[tuple[Service, psutil.Process]]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        env = os.environ | {"VASCULUM_DATA_DIR": folder, "VASCULUM_CLUSTER_TOKEN": "benchmark"}
        command = [sys.executable, "-m", "vasculum_cli", "serve", "search", "--port", str(port)]
        with Path(folder, "log").open("wb") as log:
            process = psutil.Popen(command, env=env, stderr=log, stdout=subprocess.DEVNULL)
        try:
            while process.poll() is None:
                with suppress(OSError):
                    Service(port).call("GET", "/readyz")
                    break
                time.sleep(0.2)
            yield Service(port), process
        finally:
            process.terminate()
            process.wait()


def record(row: int, species: int) -> dict[str, str]:
    return {**names(species), "countryCode": "NO" if row % 10 == 0 else "BR", "recordedBy": f"C{letters(row % 1000)}"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=1_000_000)
    parser.add_argument("--dimension", type=int, default=768)
    arguments = parser.parse_args()
    size = arguments.size
    flora = Flora(size // 50, arguments.dimension)
    species, rows = flora.sheets(size)
    queries = flora.sheets(QUERIES)[1]
    with serving() as (service, process), PeakMemory(process) as memory:
        started = time.perf_counter()
        for start in range(0, size, BATCH):
            part = range(start, min(start + BATCH, size))
            points = [{"collection": "c", "id": str(row), "record": record(row, int(species[row]))} for row in part]
            batch = Vectors(SPACE, rows[part.start : part.stop], json.dumps({"points": points}))
            service.call("PUT", "/v1/points", batch.encode())
        loaded, probes, searches = time.perf_counter(), [], []
        while json.loads(service.call("GET", f"/v1/index?space={SPACE}"))["unindexed"] >= min(size, 10_000):
            searches.append(service.search(queries[len(searches) % QUERIES])[0])
            for _ in range(20):
                probes.append(service.timed("GET", "/healthz")[0])
                time.sleep(0.1)
        print(f"{size:,} vectors of {arguments.dimension}: stored in {loaded - started:.0f} s, ", end="")
        print(f"graph built in {time.perf_counter() - loaded:.0f} s")
        print(
            f"meanwhile, slowest of {len(probes)} health checks {max(probes):.2f} s, of searches {max(searches):.2f} s"
        )
        time.sleep(3)  # the replaced shard is being deleted
        scores = queries @ rows.T
        scans = []
        for query in queries[:20]:
            started = time.perf_counter()
            exact_scan(rows, query)
            scans.append(time.perf_counter() - started)
        print(f"\n{'':24}{'recall@10':>10}{'median ms':>11}{'times NumPy':>13}")
        print(f"{'exact NumPy scan':24}{1:10.3f}{1000 * median(scans):11.2f}")
        everything = np.arange(size)
        for name, filters, passing in [
            ("no filter", {}, everything),
            ("10% filter", {"country": "NO"}, everything[::10]),
            ("0.1% filter", {"collector": f"C{letters(0)}"}, everything[::1000]),
            ("one family", {"family": names(0)["family"]}, everything[species < 100]),
        ]:
            truths = [set(passing[np.argpartition(row[passing], -10)[-10:]].tolist()) for row in scores]
            seconds, found = zip(*(service.search(query, **filters) for query in queries), strict=True)
            recall = np.mean([len(hits & truth) / 10 for hits, truth in zip(found, truths, strict=True)])
            print(f"{name:24}{recall:10.3f}{1000 * median(seconds):11.2f}{median(scans) / median(seconds):13.1f}")
        print(f"\nresident: {process.memory_info().rss / 1e9:.2f} GB serving, ", end="")
        print(f"{memory.gigabytes:.2f} GB at most with the process that builds the graph ", end="")
        print(f"({memory.without_files:.2f} GB without mapped files)")


if __name__ == "__main__":
    main()
