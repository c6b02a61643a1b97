import pytest
from hypothesis import given
from hypothesis import strategies as st

from vasculum.facts import date_span
from vasculum_gateway.layers import disagreements, merge, updated, updated_record

NAME = {
    "scientificName": "Carex nigra (L.) Reichard",
    "genus": "Carex",
    "specificEpithet": "nigra",
    "scientificNameAuthorship": "(L.) Reichard",
    "family": "Cyperaceae",
    "identifiedBy": "K. Lund",
}
DATE = {"eventDate": "1934-04-17", "year": 1934, "month": 4, "day": 17}
POINT = {"decimalLatitude": 60.5, "decimalLongitude": 10.5, "coordinateUncertaintyInMeters": 30}
PLACE = {"country": "Norway", "countryCode": "NO", "stateProvince": "Troms"}
POA = {"scientificName": "Poa alpina", "genus": "Poa", "specificEpithet": "alpina"}
LOW, HIGH = "minimumElevationInMeters", "maximumElevationInMeters"


@pytest.mark.parametrize(
    ("read", "supplied", "expected"),
    [
        (NAME, {"scientificName": "Poa alpina"}, POA),
        (NAME, {"genus": "Poa", "specificEpithet": "alpina"}, POA),
        (NAME, {"genus": "Poa"}, {"genus": "Poa", "scientificName": "Poa"}),
        (NAME, {"scientificName": "Carex nigra"}, NAME | {"scientificName": "Carex nigra"}),
        (NAME, {"scientificName": "Carex"}, NAME),
        (NAME, {"scientificName": "Carex L.", "scientificNameAuthorship": "L.", "taxonRank": "genus"}, NAME),
        (NAME, {"scientificName": "Carex sp.", "genus": "Carex", "specificEpithet": "sp."}, NAME),
        (NAME, {"scientificName": "Cyperaceae"}, NAME),
        (NAME, {"scientificName": "Unknown", "identifiedBy": "?", "genus": "indet."}, NAME),
        (DATE, {"year": 1960}, {"year": 1960, "eventDate": "1960"}),
        (DATE, {"year": 1934}, DATE),
        (DATE, {"eventDate": "1960-05"}, {"eventDate": "1960-05", "year": 1960, "month": 5}),
        (DATE, {"eventDate": "1960-05-30/1960-06-02"}, {"eventDate": "1960-05-30/1960-06-02", "year": 1960}),
        (DATE, {"eventDate": "0000-00-00"}, DATE),
        ({"eventDate": "1934", "year": 1934}, {"month": 4, "day": 17}, DATE),
        ({"month": 4, "day": 17}, {"eventDate": "1960"}, {"eventDate": "1960", "year": 1960}),
        ({}, {"year": 1934, "month": 4, "day": 31}, {"year": 1934, "month": 4, "day": 31, "eventDate": "1934-04"}),
        (POINT, {"decimalLatitude": 12}, {"decimalLatitude": 12}),
        (POINT, {"decimalLatitude": 0, "decimalLongitude": 0}, POINT),
        (PLACE, {"country": "Sweden"}, {"country": "Sweden"}),
        (PLACE, {"country": "NORWAY"}, PLACE | {"country": "NORWAY"}),
        ({"countryCode": "NO"}, {"country": "Sweden"}, {"country": "Sweden"}),
        ({"countryCode": "NO"}, {"country": "unknown"}, {"countryCode": "NO", "country": "unknown"}),
        ({LOW: 100, HIGH: 200}, {LOW: 900}, {LOW: 900}),
        ({LOW: 500}, {HIGH: 200}, {HIGH: 200}),
        ({}, {"recordNumber": "s.n."}, {"recordNumber": "s.n."}),
    ],
)
def test_supplied_values_win_without_joining_halves(read, supplied, expected):
    assert merge(read, supplied, {}).record == expected


