"""A curator's questions, through the gateway, the client and the commands."""

import csv
import io
import json
import sqlite3
import uuid
from contextlib import closing

import pytest
from PIL import Image

from tests.stack import sheet
from vasculum import Client
from vasculum.errors import BadInput, Conflict, Forbidden, NotFound

WILLOW = {"family": "Salicaceae", "scientificName": "Salix lanata"}
BIRCH = {"family": "Betulaceae", "scientificName": "Betula nana"}
SMALL = 500


def new_collection(stack):
    return stack.client.put_collection(f"c{uuid.uuid4().hex[:8]}").name


@pytest.fixture(scope="module")
def herbarium(stack):
    """Willows have the seeds 0, 4, 8... and birches 2, 6, 10... The last birch is named a willow."""
    name = new_collection(stack)
    for seed in range(400, 424, 2):
        taxon = WILLOW if seed % 4 == 0 or seed == 422 else BIRCH
        place = {"decimalLatitude": 60 + seed % 4, "decimalLongitude": 10, "locality": "Ørnberget", "countryCode": "NO"}
        gathered = {"eventDate": f"1950-07-{424 - seed:02}", "recordedBy": "Q. Ask", "recordNumber": str(seed)}
        stack.client.put_specimen(name, f"s{seed}", sheet(seed, SMALL), taxon | place | gathered)
    stack.client.correct(name, "s404", protected=True)
    return name


@pytest.fixture(scope="module")
def visitor(stack, herbarium):
    return Client(stack.url, stack.new_key("visitor", "read", herbarium))


def ids(sheets):
    return [each.id for each in sheets]


def test_filters_order_and_pages(stack, herbarium):
    path = f"/v1/collections/{herbarium}/specimens/s400/similar"
    first, second = (stack.http.get(path, params={"limit": 6, "offset": offset}).json() for offset in (0, 6))
    assert (first["next_offset"], second["next_offset"]) == (6, None)
    assert len({hit["id"] for hit in first["hits"] + second["hits"]}) == 11
    birches = stack.client.similar(herbarium, "s400", genus="betula", sort="date", limit=3, offset=1)
    assert ids(birches) == ["s414", "s410", "s406"]
    assert stack.client.similar(herbarium, "s400", region="0,0,1,0.8", limit=1)[0].record["genus"] == "Salix"
    for bad, cause in [({"radius_km": 5}, "together"), ({"date_to": "July"}, "YYYY"), ({"genre": "Salix"}, "genre")]:
        with pytest.raises(BadInput, match=cause):
            stack.client.similar(herbarium, "s400", **bad)


def test_a_read_only_key_cannot_locate_a_protected_specimen(stack, herbarium, visitor):
    for probe in (
        {"date_from": "1950-07-20", "date_to": "1950-07-20"},
        {"latitude": 60, "longitude": 10, "radius_km": 9},
    ):
        assert "s404" in ids(stack.client.similar(herbarium, "s400", **probe))
        assert "s404" not in ids(visitor.similar(herbarium, "s400", **probe))
    assert visitor.similar(herbarium, "s400", sort="date")[0].id == "s404", "sorted by its year alone"
    assert visitor.suggestions(herbarium, "s404") == []
    with pytest.raises(Forbidden):
        visitor.similar(herbarium, "s404", region="0.5,0.8,1,1")
    identified, report = visitor.identify_specimen(herbarium, "s400"), visitor.mislabels(herbarium)
    shown = [*identified.species[0].support, *report.mislabels[0].evidence, *visitor.similar(herbarium, "s400")]
    assert {("locality" in each.record, each.record["eventDate"]) for each in shown if each.id == "s404"} == {
        (False, "1950")
    }


