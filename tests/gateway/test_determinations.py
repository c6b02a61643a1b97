import pytest

from vasculum_gateway import specimens
from vasculum_gateway.determinations import determinations

FIRST, LATEST, OTHER = "Poa alpina L.", "Poa glanca", "Poa glauca Vahl"
READING = {
    "record": {"scientificName": LATEST, "identifiedBy": "K. Lnnd"},
    "identifications": [{"scientificName": FIRST}, {"scientificName": LATEST, "identifiedBy": "K. Lnnd"}],
}


def history(corrected, supplied=None):
    row = specimens.new("c", "1")
    row.reading, row.supplied, row.corrected = READING, supplied or {}, corrected
    specimens.derive(row, ())
    return [(each["scientificName"], layer) for each, layer in determinations(row)], determinations(row)[-1][0]


@pytest.mark.parametrize(
    ("corrected", "after_the_first"),
    [
        ({"habitat": "Scree"}, [(LATEST, "read")]),
        ({"scientificName": OTHER}, [(OTHER, "corrected")]),
        ({"specificEpithet": "glauca"}, [("Poa glauca", "corrected")]),
        ({"scientificName": None}, []),
        ({"scientificName": FIRST}, [(LATEST, "read")]),
        ({"scientificName": OTHER, "previousIdentifications": LATEST}, [(LATEST, "read"), (OTHER, "corrected")]),
    ],
)
def test_a_misread_name_gives_way_and_an_earlier_one_stays(corrected, after_the_first):
    assert history(corrected)[0] == [(FIRST, "read"), *after_the_first]


def test_a_mended_determiner_is_in_the_history():
    names, last = history({"identifiedBy": "K. Lund"})
    assert (names, last["identifiedBy"]) == ([(FIRST, "read"), (LATEST, "corrected")], "K. Lund")


def test_correcting_the_herbariums_name_leaves_the_labels():
    names, _ = history({"scientificName": OTHER}, {"scientificName": "Festuca ovina"})
    assert names == [(FIRST, "read"), (LATEST, "read"), (OTHER, "corrected")]


def test_a_new_name_is_not_credited_to_the_last_determiner():
    _, last = history({"scientificName": OTHER, "previousIdentifications": LATEST, "dateIdentified": "2020"})
    assert last == {"scientificName": OTHER, "dateIdentified": "2020", "label": None}
