import json
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vasculum.api.imports import ImportOptions
from vasculum.api.specimens import CollectionSettings
from vasculum.errors import BadInput
from vasculum_gateway.exports.specify import specify_dates, split_name
from vasculum_gateway.exports.symbiota import bare_name, portal_dates
from vasculum_gateway.imports import cells
from vasculum_gateway.imports.columns import OTHER_TARGETS, match_columns
from vasculum_gateway.imports.entries import Layout, convert
from vasculum_gateway.imports.matching import number_in
from vasculum_gateway.imports.state import parse_state
from vasculum_gateway.imports.survey import Survey
from vasculum_gateway.records import NUMBER_RANGES, checked_record

LOW, HIGH = "minimumElevationInMeters", "maximumElevationInMeters"


def entries(*rows, **options):
    with closing(Survey([{"source": "row", "cells": row} for row in rows], ImportOptions(**options))) as survey:
        if survey.blockers:
            raise BadInput(survey.blockers[0])
        return [convert(survey.layout, row) for row in rows]


@pytest.mark.parametrize(
    ("header", "target"),
    [
        ("Catalog Number", "catalogNumber"),
        ("Catalog #", "catalogNumber"),
        ("SCIENTIFIC_NAME", "scientificName"),
        ("dwc:recordedBy", "recordedBy"),
        ("http://rs.tdwg.org/dwc/terms/eventDate", "eventDate"),
        ("1,10,2.locality.localityName", "locality"),
        ("Primary Collector (Last, First)", "recordedBy"),
        ("Coll. No.", "recordNumber"),
        ("Elevation (ft)", "elevation"),
        ("Latitude ''", "latitudeSeconds"),
        ("localitySecurity", "protected"),
        ("sheet_bar_code", "catalogNumber"),
        ("Year #1", "year"),
        ("Year #2", None),
        ("Filed as", None),
        ("Binned_latitude", None),
    ],
)
def test_headers_match_loosely(header, target):
    assert match_columns({header: ["x"]}, {}) == {header: target}


def test_the_better_header_wins_and_a_mapping_overrules():
    examples = {"Date": ["x"], "eventDate": ["x"], "Fund ort": ["x"]}
    assert match_columns(examples, {"FUND_ORT": "habitat"}) == {
        "Date": None,
        "eventDate": "eventDate",
        "Fund ort": "habitat",
    }
    with pytest.raises(BadInput, match="Did you mean locality"):
        match_columns(examples, {"Date": "localty"})
    with pytest.raises(BadInput, match="the columns are: Date"):
        match_columns(examples, {"Ort": "locality"})


@pytest.mark.parametrize(
    ("row", "record"),
    [
        ({"Barcode": "000435", "countryCode": "NA", "county": "NA"}, {"catalogNumber": "000435", "countryCode": "NA"}),
        ({"lat": "-12,5", "long": "45°30'W"}, {"decimalLatitude": -12.5, "decimalLongitude": -45.5}),
        ({"Longitude °": "- 77", "Longitude '": "30", "Longitude ''": "36"}, {"decimalLongitude": -77.51}),
        ({"lat": "0", "Lat min": "30 S"}, {"decimalLatitude": -0.5}),
        ({"elevation": "3320-3700 m"}, {LOW: 3320, HIGH: 3700}),
        ({"Elevation (ft)": "1000"}, {LOW: 304.8}),
        ({"Min Elevation": "1000", "Choice": "feet"}, {LOW: 304.8}),
        ({"year": "2006.0", "month": "9 - September", "day": "0"}, {"year": 2006, "month": 9}),
        ({"date": "1941-01-01 00:00:00", "End Date": "1941-02-03"}, {"eventDate": "1941-01-01/1941-02-03"}),
        ({"date": "1941-03-00"}, {"eventDate": "1941-03"}),
        ({"date": "17.IV.1934"}, {"eventDate": "1934-04-17"}),
        ({"genus": "Poa", "species": "alpina"}, {"genus": "Poa", "specificEpithet": "alpina"}),
        ({"species": "Poa alpina L."}, {"scientificName": "Poa alpina L."}),
        ({"collector": "A. Berg", "Other collectors": "K. Lund; T. Moe"}, {"recordedBy": "A. Berg | K. Lund | T. Moe"}),
        ({"determinations": "Poa alpina (current) ; Poa annua"}, {"scientificName": "Poa alpina"}),
        ({"locality": "'=Fell"}, {"locality": "=Fell"}),
    ],
)
def test_cells_become_darwin_core(row, record):
    (entry,) = entries(row)
    assert (entry.record, entry.warnings) == (record, [])