def test_identify(stack, herbarium):
    found = stack.client.identify(sheet(2, SMALL), collections=[herbarium])
    assert (found.family[0].name, found.species[0].name) == ("Betulaceae", "Betula nana")
    assert found.species[0].support[0].record["genus"] == "Betula"
    assert stack.client.identify_specimen(herbarium, "s422").disagreement.image == "Betulaceae"
    Image.effect_mandelbrot((300, 300), (-2, -1, 1, 1), 50).save(stranger := io.BytesIO(), "PNG")
    assert stack.client.identify(stranger.getvalue(), collections=[herbarium]).unknown


def test_a_mislabel_is_found_dismissed_and_corrected(stack, herbarium, visitor):
    (found,) = stack.client.mislabels(herbarium, between=["salix", "BETULA"]).mislabels
    assert (found.id, found.label, found.suggested) == ("s422", "Salix", "Betula")
    with pytest.raises(Forbidden):
        visitor.dismiss_mislabel(herbarium, "s422", "Salix")
    stack.client.dismiss_mislabel(herbarium, "s422", "Salix")
    stack.client.correct(herbarium, "s400", {"habitat": "Scree"})
    assert stack.client.mislabels(herbarium, rank="genus").total == 0
    assert ids(stack.client.mislabels(herbarium, rank="genus", dismissed=True).mislabels) == ["s422"]
    stack.client.correct(herbarium, "s422", BIRCH)
    assert stack.client.mislabels(herbarium).mislabels == []
    assert "s422" in ids(stack.client.similar(herbarium, "s400", genus="Betula"))
    stack.client.correct(herbarium, "s422", WILLOW)


def test_the_map(stack, herbarium):
    pending = stack.http.get(f"/v1/collections/{herbarium}/map", params={"wait": 0})
    assert pending.status_code == 200 or pending.headers["Location"] == f"/v1/jobs/{pending.json()['job']}"
    drawn, spot = stack.client.map(herbarium), stack.client.place(herbarium, sheet(0, SMALL))
    assert (len(drawn.ids), drawn.genus.names, set(drawn.year)) == (12, ["Betula", "Salix"], {1950})
    nearest = min(zip(drawn.x, drawn.y, drawn.ids, strict=True), key=lambda p: abs(p[0] - spot.x) + abs(p[1] - spot.y))
    assert int(nearest[2][1:]) % 4 == 0
    assert stack.client.map(herbarium).computed_at == drawn.computed_at


def test_duplicates_across_collections(stack, herbarium, visitor, collection):
    same = {"recordedBy": "Ask, Q.", "recordNumber": "404", "eventDate": "1950-07-20", "scientificName": "Salix glauca"}
    stack.client.put_specimen(collection, "exchanged", record=same)
    stack.client.put_specimen(collection, "rescaled", sheet(408, 800), {"recordNumber": "9999"})
    gathering, image = stack.client.duplicates(collection).duplicates
    assert (gathering.kind, set(ids(gathering.specimens))) == ("gathering", {"exchanged", "s404"})
    assert gathering.conflicts == ["Salix glauca", "Salix lanata"]
    assert (image.kind, set(ids(image.specimens))) == ("image", {"rescaled", "s408"})
    assert stack.client.suggestions(collection, "rescaled")[0].values["decimalLatitude"] == 60
    assert visitor.duplicates(herbarium).total == 0, "the other collection is not this key's"
    public = Client(stack.url, stack.new_key("public", "read"))
    assert [group.kind for group in public.duplicates(collection).duplicates] == ["image"]
    assert "s404" not in [source.id for each in public.suggestions(collection, "exchanged") for source in each.sources]
    stack.client.dismiss_duplicate(collection, gathering.key)
    stack.client.delete_specimen(collection, "rescaled")
    assert stack.client.duplicates(collection).total == 0
    assert stack.client.duplicates(collection, dismissed=True).total == 1


