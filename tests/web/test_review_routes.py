import io
from datetime import UTC, datetime

import pytest
from PIL import Image

from tests.stack import sheet
from vasculum import Client
from vasculum.errors import BadInput, Conflict, Forbidden, NotFound
from vasculum_gateway.review.sampling import error_rate
from vasculum_gateway.review.typed import understood


def add_records(stack, collection, **records):
    for specimen_id, record in records.items():
        stack.client.put_specimen(collection, specimen_id, record=record)


def values(stack, collection, term):
    return {each.id: each.record.get(term) for each in stack.client.specimens(collection)}


def test_every_change_is_kept_and_can_be_undone(stack, collection, ada, bo):
    add_records(stack, collection, a={"locality": "Fell", "habitat": "Scree"})
    first = ada.correct(collection, "a", {"locality": "Fen", "habitat": None}, reviewed=True)
    second = bo.correct(collection, "a", {"locality": "Moor"}, protected=True)
    assert [(it.holder, it.term, it.old, it.new) for it in ada.history(collection, "a").changes] == [
        ("Bo", "protected", False, True),
        ("Bo", "locality", "Fen", "Moor"),
        ("Ada", "reviewed", False, True),
        ("Ada", "locality", "Fell", "Fen"),
        ("Ada", "habitat", "Scree", None),
    ]
    with pytest.raises(Conflict, match="locality has been changed again"):
        ada.undo(collection, "a", first.revision)
    undone = ada.undo(collection, "a", second.revision)
    assert (undone.record["locality"], undone.protected, undone.reviewed_by) == ("Fen", False, "Ada")
    undone = ada.undo(collection, "a", first.revision)
    assert (undone.corrected, undone.record["habitat"], undone.reviewed_at) == ({}, "Scree", None)
    assert {change.undone_by for change in ada.history(collection, "a").changes} == {"Ada"}
    with pytest.raises(NotFound):
        ada.undo(collection, "a", first.revision)


@pytest.mark.parametrize(
    ("typed", "stored"),
    [
        ({"eventDate": "17.IV.1934"}, {"eventDate": "1934-04-17"}),
        ({"dwc:dateIdentified": "April 1934"}, {"dateIdentified": "1934-04"}),
        ({"eventDate": "1934-04-17/19", "countryCode": ""}, {"eventDate": "1934-04-17/19", "countryCode": None}),
        ({"countryCode": "no"}, {"countryCode": "NO"}),
        ({"countryCode": "Puerto Rico"}, {"countryCode": "PR", "country": "Puerto Rico"}),
        ({"countryCode": "russia"}, {"countryCode": "RU", "country": "Russia"}),
    ],
)
def test_a_typed_date_or_country_is_stored_in_standard_form(typed, stored):
    assert understood(typed) == stored


@pytest.mark.parametrize("date", ["3/4/1950", "5 May 34", "1934-04-31", "spring 1950"])
def test_a_typed_date_that_is_not_certain_is_refused(date):
    with pytest.raises(BadInput, match="Write it as"):
        understood({"eventDate": date})


@pytest.mark.parametrize("country", ["Congo", "Korea", "Nowhere"])
def test_a_typed_country_that_is_not_certain_is_refused(country):
    with pytest.raises(BadInput, match="countryCode"):
        understood({"countryCode": country})


def test_a_rollback_spares_what_others_did(stack, collection, ada, bo):
    add_records(stack, collection, **{name: {"locality": "Fell"} for name in "abc"})
    bo.correct(collection, "c", {"locality": "Bo's earlier"})
    for specimen_id in "aabc":
        ada.correct(collection, specimen_id, {"locality": f"Ada's {datetime.now(UTC)}"}, reviewed=True)
    bo.correct(collection, "b", {"locality": "Bo's later"})
    with pytest.raises(Forbidden):
        bo.roll_back(collection, "Ada")
    assert ada.wait(ada.roll_back(collection, "Ada", since=datetime.now(UTC))).done == 0
    job = stack.client.wait(stack.client.roll_back(collection, "Ada"))
    assert (job.result["changed"], job.result["kept"]) == (2, 1)
    assert values(stack, collection, "locality") == {"a": "Fell", "b": "Bo's later", "c": "Bo's earlier"}
    assert not any(each.reviewed_at for each in stack.client.specimens(collection))