@pytest.mark.parametrize(
    ("row", "record", "cause"),
    [
        ({"lat": "91"}, {"verbatimLatitude": "91"}, "out of range"),
        ({"lat": "12 E"}, {"verbatimLatitude": "12 E"}, "wrong hemisphere"),
        ({"elevation": "1.200"}, {"verbatimElevation": "1.200"}, "thousands"),
        ({"elevation": "-9999"}, {"verbatimElevation": "-9999"}, "not a possible"),
        ({"elevation": "100", "Elevation Units": ""}, {"verbatimElevation": "100"}, "no unit"),
        ({"date": "17 April 04"}, {"verbatimEventDate": "17 April 04"}, "century"),
        ({"date": "18378"}, {"verbatimEventDate": "18378"}, "count of days"),
        ({"date": "1934-02-30"}, {"verbatimEventDate": "1934-02-30"}, "not a date"),
        ({"date": "1934-04-17", "year": "1943"}, {"eventDate": "1934-04-17"}, "contradicts"),
    ],
)
def test_a_doubtful_cell_is_kept_as_text_and_reported(row, record, cause):
    (entry,) = entries(row)
    assert entry.record == record
    assert cause in entry.warnings[0]


def test_the_whole_column_decides_the_order_of_day_and_month():
    def first(*rows, **options):
        return entries({"date": "03/04/1950", **rows[0]}, *rows[1:], **options)[0].record["eventDate"]

    assert first({}, {"date": "25/04/1950"}) == "1950-04-03"
    assert first({}, {"date": "4/25/1950 0:00"}) == "1950-03-04"
    assert first({"month": "3"}) == "1950-03-04"
    assert first({}, date_order="day-first") == "1950-04-03"
    with pytest.raises(BadInput, match=r"'03/04/1950'.*no other date.*date_order"):
        first({}, {"date": "1950-04-25"})
    with pytest.raises(BadInput, match="both ways"):
        first({}, {"date": "25/04/1950"}, {"date": "04/25/1950"})


@given(
    st.integers(0, 89),
    st.integers(0, 59),
    st.integers(0, 59),
    st.sampled_from(["{}°{}'{}\"S", "-{} {} {}", "S{}:{}:{}"]),
)
def test_degrees_minutes_and_seconds(whole, minutes, seconds, form):
    expected = -(whole + minutes / 60 + seconds / 3600)
    assert cells.degrees(form.format(whole, minutes, seconds), "NS") == pytest.approx(expected, abs=1e-6)


TARGETS = st.sampled_from([*OTHER_TARGETS, *NUMBER_RANGES, "eventDate", "dateIdentified", "recordedBy", "genus"])
JUNK = st.text(st.sampled_from("0123459-/.,;'° eEmSA\0²"), max_size=12).map(str.strip)


@given(st.lists(st.dictionaries(TARGETS, JUNK, max_size=8), min_size=10, max_size=10))
def test_any_cells_give_a_valid_record(rows):
    for row in rows:
        record = convert(Layout(targets={target: target for target in row}), row).record
        assert checked_record(record) == record


