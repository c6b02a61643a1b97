import base64
import hmac
import json
import threading

import pytest

from tests.exchange.support import card, records, rows_of, run, statuses, table, zipped
from tests.stack import eventually, sheet


def images(client, collection):
    return {each.id: [image.filename for image in each.images] for each in client.specimens(collection)}


def test_a_folder_on_this_machine_goes_in_with_its_table(stack, client, tmp_path):
    (folder := tmp_path / "scans" / "box 1").mkdir(parents=True)
    files = {"a.jpg": sheet(0), "Ø 2.png": card(1), "cut.jpg": sheet(0)[:3000], "._a.jpg": b"junk"}
    for name, content in files.items():
        (folder / name).write_bytes(content)
    row = {"file": "a.jpg", "barcode": "000435", "collector": "A. Berg", "taxon": "Salix", "country": "unknown"}
    (tmp_path / "scans" / "list.csv").write_bytes(table(row))
    arguments = ("ingest", tmp_path / "scans", "--collection", "ingested")
    first = stack.command(*arguments, "--report", tmp_path / "report.csv", check=False)
    assert (first.returncode, "box 1/cut.jpg: The image is truncated" in first.stdout) == (1, True)
    assert images(client, "ingested") == {"000435": ["a.jpg"], "Ø 2": ["Ø 2.png"]}
    stored = client.specimen("ingested", "000435")
    assert [stored.record[term] for term in ("specificEpithet", "country", "recordedBy")] == [
        "lanata",
        "Norway",
        "A. Berg",
    ]
    assert "differs from the supplied recordedBy" in rows_of((tmp_path / "report.csv").read_bytes())[1]["warnings"]
    assert [hit.id for hit in client.similar("ingested", "000435")] == ["Ø 2"]

    (folder / "cut.jpg").unlink()
    jobs = client.ingest("ingested", tmp_path / "scans")
    assert [job.result["unchanged"] for job in jobs] == [1, 2]
    assert client.specimen("ingested", "000435") == stored


def test_images_follow_their_records(client, collection):
    rows = [{"barcode": "HB 101"}, {"barcode": "HB102"}, {"barcode": "HB103", "file": r"D:\scans\x7.tif"}]
    run(client, collection, table(*rows, {"barcode": "HB104", "file": "later.jpg"}))
    files = {"hb101.png": card(2), "IMG_1.png": card(3, "HB102"), "x7.png": card(4)}
    assert statuses(run(client, collection, zipped(files))) == ["updated"] * 3
    run(client, collection, zipped({"HB102_b.png": card(5)}), name_pattern=r"(HB\d+)")
    found = images(client, collection)
    assert found == {"HB 101": ["hb101.png"], "HB102": ["IMG_1.png", "HB102_b.png"], "HB103": ["x7.png"], "HB104": []}
    assert [each.name for each in client.awaited_images(collection)] == ["later.jpg"]
    assert statuses(run(client, collection, zipped(files))) == ["unchanged"] * 3


def test_records_follow_their_images(client, collection):
    run(client, collection, zipped({"IMG_1.png": card(3, "HB102"), "x7.png": card(4)}))
    made = records(client, collection)["x7"]["occurrenceID"]
    items = run(client, collection, table({"barcode": "HB102"}, {"barcode": "HB103", "file": "x7.png"}))
    assert [(item.status, item.specimen) for item in items] == [("updated", "IMG_1"), ("updated", "x7")]
    assert records(client, collection)["x7"]["occurrenceID"] == made
    assert list(client.awaited_images(collection)) == []


def test_a_name_that_contradicts_the_barcode_is_reported(client, collection):
    run(client, collection, table({"barcode": "HB101"}, {"barcode": "HB102"}, {"barcode": "HB103"}))
    files = {"HB101.png": card(3, "HB102"), "HB103.png": card(6, "HB999")}
    swapped, stray = run(client, collection, zipped(files))
    assert (swapped.status, "'HB101', but its barcode to 'HB102'" in swapped.error) == ("failed", True)
    assert (stray.specimen, "barcode reads 'HB999'" in stray.warnings[0]) == ("HB103", True)
    assert run(client, collection, zipped({"HB101.png": files["HB101.png"]}), match="barcode")[0].specimen == "HB102"


def test_files_of_one_name_are_not_taken_for_one_sheet(client, collection):
    files = {"a/1.png": card(7), "b/1.png": card(8), "IMG_0001.png": card(9)}
    run(client, collection, zipped(files))
    (item,) = run(client, collection, zipped({"IMG_0001.png": card(10)}))
    assert (item.status, "kept apart" in item.warnings[0]) == ("created", True)
    assert set(records(client, collection)) == {"a/1", "b/1", "IMG_0001", item.specimen}
    assert statuses(run(client, collection, zipped(files))) == ["unchanged"] * 3


