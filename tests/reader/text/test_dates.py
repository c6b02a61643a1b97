from datetime import date

import pytest
from babel.dates import format_date
from hypothesis import given
from hypothesis import strategies as st

from vasculum.dates import ROMAN_MONTHS, parse_date

DAYS = st.dates(date(1700, 1, 1), date(2024, 12, 31))
WRITTEN = {
    "1934-04-17": "17IV1934|17.iv.1934|17/4 1934|4-17-1934|1934.IV.17|April 17th, 1934|17 Aprili 1934|19340417|17/4/934"
    "|1934-04-17T00:00:00.000+0000|4/17/1934 0:00|17 de abril de 1.934|1934年4月17日|17 апреля 1934 г.|IV-17-1934",
    "1891-09-01": "1er 7bre 1891|1. Septbr. 1891",
    "1950-06": "červen 1950|czerwiec 1950|juuni 1950",
    "1894-07-03": "18 3/7 94|18 3/VII 94.",
    "1950-05-05": "5/5/1950",
    "2009-04": "April 2009|IV.2009|4/2009|2009-04|2009-04-00|m. Aprili 2009",
    "1950": "1950|Spring 1950|anno 1950",
    "2006-10-10/2006-10-20": "10 to 20 Oct 2006|Oct. 10-20, 2006|10.-20.10.2006|10–20.X.2006|2006-10-10/20"
    "|10, 15, 20 Oct 2006",
    "1905-08-31/1905-09-20": "AUG. 31-SEPT. 20, 1905|31.VIII.-20.IX.1905|1905-08-31/1905-09-20|31.8.-20.9.1905",
    "1909-12-28/1910-01-03": "28 Dec - 3 Jan 1910|Dec. 28, 1909 to Jan. 3, 1910",
    "1903-03/1903-05": "March-May 1903|March, April and May, 1903",
    "1964/1968": "1964-68|1964-1968",
}


@pytest.mark.parametrize(("text", "iso"), [(text, iso) for iso, texts in WRITTEN.items() for text in texts.split("|")])
def test_written_dates(text, iso):
    assert parse_date(text).iso == iso


@pytest.mark.parametrize("text", ["", "s.d.", "31 June 1987", "before 1950", "1950s", "13/13/1950", "1 May 2999", "17"])
def test_not_dates(text):
    assert parse_date(text) is None


def test_a_century_is_settled_only_by_the_years_given():
    assert parse_date("20-Aug-18").terms() == {"month": 8, "day": 20}
    assert parse_date("20-Aug-18", earliest_year=1900).doubts == ("century",)
    assert parse_date("20-Aug-18", earliest_year=1950).iso == "2018-08-20"
    assert parse_date("Aug '85", earliest_year=1900).iso == "1985-08"


def test_an_order_is_settled_only_when_given():
    assert (parse_date("11/01/1930").iso, parse_date("11/01/1930").doubts) == ("1930", ("order",))
    assert parse_date("11/01/1930", "month-first").iso == "1930-11-01"
    assert parse_date("25/01/1930", "month-first").iso == "1930-01-25"


def test_a_range_keeps_the_parts_that_its_ends_share():
    assert parse_date("10-20 Oct 2006").terms() == {"eventDate": "2006-10-10/2006-10-20", "year": 2006, "month": 10}


@given(DAYS, st.sampled_from("en en_GB es pt fr de it nl sv nb da fi pl cs sk hu et ro tr ru".split()))  # noqa: SIM905
def test_any_day_in_any_language(day, language):
    assert parse_date(format_date(day, "long", language)).iso == day.isoformat()


@given(DAYS, st.sampled_from(["", ".", "-", "/", " ", ". "]))
def test_any_day_with_a_roman_month(day, mark):
    assert parse_date(mark.join([str(day.day), list(ROMAN_MONTHS)[day.month - 1], str(day.year)])).iso == str(day)


@given(st.text("0123456789²٣ ./-IVXMay'", max_size=24))
def test_any_text_gives_a_real_date_or_none(text):
    found = parse_date(text)
    for day in (found.start, found.end) if found else ():
        assert date(day.year or 2000, day.month or 1, day.day or 1)