@pytest.mark.parametrize(
    ("name", "bare", "author"),
    [
        ("Carex nigra (L.) Reichard", "Carex nigra", "(L.) Reichard"),
        ("Carex nigra (L.) Reichard var. juncea (Fr.) Hyl.", "Carex nigra var. juncea", "(Fr.) Hyl."),
        ("Ficus elastica Hook. f. ex Benth.", "Ficus elastica", "Hook. f. ex Benth."),
        ("Salix ×rubens Schrank", "Salix × rubens", "Schrank"),
        ("Carex L.", "Carex", "L."),
        ("Carex sp.", "Carex", None),
    ],
)
def test_a_portal_gets_the_name_without_its_author(name, bare, author):
    assert bare_name({"scientificName": name}) == (bare, author)


def test_each_system_has_its_own_date_form():
    assert portal_dates("1934-04") == ("1934-04-00", None)
    assert portal_dates("1934-04-17/19") == ("1934-04-17", "1934-04-19")
    assert portal_dates("1934/1935") == ("1934-00-00", "1935-00-00")
    assert specify_dates("1934-04-17/1934-05", "dd/mm/yyyy") == ["17/04/1934", "05/1934"]
    assert specify_dates("1934", "mm/dd/yyyy") == ["1934", None]


@pytest.mark.parametrize(
    ("name", "parts"),
    [
        ("A. B. Berg", ("A. B.", "Berg")),
        ("M.S.Berg", ("M.S.", "Berg")),
        ("Berg, Anna", ("Anna", "Berg")),
        ("Berg A.", ("A.", "Berg")),
        ("J. van der Berg", ("J.", "van der Berg")),
        ("Berg", ("", "Berg")),
        ("A. Berg, K. Lund", ("", "A. Berg, K. Lund")),
    ],
)
def test_people_are_split_for_specify(name, parts):
    assert split_name(name) == parts


def test_a_cell_may_list_several_images():
    cell = f"a b.jpg{' ' * 1000}| c.tif ; d;1.png , https://herbarium.test/e,f.jpg"
    names = Layout(targets={"file": "image"}).image_names({"file": cell})
    assert names == ["a b.jpg", "c.tif", "d;1.png", "https://herbarium.test/e,f.jpg"]


def test_full_width_digits_are_digits():
    assert (cells.degrees("－３３．５", "NS"), cells.heights("１２００ｍ", None)) == (-33.5, (1200, None))


@pytest.mark.parametrize(
    "pattern",
    [
        *("(a{3000}){3000}", "(" * 22 + "a" + ")+" * 22, "(?x)(a{ 3 000}){ 3 000}", "(?au)a", "(a"),
        *("(?x)(a{3000})#\n{3000}", "(?x)(a{3#\n000}){3#\n000}"),
    ],
)
def test_a_name_pattern_that_would_take_all_memory_or_fail_is_refused(pattern):
    with pytest.raises(BadInput, match="name_pattern"):
        number_in("HB1.jpg", pattern)


def test_a_long_but_ordinary_name_pattern_works():
    assert number_in("scan HB-0001234_a.jpg", r"([A-Z]+-\d{7}|(?:\d{4}-)+\d{6})(?:_\w+)+") == "HB-0001234"
    assert number_in("P00012345.jpg", r"(B\d{9}|K\d{9}|P\d{8}|NY\d{8}|US\d{8}|W\d{7})") == "P00012345"


def test_a_stored_pattern_of_several_lines_still_opens():
    pattern = "(?x)\n  HB\\d{6}  # ours\n| O-V\\d{7}"
    assert CollectionSettings.model_validate({"reading": {"catalog_pattern": pattern}}).reading.catalog_pattern


@pytest.mark.parametrize(
    "damage",
    [
        {"reviewed_by": "A\0"},
        {"reviewed_at": "0001-01-01T00:00:00+23:00"},
        {"reading": {"confidence": {"year": float("nan")}}},
    ],
)
def test_an_archived_state_that_cannot_be_stored_fails_its_row(damage):
    state = {"id": "1", "occurrence_id": "u", "updated_at": "2020-01-01T00:00:00Z", "published": "0"}
    assert parse_state(json.dumps(state)).id == "1"
    with pytest.raises(BadInput, match="damaged"):
        parse_state(json.dumps(state | damage))
