"""Sign-in and review, in a browser."""

import io
import re

from PIL import Image, ImageDraw
from playwright.sync_api import expect

from tests.stack import sheet

MARKUP = '<img src=x onerror="alert(1)"><script>alert(2)</script>'


def field(page, label):
    return page.get_by_label(label, exact=True)


def expect_sheet(page, specimen_id):
    expect(page.get_by_role("heading", name=specimen_id, exact=True)).to_be_visible()


def test_a_link_signs_in_and_leaves_no_key_in_the_address(page, stack, collection):
    page.goto(f"/#key={stack.key}")
    expect(page.get_by_role("link", name="Overview")).to_be_visible()
    assert page.evaluate("navigation.entries().map((entry) => entry.url)") == [f"{stack.url}/"]
    assert page.evaluate("localStorage.length") == 0
    other_tab = page.context.new_page()
    other_tab.goto("/")
    other_tab.get_by_role("button", name="Sign out").click()

    field(page, "Key").fill("not-a-key")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("unknown")
    field(page, "Key").fill(f" {stack.key} ")
    page.keyboard.press("Enter")
    expect(page.get_by_role("link", name="Overview")).to_be_visible()


def test_the_queue_is_worked_by_keyboard_alone(page, visit, stack, collection, keys, add_clean):
    add_clean("clean")
    stack.client.put_specimen(collection, "unreadable", sheet(0, 100))
    visit("review", keys["Ada"])
    expect_sheet(page, "unreadable")
    typed = {"Scientific name": "Carex nigra", "Collector": "K. Lund", "Number": "", "Date": "3/4/1934"}
    for label, text in (typed | {"Country": "Norway", "Locality": ""}).items():
        expect(field(page, label)).to_be_focused()
        page.keyboard.type(text)
        page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("Date: '3/4/1934' could be day or month first")
    expect(field(page, "Date")).to_be_focused()
    field(page, "Date").fill("3.IV.1934")
    page.keyboard.press("Enter")
    expect_sheet(page, "clean")

    page.keyboard.press("Control+z")
    expect_sheet(page, "unreadable")
    expect(field(page, "Collector")).to_have_value("K. Lund")
    assert stack.client.specimen(collection, "unreadable").reviewed_at is None
    page.keyboard.press("Control+Enter")
    expect_sheet(page, "clean")
    page.keyboard.press("Enter")
    expect(page.get_by_text("You accepted 2 sheets.")).to_be_visible()

    saved = stack.client.specimen(collection, "unreadable")
    assert (saved.reviewed_by, saved.record["genus"], saved.record["year"]) == ("Ada", "Carex", 1934)
    assert (saved.record["eventDate"], saved.record["countryCode"]) == ("1934-04-03", "NO")
    assert stack.client.specimen(collection, "clean").reviewed_by == "Ada"


def test_review_stops_at_a_misread_name_but_not_at_the_whole_text(page, visit, stack, collection, add_clean):
    stored = add_clean("a").model_dump(mode="json")
    misread = {"scientificName": "Salix lanata", "verbatimIdentification": "Sallx lenata", "verbatimLabel": "Sallx"}
    stored |= {"record": stored["record"] | misread, "corrected": {}, "disagreements": []}
    stored["sources"] = dict.fromkeys(stored["record"], "read")
    stored["confidence"] = dict.fromkeys(stored["record"], 1) | dict.fromkeys([*misread, "genus"], 0.5)
    page.route("**/specimens/a", lambda it: it.fulfill(json=stored) if it.request.method == "GET" else it.fallback())
    visit("review")
    expect(page.get_by_text("2 fields to check")).to_be_visible()
    page.keyboard.press("Enter")
    expect(field(page, "Name as written")).to_be_focused()
    page.keyboard.press("Control+d")
    expect(field(page, "Name as written")).to_have_value("Salix lanata")
    page.keyboard.press("Enter")
    expect(page.get_by_text("You accepted 1 sheet.")).to_be_visible()
    assert stack.client.specimen(collection, "a").corrected["verbatimIdentification"] == "Salix lanata"


def test_a_field_zooms_to_its_evidence_and_completes_names(page, visit, stack, collection):
    stack.client.put_specimen(collection, "a", sheet(0, 1000))
    names = [{"scientificName": "Salix lapponum", "family": "Salicaceae"}]
    page.route("**/v1/names?prefix=Salix+lap&*", lambda route: route.fulfill(json={"names": names}))
    visit("sheet", id="a")
    expect(page.locator(".viewer")).to_have_attribute("aria-busy", "false")
    field(page, "Scientific name").focus()
    share = (
        "document.querySelector('.mark')?.getBoundingClientRect().width / document.querySelector('.viewer').clientWidth"
    )
    page.wait_for_function(f"() => {share} > 0.2")  # of the whole sheet, the name is under a tenth
    expect(page.locator(".mark").first).to_be_in_viewport(ratio=1)

    field(page, "Scientific name").fill("Salix lap")
    expect(page.get_by_role("option", name="Salix lapponum")).to_be_visible()
    for key in ("ArrowDown", "Enter", "Control+s"):
        page.keyboard.press(key)
    expect(page.get_by_text("Saved.")).to_be_visible()
    record = stack.client.specimen(collection, "a").record
    assert (record["specificEpithet"], record["family"]) == ("lapponum", "Salicaceae")
    assert stack.client.complete_name("Zzzz") == []


