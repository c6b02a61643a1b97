"""A collection's settings, its encoder and its archive, in a browser."""

from zipfile import ZipFile

import httpx
import pytest
from playwright.sync_api import expect

from tests.stack import sheet
from vasculum.errors import NotFound


def save(page, panel):
    with page.expect_response("**/v1/collections"):
        page.get_by_role("region", name=panel).get_by_role("button", name="Save").click()


def test_the_settings_reach_the_archive(page, visit, stack, collection):
    stack.client.put_specimen(collection, "a", record={"scientificName": "Poa alpina", "locality": "Secret fen"})
    visit("overview")
    page.get_by_role("link", name="settings", exact=True).click()
    page.get_by_label("Title").fill("Fell plants")
    page.get_by_label("Licence").select_option("CC-BY-4.0")
    save(page, "About the collection")
    page.get_by_label("one on each line").fill("Poa alpina\n\nNigritella\n")
    save(page, "Protected localities")
    expect(page.get_by_text("Protected now: 1 specimen")).to_be_visible()
    page.get_by_label("3/4/1950").select_option("day-first")
    save(page, "Reading labels")
    page.reload()
    expect(page.get_by_label("Licence")).to_have_value("CC-BY-4.0")
    settings = stack.client.collection(collection).settings
    assert (settings.protected_taxa, settings.reading.date_order) == (["Poa alpina", "Nigritella"], "day-first")

    visit("overview")
    for button, is_whole in (("Darwin Core Archive", False), ("Archive with images", True)):
        with page.expect_download() as started:
            page.get_by_role("button", name=button).click()
        assert started.value.url.startswith(stack.url)  # no blob in the browser's memory
        with ZipFile(started.value.path()) as archive:
            assert b"Fell plants" in archive.read("eml.xml")
            assert any(b"Secret fen" in archive.read(name) for name in archive.namelist()) == is_whole


def test_the_download_cookie_opens_nothing_but_an_export(stack, collection):
    with httpx.Client(base_url=f"{stack.url}/v1/collections/", cookies={"vasculum-download": stack.key}) as visitor:
        assert visitor.get(f"{collection}/export").status_code == 200
        for path in (collection, f"{collection}/specimens/export"):
            assert visitor.get(path).status_code == visitor.delete(path).status_code == 401


def test_the_encoder_is_changed_and_the_old_one_removed(page, visit, stack, collection):
    for seed in range(2):
        stack.client.put_specimen(collection, str(seed), sheet(seed, 100))
    other = stack.client.put_collection(f"{collection}-other").name
    stack.client.put_specimen(other, "0", sheet(0, 100))
    [old] = stack.client.indexes(collection)
    visit("settings")
    page.get_by_label("Another encoder").select_option("dinov2-small")
    page.get_by_role("button", name="Change to it").click()
    expect(page.get_by_role("row", name="dinov2-small")).to_contain_text("In use")
    page.get_by_role("row", name=old.model).get_by_role("button", name="Remove").click()
    page.get_by_role("dialog").get_by_role("button", name="Remove").click()
    expect(page.get_by_role("row", name=old.model)).to_have_count(0)
    visit("similar", id="0", everywhere="true")
    expect(page.get_by_text("they have another encoder")).to_contain_text(other)
    expect(page.get_by_role("list", name="Similar sheets").get_by_role("link").first).to_be_visible()


def test_an_administrator_deletes_a_sheet(page, visit, stack, collection):
    stack.client.put_specimen(collection, "a", record={"locality": "Fen"})
    visit("sheet", id="a")
    page.get_by_role("button", name="Delete…").click()
    page.get_by_role("button", name="Delete for good").click()
    expect(page.get_by_text("This collection is empty")).to_be_visible()


def test_a_collection_is_deleted_only_when_confirmed_and_spares_shared_images(page, visit, stack, collection, ada):
    other = stack.client.put_collection(f"{collection}-other").name
    stack.client.put_specimen(other, "kept", sheet(1, 101))
    stack.client.put_specimen(collection, "shared", sheet(1, 101))
    own = stack.client.put_specimen(collection, "own", sheet(2, 101)).images[0].sha256
    ada.correct(collection, "own", {"locality": "Fen"})
    stack.client.create_batch(collection, "Box 1")
    path = f"/v1/collections/{collection}"
    assert stack.http.delete(path).status_code == 409
    assert ada.http.delete(path, params={"specimens": 2}).status_code == 403

    visit("settings")
    page.get_by_role("button", name="Delete…").click()
    page.get_by_label("To confirm").fill(collection)
    page.get_by_role("button", name="Delete for good").click()
    expect(page).to_have_url(f"{stack.url}/#/")
    with pytest.raises(NotFound):
        stack.client.collection(collection)
    assert not list(stack.data_dir.glob(f"images/*/*/{own}*"))
    assert stack.client.image(other, "kept") == sheet(1, 101)
    assert stack.client.put_collection(collection).specimens == 0
