"""Two replicas each of gateway, reader and embedder, on real PostgreSQL, MinIO and Triton, while things break."""

import io
import itertools
import os
import subprocess
import sys
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from types import SimpleNamespace

import httpx
import psutil
import pytest

from tests.cluster.servers import answers, minio, postgres, replica
from tests.cluster.triton import Triton
from tests.stack import Stack, eventually, sheet
from vasculum import Client

pytestmark = pytest.mark.cluster
SIDE = 700
seeds = itertools.count(100)


def vasculum(*arguments, **variables):
    subprocess.run([sys.executable, "-m", "vasculum_cli", *map(str, arguments)], env=os.environ | variables, check=True)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """Begins as a laptop installation, which trains a small SimCLR encoder and is then moved."""
    folder = tmp_path_factory.mktemp("cluster")
    laptop, models = folder / "laptop", folder / "models"
    (folder / "sheets").mkdir()
    for seed in range(8):
        (folder / "sheets" / f"{seed}.jpg").write_bytes(sheet(seed, SIDE))
    small = "--from=resnet-18 --epochs=1 --batch-size=8 --crop-size=64 --width=96 --height=144"
    vasculum("train", "simclr", folder / "sheets", "--out", laptop / "encoders/simclr", *small.split())
    with Stack(laptop, encoder="simclr") as before:
        before.client.put_collection("main")
        moved = [before.client.put_specimen("main", str(seed), sheet(seed, SIDE)) for seed in range(3)]

    with ExitStack() as running:
        stores = {"postgres": running.enter_context(postgres(folder)), "minio": running.enter_context(minio(folder))}
        shared = stores["postgres"].settings | stores["minio"].settings
        settings = {"VASCULUM_CLUSTER_TOKEN": "token", "VASCULUM_ENCODER": "simclr"}
        on_models = settings | {"VASCULUM_DATA_DIR": str(models)}
        vasculum("move", laptop, **shared, **on_models)
        vasculum("models", "export", models / "triton", **on_models)
        servers = {
            "triton": running.enter_context(Triton(models / "triton")),
            "search": replica("search", folder, settings),
        }
        for side in "ab":
            for service in ("label-reader", "embedder"):
                servers[f"{service}-{side}"] = replica(
                    service, folder, on_models | {"VASCULUM_TRITON_URL": servers["triton"].url}
                )
            peers = {
                "VASCULUM_READER_URL": servers[f"label-reader-{side}"].url,
                "VASCULUM_EMBEDDER_URL": servers[f"embedder-{side}"].url,
                "VASCULUM_SEARCH_URL": servers["search"].url,
            }
            servers[f"gateway-{side}"] = replica(
                "gateway", folder, settings | shared | peers | {"VASCULUM_REPLICAS": "2"}
            )
        for name, server in servers.items():
            if name != "triton":
                running.callback(server.launch().stop)
        urls = [servers[f"gateway-{side}"].wait().url for side in "ab"]
        eventually(lambda: all(answers(f"{url}/readyz") for url in urls))
        a, b = (Client(url, before.key, retries=8) for url in urls)
        eventually(lambda: len(a.similar("main", "0")) == 2)
        yield SimpleNamespace(servers=servers | stores, urls=urls, a=a, b=b, moved=moved)


def start_import(client, count=2):
    ids, packed = [str(next(seeds)) for _ in range(count)], io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for each in ids:
            archive.writestr(f"{each}.jpg", sheet(int(each), SIDE))
    return client.start_import("main", packed.getvalue(), match="name"), ids


def assert_whole_and_searchable(client, ids):
    for each in ids:
        assert client.specimen("main", each).record["recordNumber"] == str(1000 + int(each))
        assert client.image("main", each) == sheet(int(each), SIDE)
        hits = [hit.id for hit in client.similar("main", "0", limit=1000)]
        assert hits.count(each) == 1


@contextmanager
def steady_use(cluster):
    """Searches and uploads through both gateways. Yields the ids of the uploads that were acknowledged."""
    stop, acknowledged = threading.Event(), []

    def use(client):
        while not stop.wait(0.3):
            with suppress(httpx.TransportError):  # this gateway itself is down
                found = client.http.post("/v1/search?limit=1", files={"file": sheet(1, SIDE)})
                check(found, lambda reply: reply["hits"][0]["id"] == "1")
                if len(acknowledged) < 3:
                    seed = next(seeds)
                    stored = client.http.put(
                        f"/v1/collections/main/specimens/{seed}", files={"file": sheet(seed, SIDE)}
                    )
                    if check(stored, lambda reply, seed=seed: reply["record"]["recordNumber"] == str(1000 + seed)):
                        acknowledged.append(str(seed))

    def check(response, is_right):
        if response.status_code == 503:
            assert response.headers["Retry-After"] and response.json()["detail"]
        else:
            assert response.status_code == 200 and is_right(response.json()), response.text
        return response.is_success

    with ThreadPoolExecutor() as pool:
        users = [pool.submit(use, client) for client in (cluster.a, cluster.b)]
        try:
            yield acknowledged
        finally:
            stop.set()
    for user in users:
        user.result()


def test_the_moved_installation_is_whole_and_searched_through_triton(cluster):
    assert [cluster.b.specimen("main", each.id) for each in cluster.moved] == cluster.moved
    assert cluster.b.search(sheet(2, SIDE))[0].id == "2"
    assert cluster.b.search(sheet(2, SIDE))[0].score > 0.99


@pytest.mark.parametrize(
    "victim", ["gateway-a", "label-reader-a", "embedder-b", "search", "triton", "postgres", "minio"]
)
def test_kill_9_during_an_import_and_searches(cluster, victim):
    with steady_use(cluster) as acknowledged:
        job, ids = start_import(cluster.a)
        eventually(lambda: cluster.a.job(job.id).status != "queued")
        cluster.servers[victim].stop()
        cluster.servers[victim].start()
        eventually(lambda: all(answers(f"{url}/readyz") for url in cluster.urls))
        finished = cluster.b.wait(job)
        eventually(lambda: acknowledged)
    assert (finished.status, finished.done, finished.result["failed"]) == ("succeeded", len(ids), 0)
    assert_whole_and_searchable(cluster.b, ids + acknowledged)


def test_sigterm_finishes_requests_and_a_later_replica_resumes_a_vanished_ones_job(cluster):
    servers = cluster.servers
    readers = [psutil.Process(servers[f"label-reader-{side}"].process.pid) for side in "ab"]
    for reader in readers:
        reader.suspend()
    with ThreadPoolExecutor() as pool:
        reply = pool.submit(cluster.b.http.post, "/v1/labels/read", files={"file": sheet(5, SIDE)})
        eventually(lambda: 'vasculum_queue_depth{queue="requests"} 2' in cluster.b.http.get("/metrics").text)
        servers["gateway-b"].process.terminate()
        eventually(lambda: not answers(f"{cluster.urls[1]}/healthz"))
        readers[1].resume()
        assert reply.result().json()["record"]["recordNumber"] == "1005"
    assert servers["gateway-b"].process.wait(60) == 0

    job, ids = start_import(cluster.a)
    eventually(lambda: cluster.a.job(job.id).status == "running")
    servers["gateway-a"].stop()
    servers["gateway-b"].start()
    assert cluster.b.wait(job).status == "succeeded"
    assert_whole_and_searchable(cluster.b, ids)
