"""`vasculum collections`, `specimens` and `jobs`, and the client's share of the API."""

import io
import json
import re
from pathlib import Path

import pytest

import vasculum.client
from tests.examples import run_examples
from tests.stack import sheet

pytestmark = pytest.mark.usefixtures("signed_in")


def test_settings_that_are_not_named_stay(run, stack, collection):
    run("collections", "set", collection, "--protect=Nigritella", "--publisher=Fell Museum", "--earliest-year=1900")
    run("collections", "set", collection, "--protect=Cactaceae", "--licence=CC0-1.0", "--date-order=day-first")
    settings = stack.client.collection(collection).settings
    assert settings.protected_taxa == ["Nigritella", "Cactaceae"]
    assert (settings.publication.publisher, settings.publication.licence) == ("Fell Museum", "CC0-1.0")
    assert (settings.reading.earliest_year, settings.reading.date_order) == (1900, "day-first")
    assert "not on the list" in run("collections", "set", collection, "--unprotect=Poa", fails=True).error
    run("collections", "set", collection, "--unprotect=Nigritella")
    assert json.loads(run("collections", "show", collection).out)["settings"]["protected_taxa"] == ["Cactaceae"]
    assert collection in run("collections", "list").out


def test_a_specimen_is_corrected_found_and_deleted(run, stack, collection):
    stack.client.put_specimen(collection, "B/1", record={"scientificName": "Poa alpina", "habitat": "Scree"})
    run("specimens", "correct", collection, "B/1", "locality=Hut, alt.=high", "habitat=", "--reviewed")
    shown = run("specimens", "show", collection, "B/1").out
    assert re.search(r"locality +corrected +Hut, alt.=high", shown) and "Scree" not in shown
    assert "B/1" in run("specimens", "list", collection, "--state=reviewed").out
    assert "B/1" in run("search", "-c", collection, "--text=hut", "--genus=Poa", "--limit=5000").out
    assert "No sheet" in run("search", "-c", collection, "--text=hut", "--genus=Carex").err
    run("specimens", "delete", collection, "B/1", "--yes")
    assert stack.client.collection(collection).specimens == 0


def test_a_collection_with_specimens_is_deleted_only_on_a_yes(run, stack, collection, monkeypatch):
    stack.client.put_specimen(collection, "1", record={"locality": "Hut"})
    monkeypatch.setattr("sys.stdin", io.StringIO("\ny\n"))
    run("collections", "delete", collection, fails=True)
    assert stack.client.collection(collection).specimens == 1
    run("collections", "delete", collection)
    assert collection not in run("collections", "list").out


def test_a_job_is_listed_and_followed(run, collection):
    run("indexes", "rebuild", collection)
    job = json.loads(run("jobs", "list", collection, "--format=jsonl").out)
    run("jobs", "wait", job["id"])
    assert "succeeded" in run("jobs", "cancel", job["id"]).out


def test_the_client_has_a_call_for_each_route(stack):
    source = "".join(file.read_text("utf-8") for file in Path(vasculum.client.__file__).parent.glob("*.py"))
    paths = [path for path in stack.http.get("/openapi.json").json()["paths"] if path.startswith("/v1/")]
    last_words = {re.sub(r"/\{\w+\}$", "", path).rpartition("/")[2] for path in paths}
    assert {word for word in last_words if not re.search(rf'/{word}["/]', source)} == {"tiles", "report"}


def test_the_manuals_examples_run(stack, tmp_path):
    (tmp_path / "sheet.jpg").write_bytes(sheet(0))
    assert run_examples("commands.md", stack, tmp_path)
