import pytest

from tests.stack import sheet
from vasculum.reading import Reading
from vasculum_gateway.vouchervision import reply

ROUTE = "/compat/vouchervision/process"
SHARED = """collectorNumber verbatimCollectionDate collectionDate scientificName scientificNameAuthorship identifiedBy
    identifiedConfidence identifiedDate identifiedRemarks continent country stateProvince county locality
    decimalLatitude decimalLongitude verbatimCoordinates cultivated habitat specimenDescription additionalText"""
KEYS = {
    "OSC_Symbiota.yaml": "collector associatedCollectors family datum verbatimElevation associatedSpecies",
    "SLTPvM_default.yaml": "collectedBy collectionDateEnd minimumElevationInMeters maximumElevationInMeters",
}


def test_the_request_that_symbiota_sends(stack, web):
    web.pages["/a.jpg"] = sheet(0)
    asked = {
        "image_url": f"{web.url}/a.jpg",
        "engines": ["gemini"],
        "llm_model": "gemini",
        "prompt": "OSC_Symbiota.yaml",
    }
    answer = stack.http.post(f"{ROUTE}-url", json=asked | {"ocr_only": False}).json()
    fields = answer["formatted_json"]
    assert [fields[key] for key in ("scientificName", "collectionDate", "cultivated")] == [
        "Salix lanata",
        "1950-07-01",
        "",
    ]
    assert "Salix lanata" in answer["ocr"] and "Vasculum" in answer["ocr"]
    for costs in (answer["parsing_info"], *answer["ocr_info"].values()):
        assert costs["cost_in"] == costs["cost_out"] == 0
    uploaded = stack.http.post(ROUTE, files={"file": sheet(0)}, data={"ocr_only": "true"}).json()
    assert (uploaded["formatted_json"], uploaded["ocr"][:20]) == ("", answer["ocr"][:20])


@pytest.mark.parametrize("prompt", KEYS)
def test_both_field_sets_avoid_the_traps(prompt):
    record = {
        "eventDate": "1934-04/1934-05",
        "decimalLatitude": 0,
        "decimalLongitude": 9,
        "recordedBy": "A. Berg | K. Lund",
    }
    fields = reply(Reading(record=record), prompt, False)["formatted_json"]
    assert fields.keys() == {*SHARED.split(), *KEYS[prompt].split()}
    assert all(isinstance(value, str) for value in fields.values())
    assert (fields["collectionDate"], fields["decimalLatitude"]) == ("1934-04-00", "0")
    own = {"collector": "A. Berg", "associatedCollectors": "K. Lund", "collectedBy": "A. Berg; K. Lund"}
    assert all(fields.get(key, value) == value for key, value in (own | {"collectionDateEnd": "1934-05-00"}).items())


def test_an_error_has_the_key_that_callers_read(stack, web):
    causes = {
        "404": {"image_url": f"{web.url}/none"},
        "VASCULUM_SYMBIOTA_URL": {"image_url": "/a.jpg"},
        "image_url": {},
    }
    for cause, asked in causes.items():
        answer = stack.http.post(f"{ROUTE}-url", json=asked)
        assert (answer.status_code, cause in answer.json()["error"]) == (400, True)
