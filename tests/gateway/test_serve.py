"""One installation's life, from its first start through crashes to Ctrl-C."""

import json
import shlex
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack

import psutil
import pytest

from tests.stack import Stack, eventually, sheet
from vasculum import Client


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    log = tmp_path_factory.mktemp("log") / "serve.log"
    settings = {"max_requests": 3, "max_upload_bytes": 2**20, "log_level": "info"}
    with Stack(tmp_path_factory.mktemp("own data"), log=log, **settings) as running:
        running.client.put_collection("main")
        yield running


@pytest.fixture
def dead_url():
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{unheard.getsockname()[1]}"


def run_printed_curl(own):
    command = shlex.split(own.welcome.splitlines()[-1])
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


def begin_upload(own, length):
    connection = socket.create_connection(("127.0.0.1", own.port), timeout=60)
    head = f"POST /v1/labels/read HTTP/1.1\r\nHost: x\r\nX-API-Key: {own.key}\r\nContent-Length: {length}\r\n"
    connection.sendall(f"{head}Content-Type: multipart/form-data; boundary=b\r\n\r\n".encode())
    return connection


def test_the_printed_curl_line_works(own):
    assert run_printed_curl(own)["record"]["genus"] == "Salix"


def test_the_printed_command_needs_no_key_and_only_the_owner_can_read_the_one_it_uses(own, tmp_path):
    (tmp_path / "YOUR-FOLDER").mkdir()
    (tmp_path / "YOUR-FOLDER/first.jpg").write_bytes(sheet(3))
    command = shlex.split(next(line for line in own.welcome.splitlines() if " ingest " in line))
    subprocess.run(command, cwd=tmp_path, env=own.env, check=True)
    assert own.client.specimen("main", "first").record["genus"] == "Epilobium"
    own.client.delete_specimen("main", "first")
    assert (own.data_dir / "gateway.json").stat().st_mode & 0o077 == 0


def test_one_request_id_runs_through_the_logs_without_key_or_label_text(own):
    own.http.put("/v1/collections/main/specimens/0", files={"file": sheet(0)}, headers={"X-Request-Id": "abc"})
    own.http.get("/v1/collections/main/specimens", params={"q": "lanata"})

    def services():
        lines = map(json.loads, (line for line in own.log.read_text().splitlines() if line.startswith("{")))
        return {line["service"] for line in lines if line.get("request_id") == "abc"}

    eventually(lambda: services() == {"gateway", "label-reader", "embedder", "search"})
    assert own.key not in own.log.read_text()
    assert "lanata" not in own.log.read_text()


def test_too_many_bytes_are_refused_before_they_are_sent(own):
    with begin_upload(own, 2**20 + 1) as connection:
        assert connection.recv(12) == b"HTTP/1.1 413"


def test_overload_gets_503_and_passes(own):
    with ExitStack() as held:
        for _ in range(20):
            held.enter_context(begin_upload(own, 1000))
            if (refusal := own.http.get("/v1/collections")).status_code == 503:
                break
        assert refusal.headers["Retry-After"] == "1"
        assert own.http.get("/healthz").status_code == 200
    assert own.client.collections()[0].name == "main"


def test_a_second_start_on_the_same_data_is_refused(own):
    assert "already running" in own.command("serve", "--port=0", check=False).stderr


def test_replicas_need_shared_stores(own):
    command = [sys.executable, "-m", "vasculum_cli", "serve", "gateway"]
    refusal = subprocess.run(command, env=own.env | {"VASCULUM_REPLICAS": "2"}, capture_output=True, text=True)
    assert "Set VASCULUM_DATABASE_URL and VASCULUM_IMAGE_STORE_URL" in refusal.stderr


def test_a_job_can_be_cancelled_and_a_killed_service_comes_back(own):
    search = own.service("search")
    search.suspend()
    job = own.client.reindex("main")
    assert own.client.cancel(job.id).status == "cancelled"
    search.kill()
    eventually(lambda: own.http.get("/readyz").status_code == 200)
    assert own.client.job(job.id).status == "cancelled"
    finished = own.client.wait(own.client.reindex("main"))
    assert (finished.status, finished.done) == ("succeeded", own.client.collection("main").specimens)


def test_specimens_and_jobs_survive_kill_9_and_a_restart_needs_no_network(own, dead_url, monkeypatch):
    monkeypatch.setenv("VASCULUM_DATA_DIR", str(own.data_dir))
    keyless, left_behind = Client(), json.loads((own.data_dir / "gateway.json").read_text())["key"]
    for seed in (0, 1, 4):
        own.client.put_specimen("main", str(seed), sheet(seed))
    own.service("search").suspend()
    job = own.client.reindex("main")
    own.kill()
    own.env["HF_ENDPOINT"] = dead_url
    own.start()
    assert [hit.id for hit in keyless.similar("main", "0")] == ["4", "1"]
    assert own.http.get("/v1/key", headers={"X-API-Key": left_behind}).status_code == 401
    assert own.client.wait(job).status == "succeeded"
    assert run_printed_curl(own)["record"]["genus"] == "Salix"


def test_ctrl_c_stops_all_four_and_a_lost_index_fills_again(own):
    own.client.put_specimen("main", "2", sheet(2))
    processes = own.processes()
    own.process.send_signal(signal.SIGINT)
    assert own.process.wait(60) == 0
    assert not (own.data_dir / "gateway.json").exists()
    eventually(lambda: not any(each.is_running() and each.status() != psutil.STATUS_ZOMBIE for each in processes))
    shutil.rmtree(own.data_dir / "index")
    own.start()
    eventually(lambda: [hit.id for hit in own.client.search(sheet(2), limit=1)] == ["2"])


@pytest.mark.skipif(sys.platform == "win32", reason="file modes")
@pytest.mark.parametrize("store", ["catalogue.sqlite", "catalogue.sqlite-wal", "jobs.sqlite", "images", "index"])
def test_the_stores_are_their_owners_alone_in_any_data_folder(stack, store):
    assert (stack.data_dir / store).stat().st_mode & 0o077 == 0