def test_a_rollback_lifts_no_protection_and_voids_a_review_of_the_lost_values(stack, collection, ada, bo):
    add_records(stack, collection, a={"locality": "Fell"})
    ada.correct(collection, "a", {"locality": "Fen"}, protected=True)
    bo.correct(collection, "a", reviewed=True)
    ada.wait(ada.roll_back(collection, "Ada"))
    specimen = ada.specimen(collection, "a")
    assert (specimen.record["locality"], specimen.protected, specimen.reviewed_at) == ("Fell", True, None)


def test_a_bulk_edit_leaves_corrections_alone_unless_told(stack, collection, ada, bo):
    viola, poa = {"scientificName": "Viola biflora"}, {"scientificName": "Poa annua"}
    add_records(stack, collection, a=viola, b=viola, c=poa)
    bo.correct(collection, "b", {"habitat": "Fen"})
    job = ada.wait(ada.edit(collection, "Habitat", "Scree", genus="viola"))
    assert job.result == {"changed": 1, "unchanged": 0, "kept": 1}
    assert values(stack, collection, "habitat") == {"a": "Scree", "b": "Fen", "c": None}
    ada.wait(ada.edit(collection, "habitat", None, ids=["b"], overwrite=True))
    assert ada.wait(ada.edit(collection, "habitat", "Nowhere", ids=[])).done == 0
    assert values(stack, collection, "habitat") == {"a": "Scree", "b": None, "c": None}
    assert {it.holder: it.changes for it in ada.reviewers(collection)}.items() >= {"Ada": 2, "Bo": 1}.items()
    for term, value, cause in (("year", "spring", "whole number"), ("occurrenceID", "x", "one specimen")):
        with pytest.raises(BadInput, match=cause):
            ada.edit(collection, term, value)


def test_filters_ignore_case_accents_and_spelling_of_countries(stack, collection):
    add_records(
        stack,
        collection,
        a={"scientificName": "Viola biflora L.", "recordedBy": "Å. Løve", "countryCode": "NO", "eventDate": "1950-07"},
        b={"scientificName": "Viola palustris", "identifiedBy": "Å. Løve", "country": "Norway", "eventDate": "1961"},
        c={"family": "Poaceae", "typeStatus": "Isotypus", "countryCode": "SE"},
    )
    cases = [
        ({"genus": "VIOLA"}, "ab"),
        ({"species": "viola biflora (L.) Auct."}, "a"),
        ({"family": "poaceae"}, "c"),
        ({"collector": "love"}, "a"),
        ({"collector": "love 4711"}, "a"),
        ({"country": "nor"}, "ab"),
        ({"country": "Atlantis"}, ""),
        ({"type_status": "type"}, "c"),
        ({"year_from": 1951}, "b"),
        ({"year_to": 1950, "q": "viol"}, "a"),
        ({"has_image": True}, ""),
    ]
    for filters, ids in cases:
        assert "".join(each.id for each in stack.client.specimens(collection, **filters)) == ids, filters
    with pytest.raises(BadInput, match="colector"):
        list(stack.client.specimens(collection, colector="Berg"))


