import io
import re
import struct
import zlib

import httpx
import pytest
from fastapi.testclient import TestClient
from PIL import Image

from tests.stack import sheet
from vasculum import Client
from vasculum.errors import Forbidden, Unauthorized
from vasculum.service.shell import create_service
from vasculum.service.work import FILE_HEADER, BodyFile
from vasculum.settings import Settings


def operations(stack):
    paths = stack.http.get("/openapi.json").json()["paths"]
    return [(method, path) for path, methods in paths.items() for method in methods]


def test_every_route_but_health_and_docs_needs_a_key(stack):
    with httpx.Client(base_url=stack.url) as anonymous:
        for method, path in operations(stack):
            reply = anonymous.request(method, re.sub(r"{\w+}", "1", path))
            assert reply.status_code == (200 if path in ("/healthz", "/readyz") else 401), path
        assert anonymous.get("/openapi.json").status_code == 200
        assert anonymous.get("/v1/key").headers["content-type"] == "application/problem+json"


def test_a_limited_key_reaches_no_route_of_another_collection(stack, collection):
    stack.client.put_specimen(collection, "1", sheet(0, 400))
    stack.client.put_collection("elsewhere")
    with Client(stack.url, stack.new_key("Visitor", "admin", "elsewhere")) as visitor:
        for method, path in operations(stack):
            if "{collection}" in path:
                address = re.sub(r"{\w+}", "1", path.replace("{collection}", collection))
                assert visitor.http.request(method, address).status_code == 403, path
        assert [each.name for each in visitor.collections()] == ["elsewhere"]
        assert visitor.search(sheet(0, 400)) == []
        with pytest.raises(Forbidden):
            visitor.search(sheet(0, 400), collections=[collection])
        with pytest.raises(Forbidden):
            visitor.job(stack.client.reindex(collection).id)


def test_roles_and_revocation(stack, collection):
    secret = stack.new_key("Ingrid", "write")
    writer, reader = Client(stack.url, secret), Client(stack.url, stack.new_key("Portal", "read"))
    writer.put_specimen(collection, "a", record={"locality": "Fen"})
    assert reader.specimen(collection, "a").record["locality"] == "Fen"
    with pytest.raises(Forbidden, match="write"):
        reader.correct(collection, "a", {"locality": "Moor"})
    with pytest.raises(Forbidden, match="admin"):
        writer.delete_specimen(collection, "a")
    stack.command("keys", "revoke", writer.http.get("/v1/key").json()["id"])
    with pytest.raises(Unauthorized):
        writer.specimen(collection, "a")
    assert not any(secret.encode() in file.read_bytes() for file in stack.data_dir.glob("*.sqlite*"))


@pytest.mark.parametrize("name", ["label-reader", "embedder", "search"])
def test_inner_services_take_only_the_cluster_token(stack, name):
    url = f"{stack.service_url(name)}/metrics"
    token = (stack.data_dir / "cluster-token").read_text()
    statuses = [httpx.get(url, headers={"X-API-Key": key}).status_code for key in ("", stack.key, token)]
    assert statuses == [401, 401, 200]


def png_claiming(width, height):
    file = io.BytesIO()
    Image.new("L", (8, 8)).save(file, "PNG")
    header = b"IHDR" + struct.pack(">II", width, height) + file.getvalue()[24:29]
    return file.getvalue()[:12] + header + struct.pack(">I", zlib.crc32(header)) + file.getvalue()[33:]


@pytest.mark.parametrize(
    ("content", "status", "cause"),
    [
        (lambda: b"", 422, "empty"),
        (lambda: b"catalogNumber,locality\n", 415, "not a JPEG"),
        (lambda: sheet()[:20_000], 422, "truncated"),
        (lambda: png_claiming(30_000, 30_000), 413, "megapixels"),
    ],
)
def test_a_bad_upload_gets_its_cause_and_stores_nothing(stack, collection, content, status, cause):
    routes = ["POST /v1/labels/read", "POST /v1/embeddings", "POST /v1/search"]
    for route in (*routes, f"PUT /v1/collections/{collection}/specimens/a"):
        reply = stack.http.request(*route.split(), files={"file": ("sheet.jpg", content())})
        assert (reply.status_code, cause in reply.json()["detail"]) == (status, True), route
    assert stack.client.collection(collection).specimens == 0


