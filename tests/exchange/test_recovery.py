"""A second installation, restored from a backup of the running one, with settings and crashes of its own."""

import json
import sqlite3
import threading
from contextlib import closing
from types import SimpleNamespace
from zipfile import ZipFile

import pytest

from tests.exchange.support import Web, card, records, run, statuses, table, zipped
from tests.exchange.test_synonyms import WCVP
from tests.stack import Stack, eventually
from vasculum import Client
from vasculum.errors import BadInput, Conflict, Forbidden, NotFound
from vasculum_gateway import backup
from vasculum_gateway.settings import GatewaySettings


@pytest.fixture(scope="module")
def second(stack, tmp_path_factory):
    folder, client = tmp_path_factory.mktemp("second"), stack.client
    client.put_collection("kept", protected_taxa=["Nigritella"])
    rows = [{"barcode": "1", "taxon": "Nigritella nigra", "file": "a.png"}, {"barcode": "2", "file": "b.png"}]
    run(client, "kept", zipped({"t.csv": table(*rows), "a.png": card(40), "b.png": card(41)}))
    stack.command("backup", folder / "backup")
    client.correct("kept", "2", {"locality": "Tromsø"}, reviewed=True)
    key = stack.new_key("keeper", "admin")
    backup.back_up(GatewaySettings(data_dir=stack.data_dir), folder / "backup")
    backup.restore(GatewaySettings(data_dir=folder / "data"), folder / "backup")
    (folder / "scans").mkdir()
    with Web() as web:
        own = {"import_roots": folder / "scans", "jacq_url": web.url, "symbiota_url": web.url}
        with Stack(folder / "data", fetch_allowed_hosts="127.0.0.1", **own) as running:
            yield SimpleNamespace(stack=running, client=Client(running.url, key, retries=20), web=web, folder=folder)


def test_a_restored_installation_is_the_same(stack, second):
    assert list(second.client.specimens("kept")) == list(stack.client.specimens("kept"))
    assert second.client.collection("kept") == stack.client.collection("kept")
    assert second.client.image("kept", "1") == card(40)
    assert [each.id for each in second.client.specimens("kept", q="Tromsø")] == ["2"]
    changes = "/v1/collections/kept/specimens/2/changes"
    assert second.client.request("GET", changes).json() == stack.http.get(changes).json()
    eventually(lambda: [hit.id for hit in second.client.similar("kept", "1")] == ["2"])
    assert statuses(run(second.client, "kept", table({"barcode": "3"}, {"barcode": "1"}))) == ["created", "unchanged"]


