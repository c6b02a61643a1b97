"""Names, dates, collectors and gatherings, as catalogues write them."""

from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vasculum import facts
from vasculum.collectors import Collector, collecting_number, first_collector
from vasculum.taxa import taxon_of
from vasculum_gateway.curation.gatherings import conflicting_names, gathering_of, group_gatherings


@pytest.mark.parametrize(
    ("record", "expected"),
    [
        ({"scientificName": "CAREX NIGRA", "family": "CYPERACEAE"}, ("Cyperaceae", "Carex", "Carex nigra")),
        ({"scientificName": "Isoëtes lacustris var. x L."}, ("", "Isoetes", "Isoetes lacustris")),
        ({"scientificName": "Isoe\u0308tes lacustris"}, ("", "Isoetes", "Isoetes lacustris")),
        ({"scientificName": "Oxalis pes-caprae L."}, ("", "Oxalis", "Oxalis pes-caprae")),
        ({"scientificName": "Carex cf. nigra"}, ("", "Carex", "")),
        ({"genus": "Carex", "specificEpithet": "sp."}, ("", "Carex", "")),
        ({"scientificName": "Poaceae"}, ("Poaceae", "", "")),
        ({"scientificName": "Indet."}, ("", "", "")),
    ],
)
def test_taxa(record, expected):
    assert taxon_of(record) == expected


@pytest.mark.parametrize(
    "written",
    [
        "A. Berg",
        "Berg, A.; Lund, K.",
        "Anna Berg & Karl Lund",
        "BERG A",
        "Berg, AB",
        "A. Berg, K. Lund",
        "Dr. A. Bérg Jr.",
    ],
)
def test_spellings_of_one_collector(written):
    assert first_collector(written).may_be(Collector("berg", "a"))
    assert not first_collector(written).may_be(Collector("berg", "k"))


@pytest.mark.parametrize("written", ["1234", "01234", "No. 1234", "nº 1234", "1.234", "1234.0", "Nee 1234", "MN-1234"])
def test_spellings_of_one_number(written):
    assert collecting_number(written, Collector("nee", "m")) == ("", 1234, "")


@pytest.mark.parametrize("written", ["s.n.", "S/N", "sn", "", "0", "s.n. 1934", "Nee s.n.", "?"])
def test_what_numbers_nothing(written):
    assert collecting_number(written, Collector("nee", "m")) is None


def test_gatherings():
    sheets = {
        "a": ("A. Berg", "12", "1934-04-17"),
        "month only": ("Berg, Anna | Lund, K.", "012", "1934-04"),
        "other day": ("A. Berg", "12", "1934-06-01"),
        "fits both days": ("A. Berg", "12", "1934"),
        "other Berg": ("K. Berg", "12", "1934-04-17"),
        "other part": ("A. Berg", "12b", "1934-04-17"),
        "undated": ("A. Berg", "12", ""),
        **dict.fromkeys(("s.n. 1", "s.n. 2"), ("A. Berg", "s.n.", "1934-04-17")),
        **dict.fromkeys(("anonymous 1", "anonymous 2"), ("Collector unknown", "12", "1934-04-17")),
    }
    terms = ("recordedBy", "recordNumber", "eventDate")
    groups = group_gatherings((name, dict(zip(terms, values, strict=True))) for name, values in sheets.items())
    assert [members for _, members in groups] == [["a", "month only"]]


def test_only_contradicting_names_conflict():
    def named(*names):
        return conflicting_names({"scientificName": name} for name in names)

    assert named("Carex nigra L.", "Carex nigra (L.) Reichard", "Carex sp.", "") == []
    assert named("Carex nigra", "Poa") == ["Carex nigra", "Poa"]


@given(st.dates(date(1500, 1, 1), date(2100, 1, 1)))
def test_a_day_lies_within_its_month_and_year(day):
    for text in (day.isoformat(), day.isoformat()[:7], str(day.year), f"{day}T10:00", f"{day}/{day.day:02}"):
        first, last = facts.date_span(text)
        assert first <= day <= last
        assert (last - first).days <= {4: 365, 7: 30}.get(len(text), 0)


TERMS = "recordedBy recordNumber eventDate year month scientificName family typeStatus decimalLatitude decimalLongitude"


@given(st.dictionaries(st.sampled_from(TERMS.split()), st.text() | st.text("0123456789-/., &Aan") | st.integers()))
def test_no_record_is_a_fault(record):
    gathering = gathering_of(record)
    assert gathering is None or (gathering.collector.surname and gathering.number.serial > 0)
    assert taxon_of(record).species.startswith(taxon_of(record).genus) or not taxon_of(record).species
    assert facts.position(record) is None or abs(facts.position(record)[0]) <= 90
    assert facts.type_words(record) == [] or "type" in facts.type_words(record)
