import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from fastapi.testclient import TestClient
from PIL import Image

from tests.reader.sheets import COLLECTOR, encoded, label
from vasculum.settings import Settings
from vasculum_reader.app import create_app
from vasculum_reader.sheet.networks import network_files


@pytest.fixture(scope="module")
def client():
    app = create_app(Settings(cluster_token="secret", workers=2, max_pixels=1_000_000))
    with TestClient(app, headers={"Authorization": "Bearer secret"}) as client:
        yield client


def test_an_image_and_its_text_give_the_same_record(client):
    assert client.get("/readyz").status_code == 200
    seen = client.post("/v1/read", content=encoded(label(COLLECTOR))).json()
    typed = client.post("/v1/parse", json={"text": "\n".join(COLLECTOR)}).json()
    assert seen["record"] == typed["record"]
    assert (seen["record"]["genus"], seen["record"]["eventDate"]) == ("Salix", "1963-07-14")
    assert seen["evidence"]["eventDate"]["boxes"][0][1] > 0.7


def test_options_reach_the_reading(client):
    image = encoded(label([*COLLECTOR[:-1], "Date 3/4/1963"]))
    for order, date in [("day-first", "1963-04-03"), ("month-first", "1963-03-04")]:
        reply = client.post("/v1/read", content=image, params={"options": json.dumps({"date_order": order})})
        assert reply.json()["record"]["eventDate"] == date


@pytest.mark.parametrize(
    ("options", "cause"),
    [("{", "JSON"), ('{"date_order": "any"}', "date_order"), ('{"catalog_pattern": "("}', "catalog_pattern")],
)
def test_bad_options_are_named(client, options, cause):
    reply = client.post("/v1/read", content=encoded(label(COLLECTOR)), params={"options": options})
    assert reply.status_code == 422
    assert cause in reply.json()["detail"]


@pytest.mark.parametrize(
    ("content", "status", "cause"),
    [
        (b"", 422, "empty"),
        (b"a letter", 415, "not a JPEG"),
        (encoded(label(COLLECTOR))[:9000], 422, "truncated"),
        (encoded(Image.new("L", (1001, 1000))), 413, "megapixels"),
    ],
    ids=["empty", "text", "truncated", "large"],
)
def test_a_bad_image_is_named(client, content, status, cause):
    reply = client.post("/v1/read", content=content)
    assert reply.status_code == status
    assert cause in reply.json()["detail"]


def test_only_the_cluster_may_call(client):
    assert client.post("/v1/parse", json={"text": "x"}, headers={"Authorization": "Bearer other"}).status_code == 401


def test_concurrent_requests_keep_their_own_text(client):
    texts = [f"Specimen number {number} of the batch" for number in range(4100, 4112)]
    with ThreadPoolExecutor(6) as pool:
        replies = pool.map(lambda text: client.post("/v1/read", content=encoded(label([text]))), texts)
    assert [reply.json()["text"] for reply in replies] == texts


FIRST_CALLS = """
import faulthandler, sys, threading, numpy
from pathlib import Path
from concurrent.futures import ThreadPoolExecutor
from vasculum.runners.openvino import OpenVinoRunner
runner, together = OpenVinoRunner(Path(sys.argv[1]), 8), threading.Barrier(8)
def call(_):
    pixels = numpy.zeros((1, 1, 48, 64), numpy.uint8)
    together.wait()
    return runner.run(pixels)[0].shape[1]
faulthandler.dump_traceback_later(90, exit=True)
print(*ThreadPoolExecutor(8).map(call, range(8)))
"""


def test_the_first_calls_of_a_fresh_process_may_come_together():
    command = [sys.executable, "-c", FIRST_CALLS, network_files(Settings().model_dir).recogniser]
    assert subprocess.run(command, capture_output=True, text=True).stdout.split() == ["8"] * 8