def test_every_table_is_in_the_backup_and_an_earlier_one_still_restores(second, tmp_path):
    earlier = min((second.folder / "backup").glob("catalogue-*.zip"))
    backup.restore(GatewaySettings(data_dir=tmp_path), earlier)
    with closing(sqlite3.connect(tmp_path / "catalogue.sqlite")) as catalogue, ZipFile(earlier) as packed:
        counted = json.loads(packed.read("manifest.json"))["rows"]
        tables = {name for (name,) in catalogue.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
        derived = {name for name in tables if name.startswith("full_text")}
        assert tables - derived - counted.keys() == {"alembic_version", "replicas", "sqlite_sequence"}
        assert {name: catalogue.execute(f"SELECT count(*) FROM {name}").fetchone()[0] for name in counted} == counted
        assert (
            catalogue.execute("SELECT corrected FROM specimens WHERE collection = 'kept'").fetchall() == [("{}",)] * 2
        )


def test_a_restore_overwrites_nothing_and_notices_damage(second, tmp_path):
    with pytest.raises(Conflict, match="has collections already"):
        backup.restore(GatewaySettings(data_dir=second.folder / "data"), second.folder / "backup")
    with pytest.raises(NotFound, match="no installation"):
        backup.back_up(GatewaySettings(data_dir=tmp_path / "none"), tmp_path / "backup")
    original = next(file for file in (second.folder / "backup").glob("files/originals/*/*"))
    content = original.read_bytes()
    original.write_bytes(content[::-1])
    with pytest.raises(BadInput, match="is damaged"):
        backup.restore(GatewaySettings(data_dir=tmp_path), second.folder / "backup")
    original.write_bytes(content)


def test_after_a_kill_every_item_ends_exactly_once(second):
    client, web, reached = second.client, second.web, threading.Event()
    client.put_collection("killed")
    web.pages |= {f"/{n}.png": card(50 + n) for n in range(5)}
    web.pages["/2.png"] = [lambda _: (reached.set(), killed.wait(120)), card(52)]
    killed = threading.Event()
    rows = [{"barcode": f"K{n}", "image": f"{web.url}/{n}.png" if n < 6 else ""} for n in range(1500)]
    job = client.start_import("killed", table(*rows))
    eventually(lambda: client.job(job.id).result)
    second.stack.service("gateway").kill()
    assert reached.wait(200)
    second.stack.service("gateway").kill()
    killed.set()
    result = client.wait(job).result
    assert (result["created"], result["updated"], result["failed"], result["unchanged"]) == (1500, 5, 1, 0)
    assert [item.number for item in client.import_items(job.id)] == list(range(1, 1507))
    assert client.collection("killed").specimens == 1500
    assert len(client.similar("killed", "K0")) == 4


def test_an_allowed_folder_is_read_in_place(second):
    scans = second.folder / "scans"
    (scans / "sub").mkdir()
    (scans / "sub" / "a.png").write_bytes(card(60))
    (scans / "b.png").write_bytes(card(61))
    (second.folder / "t.csv").write_bytes(table({"barcode": "7", "file": "a"}, {"barcode": "8", "file": "gone.png"}))
    arguments = ("--collection", "placed", "--in-place")
    said = second.stack.command("ingest", second.folder / "t.csv", "--images", scans, *arguments).stdout
    assert "'gone.png' is not among the files" in said
    assert statuses(run(second.client, "placed", source=str(scans), in_place=True)) == ["created", "unchanged"]
    assert second.client.image("placed", "7") == card(60)
    sha256 = second.client.specimen("placed", "b").images[0].sha256
    assert not list(second.stack.data_dir.rglob(sha256))
    second.client.delete_specimen("placed", "b")
    assert (scans / "b.png").exists()
    with pytest.raises((Forbidden, NotFound)):
        second.client.start_import("placed", source=str(scans / ("a" * 300)))


def test_jacq_specimens_by_their_ids(second):
    darwin_core = {"dwc:catalogNumber": "1972-0010868", "dwc:scientificName": "Poa alpina L.", "dwc:country": None}
    own = {"jacq:stableIdentifier": "https://herbarium.test/W1", "jacq:typeInformation": [], "jacq:downloadImage": "a"}
    second.web.pages |= {
        "/objects/specimens/12": json.dumps({"dc": {}, "dwc": darwin_core, "jacq": own}).encode(),
        "/images/download/12/0?withredirect=1": (303, {"Location": "/jacq.png"}, b""),
        "/jacq.png": card(62),
        "/images/list/12": json.dumps({"show": ["a"], "download": {"full": ["a", "b"], "thumb": []}}).encode(),
        "/images/download/12/1?withredirect=1": card(64),
        "/objects/specimens/14": json.dumps({"dwc": {"dwc:catalogNumber": "14"}}).encode(),
        "/images/download/14/0?withredirect=1": card(65),
    }
    second.client.put_collection("jacq")
    items = run(second.client, "jacq", jacq=[12, 13, 14])
    assert statuses(items) == ["created", "failed", "created", "updated"]
    assert "Only the first image" in items[2].warnings[0]
    assert len(second.client.specimen("jacq", "1972-0010868").images) == 2
    assert records(second.client, "jacq")["1972-0010868"]["occurrenceID"] == "https://herbarium.test/W1"
    assert second.client.image("jacq", "1972-0010868") == card(62)
    assert statuses(run(second.client, "jacq", jacq=[12])) == ["unchanged"] * 2


def test_a_relative_image_url_is_the_portals(second):
    second.web.pages["/content/a.png"] = card(63)
    reply = second.client.request("POST", "/compat/vouchervision/process-url", json={"image_url": "/content/a.png"})
    assert reply.json()["url_source"] == f"{second.web.url}/content/a.png"


def test_an_imported_checklist_protects_synonyms(second):
    (second.folder / "names.csv").write_text(WCVP, encoding="utf-8")
    second.stack.command("names", "import", second.folder / "names.csv")
    second.client.put_collection("synonyms", protected_taxa=["pulsatilla patens", "Orchidaceae"])
    names = ["Anemone flavescens", "Satyrium nigrum", "Anemone nemorosa"]
    run(second.client, "synonyms", table(*({"barcode": n, "taxon": name} for n, name in enumerate(names, 1))))
    assert [each.protected for each in second.client.specimens("synonyms")] == [True, True, False]