def test_a_batch_is_accepted_unseen_only_after_its_sample(stack, collection, ada, bo, add_clean):
    admin = stack.client
    for specimen_id in "abc":
        sure = add_clean(specimen_id).confidence
    admin.put_specimen(collection, "z-unreadable", sheet(0, 100))
    assert ada.queue(collection).ids == ["z-unreadable", "a", "b", "c"]

    with pytest.raises(BadInput, match="Nobody named 'Guest'"):
        admin.create_batch(collection, "Box 1", assignee="Guest")
    batch = admin.create_batch(collection, "Box 1", assignee="Ada", size=3).id
    assert (ada.queue(collection).ids, bo.queue(collection).ids) == (["a", "b", "c", "z-unreadable"], ["z-unreadable"])
    with pytest.raises(Conflict, match="already in a batch"):
        admin.create_batch(collection, "Box 2", ids=["a"])
    with pytest.raises(Conflict, match="Draw a sample"):
        admin.accept_unseen(collection, batch, list(sure))

    admin.draw_sample(collection, batch, 2)
    first, second = drawn = ada.queue(collection, batch=batch, sample=True).ids
    assert ada.queue(collection).sampled == drawn
    assert admin.draw_sample(collection, batch, 1).size == 2
    ada.correct(collection, first, reviewed=True)
    with pytest.raises(Conflict, match="still wait"):
        admin.accept_unseen(collection, batch, list(sure))
    wrong, *right = sorted(sure, key=lambda term: not term.startswith("record"))
    ada.correct(collection, second, {wrong: None}, reviewed=True)
    rates = {each.term: (each.checked, each.rate) for each in ada.sample(collection, batch).terms}
    assert rates == {wrong: (2, 0.5), **dict.fromkeys(right, (2, 0))}
    with pytest.raises(Conflict, match="not known"):
        admin.accept_unseen(collection, batch, ["sex"])

    [rest] = set("abc") - set(drawn)
    assert admin.wait(admin.accept_unseen(collection, batch, right)).result["kept"] == 1
    assert set(ada.history(collection, rest).accepted) == set(right)
    assert admin.wait(admin.accept_unseen(collection, batch, [wrong])).result["changed"] == 1
    assert admin.specimen(collection, rest).reviewed_by is None
    counts = admin.overview(collection)
    assert (counts.specimens, counts.reviewed, counts.unseen, counts.waiting, counts.doubtful) == (4, 2, 1, 1, 1)
    admin.dissolve_batch(collection, batch)
    assert admin.batches(collection) == []


@pytest.mark.parametrize(("checked", "wrong", "bound"), [(50, 0, 0.0714), (100, 10, 0.1744), (3, 3, 1)])
def test_the_bound_is_wilsons(checked, wrong, bound):
    assert error_rate("locality", checked, wrong).upper_bound == pytest.approx(bound, abs=1e-4)


def test_tiles_show_an_upright_tiff_at_full_resolution_but_no_protected_sheet(stack, collection, keys):
    image, file = Image.new("RGB", (1100, 600), "white"), io.BytesIO()
    image.paste("red", (1020, 0, 1100, 90))
    image.save(file, "TIFF", tiffinfo={274: 6})  # to be turned a quarter clockwise
    stack.client.put_specimen(collection, "a", file.getvalue())
    guest, path = Client(stack.url, keys["Guest"]), f"/v1/collections/{collection}/specimens/a/tiles"

    def tile(level, x=0, y=0):
        return Image.open(io.BytesIO(guest.request("GET", path, params={"level": level, "x": x, "y": y}).content))

    assert (tile(0).size, tile(8).size, tile(11).size, tile(11, 1, 2).size) == ((1, 1), (75, 138), (511, 511), (91, 81))
    assert tile(11, 1, 2).getpixel((45, 40)) == pytest.approx((255, 0, 0), abs=4)
    with pytest.raises(NotFound, match="no tile"):
        tile(12)
    stack.client.correct(collection, "a", protected=True)
    for refused in (lambda: tile(11), lambda: guest.history(collection, "a")):
        with pytest.raises(Forbidden):
            refused()


def test_the_app_needs_no_key_and_carries_a_strict_policy(stack):
    for path, media_type in (("/", "text/html"), ("/docs", "text/html"), ("/app/main.js", "text/javascript")):
        reply = stack.http.get(path, headers={"X-API-Key": ""})
        policy = reply.headers["content-security-policy"]
        assert reply.headers["content-type"].startswith(media_type)
        assert "default-src 'none'" in policy
        assert "unsafe" not in policy
    assert stack.http.get("/app/%2e%2e/app.py").status_code == 404
