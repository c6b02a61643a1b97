"""Adding, exploring and checking, in a browser."""

import random
import re
from urllib.parse import parse_qs

import pytest
from playwright.sync_api import expect

from tests.stack import sheet

SPECIES = ("Salix lanata", "Galium boreale", "Betula nana")
MISLABELLED = "s00"


def image(name, content):
    return {"name": name, "mimeType": "image/jpeg", "buffer": content}


def choose(page, *files):
    page.locator("input[type=file]").first.set_input_files(files)


@pytest.fixture(scope="module")
def named(stack):
    """Six sheets each of three species, too small to read. One willow is filed as a birch."""
    name = stack.client.put_collection("web-named").name
    for seed in (seed for seed in range(24) if seed % 4 < 3):
        record = {"scientificName": SPECIES[seed % 4 if seed else 2], "eventDate": str(1990 - 3 * seed)}
        stack.client.put_specimen(name, f"s{seed:02}", sheet(seed, 180), record)
    return name


def test_a_first_sheet_opens_beside_its_record(page, visit):
    visit("overview")
    expect(page.get_by_text("This collection is empty")).to_be_visible()
    page.get_by_role("link", name="Add sheets").click()
    choose(page, image("notes.jpg", b"not an image"))
    expect(page.get_by_role("alert")).to_contain_text("not a JPEG")
    choose(page, image("B100.jpg", sheet(0, 1000)))
    expect(page.get_by_label("Scientific name")).to_have_value(re.compile("^Salix lanata"))
    expect(page.locator(".viewer")).to_have_attribute("aria-busy", "false")


def test_a_folder_becomes_a_job_and_a_bad_sheet_fails_alone(page, visit, stack, collection, tmp_path):
    for name, content in {"a1.jpg": sheet(1, 100), "bad.jpg": b"no", "a2.jpg": sheet(2, 100), ".hidden": b""}.items():
        (tmp_path / name).write_bytes(content)
    visit("add")
    page.locator("input[webkitdirectory]").set_input_files(tmp_path)
    expect(page.get_by_text("2 created · 1 failed")).to_be_visible()
    expect(page.get_by_role("row", name="bad.jpg")).to_contain_text("not a JPEG")
    assert stack.client.overview(collection).with_image == 2


def test_a_table_is_previewed_imported_edited_and_exported(page, visit, stack, collection):
    table = "Catalog Number;Scientific Name;Wo\n001;Poa annua;Fen\n002;Poa alpina;Fell\n003;Carex nigra;Bog\n"
    visit("add")
    choose(page, {"name": "plants.csv", "mimeType": "text/csv", "buffer": table.encode()})
    page.get_by_label("Term for Wo").select_option("locality")
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_text("3 created")).to_be_visible()

    visit("explore")
    page.get_by_label("Genus").fill("poa")
    page.keyboard.press("Enter")
    expect(page.get_by_text("2 specimens")).to_be_visible()
    page.get_by_role("button", name="Select all").click()
    page.get_by_role("button", name="Edit a field").click()
    page.get_by_role("combobox", name="Field").select_option("recordedBy")
    page.get_by_label("New value").fill("K. Lund")
    page.get_by_role("button", name="Apply").last.click()
    expect(page.get_by_role("link", name="K. Lund")).to_have_count(2)
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_role("link", name="K. Lund")).to_have_count(0)

    visit("overview")
    with page.expect_download() as started:
        page.get_by_role("button", name="Darwin Core table").click()
    assert re.search("Fell.*Poa alpina|Poa alpina.*Fell", started.value.path().read_text(encoding="utf-8"))


def test_similar_sheets_sort_compare_and_follow_a_box(page, visit, named):
    visit("similar", collection=named, id="s01")
    hits = page.get_by_role("list", name="Similar sheets").get_by_role("link")
    expect(hits).to_have_count(17)
    expect(hits.first).to_contain_text("Galium boreale")
    expect(page.get_by_role("region", name="Suggested identification")).to_contain_text("Galium boreale")
    page.get_by_label("Sort by").select_option("date")
    expect(hits.first).to_contain_text("1924")

    page.get_by_role("button", name="Draw a box").click()
    stage = page.locator(".lasso").bounding_box()
    x, y = stage["x"] + stage["width"] / 2, stage["y"] + stage["height"] / 2
    page.mouse.move(x - 60, y - 90)
    page.mouse.down()
    page.mouse.move(x, y)
    with page.expect_response(re.compile(r"similar\?.*region=")) as search:
        page.mouse.up()
    left, top, *centre = map(float, parse_qs(search.value.url)["region"][0].split(","))
    assert search.value.ok
    assert centre == pytest.approx([0.5, 0.5], abs=0.01)
    assert 0.5 - left == pytest.approx(0.5 - top, abs=0.01)  # the box has the sheet's proportions

    hits.first.click()
    expect(page.locator(".viewer[aria-busy=false]")).to_have_count(2)
    page.keyboard.press("PageDown")
    expect(page.get_by_text("2 of 17")).to_be_visible()