def test_suggestions_are_not_applied(stack, collection):
    def put(specimen, number, **record):
        stack.client.put_specimen(
            collection, specimen, record={"recordedBy": "Z. Øvrebø", "recordNumber": number, **record}
        )

    put("before", "70", eventDate="1961-08-02", county="Lom", locality="Lake")
    put("after", "73", eventDate="1961-08-02", county="Lom", locality="Summit")
    put("between", "71")
    put("twin", "70", county="Vågå")
    (neighbours,) = stack.client.suggestions(collection, "between")
    assert neighbours.basis == "neighbouring numbers"
    assert neighbours.values == {"eventDate": "1961-08-02", "year": 1961, "month": 8, "day": 2, "county": "Lom"}
    duplicate = stack.client.suggestions(collection, "twin")[0]
    assert (duplicate.basis, duplicate.values["locality"], "county" in duplicate.values) == ("gathering", "Lake", False)
    assert "eventDate" not in stack.client.specimen(collection, "between").record


def test_changing_the_encoder(stack, collection, herbarium):
    client = stack.client
    for seed in (0, 1):
        client.put_specimen(collection, f"s{seed}", sheet(seed, SMALL))
    with pytest.raises(NotFound, match="no encoder"):
        client.put_index(collection, "new", "nonesuch")
    first_model = client.indexes(collection)[0].model
    building = client.put_index(collection, "new", "dinov2-small", default=True)
    before = client.similar(collection, "s0", index="default")
    client.put_specimen(collection, "s2", sheet(2, SMALL))
    client.wait(client.job(building.job))
    assert [(each.name, each.default, each.ready) for each in client.indexes(collection)] == [
        ("new", True, True),
        ("default", False, True),
    ]
    scores = {hit.id: hit.score for hit in client.similar(collection, "s0")}
    assert set(scores) == {"s1", "s2"}
    assert scores["s1"] != pytest.approx(before[0].score, abs=1e-3)
    assert len(client.similar(collection, "s0", collections=[collection, herbarium], limit=20)) == 14
    with pytest.raises(Conflict, match="default"):
        client.delete_index(collection, "new")
    client.wait(client.job(client.put_index(collection, "new", first_model).job))
    client.delete_index(collection, "default")
    assert [(each.name, each.model) for each in client.indexes(collection)] == [("new", first_model)]
    assert {hit.id: hit.score for hit in client.similar(collection, "s0")}["s1"] == pytest.approx(before[0].score)


def test_reindex_mends_an_index_whose_encoder_has_changed(stack, collection):
    stack.client.put_specimen(collection, "s0", sheet(0, SMALL))
    with closing(sqlite3.connect(stack.data_dir / "catalogue.sqlite", timeout=60)) as catalogue, catalogue:
        catalogue.execute("UPDATE indexes SET space = 'before the upgrade' WHERE collection = ?", (collection,))
    with pytest.raises(Conflict, match="reindex"):
        stack.client.search(sheet(0, SMALL), collections=[collection])
    stack.client.wait(stack.client.reindex(collection))
    stack.client.put_specimen(collection, "s1", sheet(1, SMALL))
    for job in stack.client.jobs(collection):
        stack.client.wait(job)
    assert [(each.name, each.default) for each in stack.client.indexes(collection)] == [("default", True)]
    assert ids(stack.client.search(sheet(0, SMALL), collections=[collection])) == ["s0", "s1"]


def test_the_commands(stack, herbarium):
    def run(*arguments):
        return stack.command(*arguments).stdout

    of = f"--collection={herbarium}"
    rows = list(csv.DictReader(run("search", of, "--specimen=s400", "--near", 62, 10, 5, "--format=csv").splitlines()))
    assert len(rows) == 6
    assert len(run("search", of, "--text=ORNBERGET", "--limit=3", "--format=jsonl").splitlines()) == 3
    assert json.loads(run("identify", of, "--specimen=s402", "--format=jsonl"))["genus"][0]["name"] == "Betula"
    assert "s422  Salix lanata  Betula nana" in run("mislabels", herbarium)
    assert len(run("map", herbarium).splitlines()) == 13
    assert "default" in run("indexes", "list", herbarium)
