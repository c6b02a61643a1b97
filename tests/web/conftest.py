import os
import shutil
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.stack import sheet
from vasculum import Client
from vasculum.reading import SURE
from vasculum_gateway.catalogue.database import Catalogue
from vasculum_gateway.keys import Keys
from vasculum_gateway.settings import GatewaySettings

PATIENCE_MS = 120_000
OFF_THE_NETWORK = "gpu quic background-networking component-update sync"
ESSENTIAL = {
    "scientificName": "Poa annua",
    "recordedBy": "A. Berg",
    "recordNumber": "1",
    "eventDate": "1950-07-01",
    "countryCode": "NO",
    "locality": "Fell",
}


@pytest.fixture(scope="session")
def keys(stack):
    """Of two reviewers and a visitor."""
    store = Keys(Catalogue(GatewaySettings(data_dir=stack.data_dir)))
    return {name: store.create(name, role) for name, role in (("Ada", "write"), ("Bo", "write"), ("Guest", "read"))}


@pytest.fixture(scope="session")
def ada(stack, keys):
    return Client(stack.url, keys["Ada"])


@pytest.fixture(scope="session")
def bo(stack, keys):
    return Client(stack.url, keys["Bo"])


@pytest.fixture
def add_clean(stack, collection):
    """Adds a sheet and settles whatever the reader doubts, so that no test depends on how well it reads."""

    def add(specimen_id, seed=0):
        read = stack.client.put_specimen(collection, specimen_id, sheet(seed, 1000))
        lacking = {term: value for term, value in ESSENTIAL.items() if term not in read.record}
        doubted = {term: read.record[term] for term, confidence in read.confidence.items() if confidence < SURE}
        doubted.pop("verbatimLabel", None)  # it never needs a look
        return stack.client.correct(collection, specimen_id, lacking | doubted)

    return add


@pytest.fixture(scope="module")
def browser():
    found = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("the browser tests need chromium on PATH")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        flags = ["--no-first-run", *(f"--disable-{name}" for name in OFF_THE_NETWORK.split())]
        yield playwright.chromium.launch(executable_path=found, args=flags)


@pytest.fixture
def page(browser, stack):
    """Fails the test on a script error, a breach of the security policy, or a request with a key or to elsewhere."""
    faults = []
    with browser.new_context(base_url=stack.url, reduced_motion="reduce") as context:
        context.set_default_timeout(PATIENCE_MS)
        context.on("weberror", lambda error: faults.append(error.error))
        context.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        context.on("request", lambda it: (stack.url not in it.url or "vsc_" in it.url) and faults.append(it.url))
        yield context.new_page()
    assert not faults


@pytest.fixture
def visit(page, stack, collection):
    """Signs in by link, then opens a view of the test's collection."""

    def open_view(view, key=stack.key, collection=collection, **query):
        if page.url == "about:blank":
            page.goto(f"/#key={key}")
            expect(page.get_by_role("button", name="Sign out")).to_be_visible()
        page.goto(f"/#/{collection}/{view}?{urlencode(query)}")

    return open_view
