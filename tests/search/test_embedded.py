"""What only the embedded store has to do: build its graph aside, own its folder, and survive kill -9."""

import socket
import subprocess
import sys
import time

import numpy as np
import pytest

from tests.search.service import running
from vasculum.errors import Conflict
from vasculum.filters import Filters
from vasculum.wire.index import Query
from vasculum_search.index.embedded import EmbeddedStore

ROWS = np.random.default_rng(0).normal(size=(700, 16))


def _unindexed(search):
    return search.http.get("/v1/index", params={"space": "s"}).json()["unindexed"]


def _until(condition):
    while not condition():
        time.sleep(0.02)


def test_writes_during_a_build_reach_the_new_graph(tmp_path):
    def shards():
        return [each for each in tmp_path.glob("index/*/*") if each.is_dir()]

    with running(tmp_path, index_build_threshold=500) as search:
        search.put(ROWS[:600], {str(row): {} for row in range(600)})
        _until(lambda: len(shards()) == 2 or _unindexed(search) < 500)
        search.put(ROWS[[600, 1]], {"new": {}, "1": {"genus": "Carex"}})
        search.delete("2")
        _until(lambda: len(shards()) == 1 and _unindexed(search) < 500)
        assert search.ids(ROWS[600], limit=1) == ["new"]
    with running(tmp_path) as search:
        assert search.count() == 600
        assert search.ids(ROWS[2], filters=Filters(genus="Carex")) == ["1"]
        assert "2" not in search.ids(ROWS[2])
        search.put(ROWS[3:103], {str(row): {"genus": "Poa"} for row in range(3, 103)})
        assert _unindexed(search) >= 100, "corrected points have left the graph"
        search.put(ROWS[5], {"stranger": {}}, collection="small")
        assert "stranger" not in search.ids(ROWS[5])


def test_acknowledged_writes_survive_one_kill_after_another(tmp_path):
    script = f"""
import numpy, pathlib, psutil, sys, uuid
from vasculum_search.index.embedded import EmbeddedStore
index = EmbeddedStore(pathlib.Path({str(tmp_path)!r}), 1000).find_or_create("s", 2)
ids = [str(uuid.UUID(int=ord(id))) for id in sys.argv[1]]
index.upsert(ids, numpy.ones((len(ids), 2), "f4"), [{{"collection": "c", "id": id, "tags": []}} for id in sys.argv[1]])
index.delete(ids[:1])
psutil.Process().kill()
"""
    for written in ("abc", "bcd"):
        assert subprocess.run([sys.executable, "-c", script, written]).returncode != 0
    with running(tmp_path) as search:
        assert sorted(search.ids([1, 1])) == ["c", "d"]
        with pytest.raises(Conflict, match="already running"):
            EmbeddedStore(tmp_path, 1000)


def test_a_qdrant_server_that_does_not_answer_is_a_passing_fault(tmp_path):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        with running(tmp_path, qdrant_url=f"http://127.0.0.1:{silent.getsockname()[1]}") as search:
            assert search.http.get("/healthz").status_code == 200
            assert search.http.get("/readyz").status_code == 503
            assert search.send("POST", "/v1/query", [1, 0], Query(collections=["c"])).status_code == 503