@pytest.mark.parametrize("media_type", ["application/json", "application/octet-stream"])
def test_a_huge_text_body_is_refused(stack, media_type):
    chunks = (b" " * 2**20 for _ in range(17))
    assert stack.http.post("/v1/labels/parse", content=chunks, headers={"Content-Type": media_type}).status_code == 413


def test_symbiotas_route_refuses_a_huge_body_too(stack):
    reply = stack.http.post("/compat/vouchervision/process-url", content=b" " * 17 * 2**20)
    assert "larger than the limit" in reply.json()["error"]


def test_metrics_name_routes_by_their_pattern(stack, collection):
    stack.client.put_specimen(collection, "my-id", sheet(0, 800))
    metrics = stack.http.get("/metrics").text
    assert 'route="/v1/collections/{collection}/specimens/{id}",status="200"' in metrics
    assert collection not in metrics
    assert 'vasculum_queue_depth{queue="index"}' in metrics


@pytest.mark.parametrize("value", [r'"a\u0000"', r'"\ud800"', "NaN", "1e999", "[" * 5000 + "]" * 5000], ids=range(5))
def test_json_that_cannot_be_stored_is_refused(stack, collection, value):
    stack.client.put_specimen(collection, "a", record={"locality": "Fen"})

    def correct(text):
        body, headers = f'{{"record": {{"locality": {text}}}}}', {"Content-Type": "application/json"}
        return stack.http.patch(f"/v1/collections/{collection}/specimens/a", content=body, headers=headers)

    assert correct(value).status_code in (400, 422)
    assert correct(r'"C:\\u0000"').json()["record"]["locality"] == r"C:\u0000"


@pytest.mark.parametrize(("since", "rows"), [("0001-01-01T00:00:00+23:00", 1), ("9999-12-31T23:59:59-23:00", 0)])
def test_a_time_at_the_end_of_the_calendar(stack, collection, since, rows):
    stack.client.put_specimen(collection, "a", record={"locality": "Fen"})
    reply = stack.http.get(f"/v1/collections/{collection}/export", params={"format": "jsonl", "since": since})
    assert reply.text.count("Fen") == rows


def test_a_job_that_fails_for_want_of_data_is_no_fault_of_the_service(stack, collection):
    for number, name in enumerate(("Poa alpina", "Poa cf. annua")):
        stack.client.put_specimen(collection, str(number), sheet(number, 400), {"scientificName": name})
    reply = stack.http.post("/v1/quadrats", params={"collection": collection}, files={"file": sheet(0, 400)})
    assert (reply.is_client_error, "two species" in reply.json()["detail"]) == (True, True)


def test_a_rollback_since_the_start_of_the_calendar(stack, collection):
    asked = {"holder": "nobody", "since": "0001-01-01T00:00:00+23:00"}
    job = stack.http.post(f"/v1/collections/{collection}/rollbacks", json=asked).json()
    assert stack.client.wait(stack.client.job(job["id"])).status == "succeeded"


def test_a_file_is_taken_by_name_only_on_a_shared_disk(tmp_path):
    (file := tmp_path / "named").write_bytes(b"on disk")
    for shared_disk, expected in ((False, "sent"), (True, "on disk")):
        app = create_service("any", Settings(cluster_token="t", shared_disk=shared_disk), None)

        @app.post("/echo")
        def echo(body: BodyFile):
            return body.read_text(encoding="utf-8")

        reply = TestClient(app).post("/echo", content="sent", headers={"X-API-Key": "t", FILE_HEADER: str(file)})
        assert reply.json() == expected
