import pytest

from tests.examples import run_examples
from tests.exchange.support import card, table, zipped
from tests.stack import sheet

PAGES = ["api.md", "importing.md", "exporting.md", "symbiota.md", "protected-localities.md", "backup.md"]


@pytest.mark.parametrize("page", PAGES)
def test_the_examples_run(stack, web, tmp_path, page):
    rows = [{"Barcode": "HB101", "Sammler": "A. Berg", "Date": "03/04/1950", "File": "HB101_a.png"}]
    files = {
        "sheet.jpg": sheet(0),
        "scans/HB101_a.png": card(70),
        "scans.zip": zipped({"HB102.png": card(71)}),
        "catalogue.csv": table(*rows),
        "portal.zip": zipped({"occurrences.csv": table({"id": "81", "catalogNumber": "HB101"})}),
    }
    (tmp_path / "scans").mkdir()
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    web.pages = {"/sheets/HB103.png": card(72), "/sheet.jpg": sheet(0), "/hook": b""}
    stack.client.put_collection("vascular")
    assert run_examples(page, stack, tmp_path, {"https://herbarium.example.org": web.url})