@pytest.mark.parametrize(
    ("read", "corrected", "expected"),
    [
        (DATE, {"year": 1935}, DATE | {"eventDate": "1935-04-17", "year": 1935}),
        (DATE, {"day": None}, {"eventDate": "1934-04", "year": 1934, "month": 4}),
        (DATE, {"eventDate": None}, {}),
        (POA, {"genus": "Phleum"}, POA | {"scientificName": "Phleum alpina", "genus": "Phleum"}),
        (POA, {"specificEpithet": None}, {"scientificName": "Poa", "genus": "Poa"}),
        (POA, {"scientificName": None}, {}),
        (POA, {"genus": None}, {}),
        (NAME, {"scientificName": "Poa alpina"}, POA | {"identifiedBy": "K. Lund"}),
        (
            NAME,
            {"scientificNameAuthorship": "All."},
            NAME | {"scientificName": "Carex nigra All.", "scientificNameAuthorship": "All."},
        ),
        (POINT, {"decimalLatitude": 61}, {"decimalLatitude": 61, "decimalLongitude": 10.5}),
    ],
)
def test_a_correction_mends_what_hangs_on_it(read, corrected, expected):
    assert merge(read, {}, corrected).record == expected


def test_a_name_is_composed_of_its_supplied_parts():
    parts = {"genus": "Poa", "specificEpithet": "alpina", "infraspecificEpithet": "vivipara", "taxonRank": "variety"}
    merged = merge({}, parts | {"scientificNameAuthorship": "L."}, {})
    assert merged.record["scientificName"] == "Poa alpina var. vivipara L."
    assert merged.sources["scientificName"] == "supplied"


def test_a_later_correction_overtakes_an_earlier_one():
    both = updated("corrected", {"genus": "Phleum", "habitat": None}, {"scientificName": "Poa alpina"})
    assert both == {"scientificName": "Poa alpina", "habitat": None}
    both = updated("corrected", {"eventDate": "1934-04-17"}, {"year": 1935})
    assert merge({}, {}, both).record["eventDate"] == "1935-04-17"


def test_a_second_table_leaves_no_part_of_the_old_name():
    new = {"scientificName": "Poa alpina", "habitat": "unknown"}
    assert updated_record(NAME | {"habitat": "Scree"}, new) == {"scientificName": "Poa alpina", "habitat": "Scree"}


def test_only_real_differences_are_reported():
    read = NAME | PLACE | DATE | {"recordedBy": "A. Berg", "locality": "Fell"}
    same = {"scientificName": "Carex nigra", "recordedBy": "Berg, A.", "country": "NOR", "locality": "unknown"}
    assert disagreements(read, same, {}) == []
    found = disagreements(read, {"genus": "Poa", "specificEpithet": "alpina", "year": 1934}, {})
    assert {each.term for each in found} == {"scientificName", "genus", "specificEpithet"}


NAMES = st.sampled_from(["Poa alpina L.", "Poa annua", "Carex nigra var. juncea Fr.", "Carex", "Poaceae", "unknown"])
DATES = st.sampled_from(["1934-04-17", "1934-04", "1960", "1960-05-30/1960-06-02"])
IN_PARTS = {"genus": st.sampled_from(["Poa", "Salix"]), "specificEpithet": st.sampled_from(["alpina", "lanata"])}
DAYS = {"year": st.sampled_from([1934, 1999]), "month": st.sampled_from([4, 7]), "day": st.sampled_from([1, 17])}
LAYERS = st.builds(
    lambda name, date: name | date,
    st.fixed_dictionaries({"scientificName": NAMES}) | st.fixed_dictionaries({}, optional=IN_PARTS),
    st.fixed_dictionaries({"eventDate": DATES}) | st.fixed_dictionaries({}, optional=DAYS),
)


@given(st.lists(st.tuples(LAYERS, LAYERS, LAYERS), min_size=10, max_size=10))
def test_a_merged_record_never_contradicts_itself(cases):
    for read, supplied, corrected in cases:
        merged = merge(read, supplied, corrected)
        record = merged.record
        assert merged.sources.keys() == record.keys()
        assert corrected.items() <= record.items()
        if "genus" in record:
            assert record["scientificName"].startswith(f"{record['genus']} {record.get('specificEpithet', '')}".strip())
        if "year" in record:
            first, last = date_span(record["eventDate"])
            assert first.year == record["year"] == last.year
            assert first.month <= record.get("month", first.month) <= last.month


def test_mending_the_authors_punctuation_in_a_name_drops_the_misread_author():
    read = {"scientificName": "Poa alpina (Mart.", "scientificNameAuthorship": "(Mart."}
    assert "scientificNameAuthorship" not in merge(read, {}, {"scientificName": "Poa alpina (Mart.)"}).record
    assert "scientificNameAuthorship" in merge(read, {}, {"scientificName": "Poa alpina"}).record
