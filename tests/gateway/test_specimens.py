import hashlib
import io
from concurrent.futures import ThreadPoolExecutor

import pytest
from PIL import Image

from tests.stack import sheet
from vasculum.errors import BadInput, Conflict, NotFound


def test_a_sheet_gets_its_record_and_neighbours(stack, collection):
    for seed in (0, 1, 2, 4):
        stack.client.put_specimen(collection, f"s{seed}", sheet(seed))
    record = stack.client.specimen(collection, "s0").record
    assert (record["genus"], record["specificEpithet"]) == ("Salix", "lanata")
    assert (record["eventDate"], record["countryCode"], record["recordNumber"]) == ("1950-07-01", "NO", "1000")
    hits = stack.client.similar(collection, "s0")
    assert (len(hits), hits[0].id, hits[0].record["genus"]) == (3, "s4", "Salix")
    best = stack.client.search(sheet(2), collections=[collection])[0]
    assert (best.id, best.score) == ("s2", pytest.approx(1, abs=0.01))


@pytest.mark.parametrize("specimen_id", ["W 1972-0010868", "L.2180891", "B/10/019", "Ø 5%?#", "a/../b"])
def test_ids_as_herbaria_write_them(stack, collection, specimen_id):
    stack.client.put_specimen(collection, specimen_id, sheet(0, 400))
    assert stack.client.specimen(collection, specimen_id).id == specimen_id
    assert stack.client.similar(collection, specimen_id) == []
    stack.client.delete_specimen(collection, specimen_id)
    with pytest.raises(NotFound):
        stack.client.specimen(collection, specimen_id)


def test_the_plants_box_leaves_out_the_label(stack):
    _, top, _, bottom = stack.client.mask(sheet(0)).box
    assert top < 0.2 and 0.6 < bottom < 0.85


def test_slashes_need_no_escaping(stack, collection):
    path = f"/v1/collections/{collection}/specimens/B/10/019"
    assert stack.http.put(path, files={"file": sheet(0, 400)}).json()["id"] == "B/10/019"
    assert stack.http.get(f"{path}/similar").json()["hits"] == []
    with pytest.raises(BadInput, match="ends like"):
        stack.client.put_specimen(collection, "B/similar", record={})


def test_the_original_is_unchanged_and_has_a_thumbnail(stack, collection):
    stored = stack.client.put_specimen(collection, "a", sheet(1))
    assert stack.client.image(collection, "a") == sheet(1)
    assert stored.images[0].sha256 == hashlib.sha256(sheet(1)).hexdigest()
    assert Image.open(io.BytesIO(stack.client.thumbnail(collection, "a"))).height == 512
    assert Image.open(io.BytesIO(stack.client.image(collection, "a", size=900))).size == (600, 900)


def test_repeating_a_put_changes_nothing(stack, collection):
    first = stack.client.put_specimen(collection, "a", sheet(0), {"catalogNumber": "000435"})
    assert stack.client.put_specimen(collection, "a", sheet(0), {"catalogNumber": "000435"}) == first
    assert stack.client.put_specimen(collection, "a", sheet(0)) == first
    assert first.record["catalogNumber"] == "000435"


def test_a_new_image_keeps_the_old_one_and_the_other_layers(stack, collection):
    first = stack.client.put_specimen(collection, "a", sheet(0), {"recordedBy": "A. Berg"})
    stack.client.correct(collection, "a", {"habitat": "Scree", "countryCode": None})
    second = stack.client.put_specimen(collection, "a", sheet(1))
    assert second.record["genus"] == "Galium"
    assert (second.record["recordedBy"], second.record["habitat"]) == ("A. Berg", "Scree")
    assert "countryCode" not in second.record
    assert second.record["occurrenceID"] == first.record["occurrenceID"]
    assert {each.term for each in second.disagreements} >= {"recordedBy", "countryCode"}
    assert stack.client.image(collection, "a", position=1) == sheet(0)


def test_a_stale_correction_is_refused(stack, collection):
    revision = stack.client.put_specimen(collection, "a", record={"locality": "Fell"}).revision
    stack.client.correct(collection, "a", {"locality": "Fen"}, revision=revision)
    with pytest.raises(Conflict):
        stack.client.correct(collection, "a", {"locality": "Moor"}, revision=revision)
    assert stack.client.correct(collection, "a", revert=["locality"]).record["locality"] == "Fell"


def test_deleting_one_specimen_leaves_a_shared_image(stack, collection):
    for specimen_id in "ab":
        sha256 = stack.client.put_specimen(collection, specimen_id, sheet(71, 400)).images[0].sha256
    stack.client.delete_specimen(collection, "a")
    assert stack.client.image(collection, "b") == sheet(71, 400)
    assert stack.client.similar(collection, "b") == []
    stack.client.delete_specimen(collection, "b")
    assert not list(stack.data_dir.rglob(f"{sha256}*"))


def test_the_client_pages(stack, collection):
    ids = [f"n{number:02}" for number in range(7)]
    for specimen_id in ids:
        stack.client.put_specimen(
            collection, specimen_id, record={"locality": "Tromsø" if specimen_id < "n03" else "Å"}
        )
    assert [each.id for each in stack.client.specimens(collection, page_size=3)] == ids
    assert [each.id for each in stack.client.specimens(collection, page_size=2, q="TROMSO")] == ids[:3]


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        ({"scientific_name": "Poa"}, "Did you mean scientificName"),
        ({"decimalLatitude": 91}, "from -90 to 90"),
        ({"year": "spring"}, "whole number"),
        ({"locality": ["a"]}, "text or a number"),
    ],
)
def test_a_bad_record_is_refused_with_its_cause(stack, collection, record, cause):
    with pytest.raises(BadInput, match=cause):
        stack.client.put_specimen(collection, "a", record=record)


def test_concurrent_requests_keep_their_own_results(stack, collection):
    seeds = range(8, 16)
    with ThreadPoolExecutor(8) as pool:
        stored = list(pool.map(lambda seed: stack.client.put_specimen(collection, str(seed), sheet(seed)), seeds))
        found = list(pool.map(lambda seed: stack.client.search(sheet(seed), collections=[collection])[0].id, seeds))
    assert [each.record["recordNumber"] for each in stored] == [str(1000 + seed) for seed in seeds]
    assert found == [str(seed) for seed in seeds]