def test_urls_are_fetched_once_and_failures_retried(client, collection, web):
    web.pages = {"/1.png": card(11), "/hook": b""}
    content = table({"barcode": "1", "image url": f"{web.url}/1.png | {web.url}/2.png"})
    job = client.wait(client.start_import(collection, content))
    (failed,) = client.import_items(job.id, status="failed")
    assert (failed.specimen, "404" in failed.error, job.done, job.total) == ("1", True, 2, 2)

    web.pages["/2.png"] = card(12)
    again = client.wait(client.retry_import(job.id))
    assert (again.result["failed"], again.total, images(client, collection)) == (0, 1, {"1": ["1.png", "2.png"]})

    called = threading.Event()
    web.pages["/hook"] = [(503, {}, b""), lambda handler: (handler.reply(204, {}, b""), called.set())]
    job = client.start_import(collection, content, webhook_url=f"{web.url}/hook", webhook_secret="s" * 16)
    assert called.wait(120)
    headers, body = web.requests["/hook"][-1]
    signed = f"{headers['Webhook-Id']}.{headers['Webhook-Timestamp']}.".encode() + body
    assert headers["Webhook-Signature"] == "v1," + base64.b64encode(hmac.digest(b"s" * 16, signed, "sha256")).decode()
    assert [json.loads(body)[name] for name in ("id", "status")] == [job.id, "succeeded"]
    assert (json.loads(body)["result"]["unchanged"], len(web.requests["/1.png"])) == (3, 1)


def test_a_cancelled_import_calls_its_webhook_once(stack, client, collection, web):
    web.pages["/hook"] = b""
    hook = {"webhook_url": f"{web.url}/hook", "webhook_secret": "s" * 16}
    names = {"file": "\ufeffa.png\r\nb.png\r\n\r\n".encode()}
    job = stack.http.post(f"/v1/collections/{collection}/imports/uploads", data=hook, files=names).json()["id"]
    assert [item.source for item in client.import_items(job)] == ["a.png", "b.png"]
    for _ in range(2):
        stack.http.post(f"/v1/jobs/{job}/cancel")
    assert json.loads(eventually(lambda: web.requests["/hook"])[0][1])["status"] == "cancelled"
    kinds = [each["kind"] for each in stack.http.get(f"/v1/collections/{collection}/jobs").json()["jobs"]]
    assert kinds.count("webhook") == 1


def test_imports_that_wait_for_uploads_hold_up_no_other_job(stack, client, collection):
    waiting = [client.start_uploads(collection, ["a.png"]) for _ in range(5)]
    eventually(lambda: all(client.job(job.id).status == "running" for job in waiting))
    assert client.wait(client.reindex(collection)).status == "succeeded"
    for job in waiting:
        stack.http.post(f"/v1/jobs/{job.id}/cancel")


def test_an_image_on_the_web_can_stay_there(stack, client, collection, web):
    web.pages["/a.png"] = card(13)
    run(client, collection, source=f"{web.url}/a.png", in_place=True)
    sha256 = client.specimen(collection, "a").images[0].sha256
    assert [file.parts[-3] for file in stack.data_dir.rglob(f"{sha256}*")] == ["thumbnails"]
    assert client.image(collection, "a") == card(13)
    web.pages["/a.png"] = card(14)
    assert "has changed" in stack.http.get(f"/v1/collections/{collection}/specimens/a/image").json()["detail"]


@pytest.mark.parametrize("version", [2, 3])
def test_a_iiif_manifest(client, collection, web, version):
    web.pages = {"/i/full/full/0/default.jpg": card(15), "/plain.png": card(16)}
    if version == 2:
        bodies = [{"@id": "small", "service": {"@id": f"{web.url}/i"}}, {"@id": f"{web.url}/plain.png"}]
        canvases = [{"label": "page", "images": [{"resource": body}]} for body in bodies]
        metadata = [{"label": "dwc:catalogNumber", "value": "W 1"}, {"label": "Collector", "value": "<b>A. Berg</b>"}]
        manifest = {"@type": "sc:Manifest", "metadata": metadata, "sequences": [{"canvases": canvases}]}
    else:
        pages = {"HB00001": "/i/full/full/0/default.jpg", "HB00002": "/plain.png"}
        painted = {label: [{"items": [{"body": {"id": web.url + path}}]}] for label, path in pages.items()}
        manifest = {"type": "Manifest", "items": [{"label": {"none": [k]}, "items": v} for k, v in painted.items()]}
    web.pages["/manifest"] = json.dumps(manifest).encode()
    run(client, collection, source=f"{web.url}/manifest")
    if version == 2:
        assert images(client, collection) == {"W 1": ["default.jpg", "plain.png"]}
        assert records(client, collection)["W 1"]["recordedBy"] == "A. Berg"
    else:
        assert images(client, collection) == {"HB00001": ["default.jpg"], "HB00002": ["plain.png"]}


def test_a_table_brings_the_images_beside_it_and_no_namesake_further_off(client, collection, tmp_path):
    for name, seed in (("a.png", 17), ("holiday/b.png", 18), ("box/c.png", 19), ("unnamed.png", 20)):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(card(seed))
    (tmp_path / "t.csv").write_bytes(table(*({"file": name} for name in ("a.png", "b.png", "box/c.png"))))
    client.ingest(collection, tmp_path / "t.csv")
    assert images(client, collection) == {"a": ["a.png"], "b": [], "c": ["c.png"]}
    client.ingest(collection, tmp_path / "t.csv", images=tmp_path / "holiday")
    assert images(client, collection)["b"] == ["b.png"]