def test_two_editors_never_overwrite_each_other_silently(page, visit, stack, collection, keys, bo):
    stack.client.put_specimen(collection, "a", record={"locality": "Fell"})
    visit("sheet", keys["Ada"], id="a")
    field(page, "Locality").fill("Ada's fen")
    bo.correct(collection, "a", {"locality": "Bo's moor", "habitat": "Heath"})
    save = page.get_by_role("button", name="Save", exact=True)
    save.click()
    expect(page.get_by_role("alert")).to_contain_text("Bo changed")
    expect(field(page, "Habitat")).to_have_value("Heath")
    save.click()
    expect(page.get_by_text("Choose between")).to_be_visible()
    assert bo.specimen(collection, "a").record["locality"] == "Bo's moor"

    page.get_by_role("button", name="Keep mine").click()
    save.click()
    page.get_by_text("History").click()
    latest = page.get_by_role("listitem").filter(has_text="Bo's moor → Ada's fen")
    expect(latest).to_contain_text("Ada")
    latest.get_by_role("button", name="Undo").click()
    expect(field(page, "Locality")).to_have_value("Bo's moor")


def test_a_duplicates_values_are_one_key_away(page, visit, stack, collection):
    gathering = {"recordedBy": "K. Lund", "recordNumber": "412", "eventDate": "1934-04-17"}
    stack.client.put_specimen(collection, "full", record=gathering | {"locality": "Above the ferry"})
    stack.client.put_specimen(collection, "bare", record=gathering)
    visit("sheet", id="bare")
    expect(page.get_by_role("region", name="Suggestion")).to_contain_text("Above the ferry")
    page.keyboard.press("F2")
    expect(field(page, "Locality")).to_have_value("Above the ferry")
    assert "locality" not in stack.client.specimen(collection, "bare").record


def test_markup_on_a_label_stays_text(page, visit, stack, collection):
    label, file = Image.new("RGB", (900, 240), "white"), io.BytesIO()
    ImageDraw.Draw(label).text((40, 40), "<img src=x onerror=alert(1)>\n<b>Carex</b> nigra", "black", font_size=50)
    label.save(file, "PNG")
    record = dict.fromkeys(("scientificName", "recordedBy", "locality"), MARKUP)
    read = stack.client.put_specimen(collection, MARKUP, file.getvalue(), record).reading.text
    stack.client.correct(collection, MARKUP, {"habitat": MARKUP})
    assert "<b>" in read

    visit("explore")
    page.get_by_role("link", name=re.compile("^<img")).click()
    expect_sheet(page, MARKUP)
    expect(field(page, "Locality")).to_have_value(MARKUP)
    expect(page.locator("pre")).to_have_text(read)
    expect(page.locator("ins")).to_have_text(MARKUP)
    expect(page.locator("main script, main b, img[src=x]")).to_have_count(0)


def test_a_read_key_gets_no_editing_and_no_protected_locality(page, visit, stack, collection, keys):
    stack.client.put_specimen(collection, "a", sheet(0, 100), {"locality": "Secret fen"})
    stack.client.correct(collection, "a", protected=True)
    visit("sheet", keys["Guest"], id="a")
    expect(page.get_by_text("Image withheld")).to_be_visible()
    expect(field(page, "Locality")).to_have_value("")
    expect(field(page, "Locality")).not_to_be_editable()
    expect(page.get_by_role("link", name="Review")).to_have_count(0)
    visit("sheet", id="absent")
    expect(page.get_by_role("alert")).to_contain_text("no specimen 'absent'")


def test_a_supervisor_assigns_samples_accepts_and_rolls_back(page, visit, stack, collection, add_clean):
    for specimen_id in "ab":
        add_clean(specimen_id)
    visit("supervise")
    page.get_by_role("button", name="New batch").click()
    field(page, "Name").fill("Box 7")
    page.get_by_label("Assign to").select_option("Ada")
    page.get_by_role("button", name="Create").click()
    page.get_by_role("link", name="Not drawn").click()
    field(page, "Sample size").fill("1")
    page.get_by_role("button", name="Draw the sample").click()
    accept = page.get_by_role("button", name="unseen on 1 sheet")
    expect(accept).to_be_disabled()
    page.get_by_role("link", name="Review the sample").click()
    expect(page.get_by_text("In a sample")).to_be_visible()
    expect(page.locator(".field.read > * :focus, .field.read > :focus")).to_have_count(
        1
    )  # a sure value gets a look too
    page.get_by_role("button", name="Accept and go on").click()
    page.get_by_role("link", name="See the error rates").click()

    rates = page.get_by_role("region", name="Random sample")
    expect(rates.get_by_role("row").last).to_contain_text("0.0%")
    for term in rates.get_by_role("checkbox").all():
        term.check()  # one sheet bounds no error rate, so none starts ticked
    accept.click()
    expect(page.get_by_text("1 sheet left the queue")).to_be_visible()
    assert stack.client.batches(collection)[0].assignee == "Ada"

    page.get_by_role("button", name="Roll back admin").click()
    page.get_by_role("button", name="Roll back", exact=True).click()
    expect(page.get_by_text("Rolled back 2 specimens")).to_be_visible()
    assert stack.client.overview(collection).waiting == 2