def test_a_mislabel_is_dismissed_or_accepted(page, visit, stack, named):
    stack.client.correct(named, MISLABELLED, {"identifiedBy": "K. Lund"})
    visit("check", collection=named)
    finding = page.get_by_role("article", name=MISLABELLED)
    expect(finding.get_by_role("heading").first).to_contain_text("Filed as Betula nana, looks like Salix lanata")
    finding.scroll_into_view_if_needed()
    expect(finding.get_by_role("link", name="Betula nana")).to_have_count(4)  # itself, and three to compare it with
    for button in ("Dismiss", "Reopen", "Rename"):
        finding.get_by_role("button", name=button).click()
    expect(finding.get_by_role("status")).to_have_text("Accepted")
    record = stack.client.specimen(named, MISLABELLED).record
    assert (record["genus"], record["previousIdentifications"]) == ("Salix", "Betula nana, K. Lund")
    assert "identifiedBy" not in record
    finding.get_by_role("button", name="Undo").click()
    expect(finding.get_by_role("button", name="Rename")).to_be_visible()
    assert stack.client.specimen(named, MISLABELLED).record["genus"] == "Betula"


def test_duplicates_are_linked_under_one_name(page, visit, stack, collection):
    gathering = {"recordedBy": "S. Lindqvist", "recordNumber": "77", "eventDate": "1934-04-17"}
    first = stack.client.put_specimen(collection, "a", record=gathering | {"scientificName": "Poa annua"})
    stack.client.put_specimen(collection, "b", record=gathering | {"scientificName": "Poa supina"})
    visit("check", tab="duplicates")
    page.get_by_role("button", name="Link as Poa annua").click()
    expect(page.get_by_text("Accepted")).to_be_visible()
    record = stack.client.specimen(collection, "b").record
    assert record["specificEpithet"] == "annua"
    assert first.record["occurrenceID"] in record["associatedOccurrences"]


def test_the_next_page_of_findings_skips_none_after_some_were_settled(page, visit, stack, collection):
    for number in range(44):
        gathering = {"recordedBy": "U. Paged", "recordNumber": str(1 + number // 2), "eventDate": "1934-04-17"}
        stack.client.put_specimen(collection, f"{number:02}", record=gathering)
    visit("check", tab="duplicates")
    page.get_by_role("button", name="Dismiss").first.click()
    expect(page.get_by_text("Dismissed")).to_be_visible()
    page.get_by_role("button", name="Next").click()
    expect(page.get_by_role("article")).to_have_text([re.compile("Paged 21"), re.compile("Paged 22")])


def test_a_quadrat_has_its_species_marked(page, visit, named):
    visit("check", collection=named, tab="quadrat")
    choose(page, image("plot.jpg", sheet(1, 400)))
    page.get_by_role("button", name="Galium boreale").click()
    expect(page.locator(".tile").first).to_contain_text("%")


def test_the_map_names_its_colours_and_opens_a_sheet(page, visit, stack, named):
    visit("map", collection=named)
    expect(page.get_by_role("button", name="Galium 6")).to_be_visible()
    page.get_by_label("Colour by").select_option("decade")
    expect(page.get_by_role("button", name="1990s 1")).to_be_visible()
    laid_out = stack.http.get(f"/v1/collections/{named}/map").json()
    hover(page, laid_out["x"][1], laid_out["y"][1])
    expect(page.get_by_role("tooltip").locator("img")).to_be_visible()
    page.mouse.down()
    page.mouse.up()
    expect(page.get_by_role("region", name="Record")).to_be_visible()


def test_the_map_finds_one_sheet_among_100_000(page, visit, collection):
    chance, size = random.Random(0), 100_000
    column = {"names": ["One", "Two", "Three"], "codes": [number % 3 for number in range(size)]}
    x, y = ([0.9] + [round(chance.random() / 2, 4) for _ in range(size - 1)] for _ in "xy")
    large = {"ids": [f"n{n}" for n in range(size)], "x": x, "y": y, "year": [None] * size, "cluster": [0] * size}
    large |= dict.fromkeys(("family", "genus", "species", "country"), column)
    page.route("**/map?*", lambda route: route.fulfill(json=large))
    visit("map")
    expect(page.get_by_role("heading", name="100,000 sheets")).to_be_visible()
    hover(page, 0.9, 0.9)
    page.mouse.wheel(0, -900)
    page.mouse.down()
    page.mouse.up()
    expect(page).to_have_url(re.compile("id=n0$"))


def hover(page, x, y):
    box = page.locator("canvas").bounding_box()
    scale = 0.9 * min(box["width"], box["height"])
    page.mouse.move(box["x"] + box["width"] / 2 + (x - 0.5) * scale, box["y"] + box["height"] / 2 + (y - 0.5) * scale)


def test_the_reference_lists_every_route(page, stack):
    page.goto("/docs")
    routes = sum(map(len, stack.http.get("/openapi.json").json()["paths"].values()))
    expect(page.locator("h3 .chip")).to_have_count(routes)
    expect(page.locator("#correct_specimen")).to_contain_text("revision")
