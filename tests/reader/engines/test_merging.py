"""Two engines' readings of one sheet."""

import pytest

from vasculum.reading import SURE, Evidence, Identification, Reading, ReadingOptions
from vasculum.settings import Settings
from vasculum_reader.engines.fields import interpret, value
from vasculum_reader.engines.merging import merge
from vasculum_reader.engines.support import same, support
from vasculum_reader.text import Interpreter


def reading(confidence, **record):
    return Reading(record=record, confidence=dict.fromkeys(record, confidence))


def merged(first, second, ceiling=1):
    return merge(first, second, "Donut", dict.fromkeys(second.record, ceiling))


def test_agreement_raises_confidence_whatever_the_punctuation():
    result = merged(reading(0.8, recordedBy="A. Berg"), reading(0.8, recordedBy="A.BERG"))
    assert result.record == {"recordedBy": "A. Berg"}
    assert result.confidence["recordedBy"] >= SURE
    assert not result.warnings


def test_agreement_does_not_settle_what_the_label_leaves_open():
    date = reading(0.8, eventDate="1950-03-04")
    assert merged(date, date, ceiling=0.8).confidence["eventDate"] == 0.8


def test_disagreement_goes_to_review_with_the_whole_fact_from_one_engine():
    first = reading(0.92, eventDate="1934-04-17", year=1934, month=4, day=17)
    result = merged(first, reading(0.97, eventDate="1984-04", year=1984, month=4))
    assert result.record == {"eventDate": "1984-04", "year": 1984, "month": 4}
    assert result.confidence["eventDate"] < SURE > result.confidence["year"]
    assert "1934-04-17" in result.warnings[0] and "1984-04" in result.warnings[0]
    assert first.record["year"] == 1934


def test_a_disputed_county_leaves_the_country_sure():
    result = merged(reading(0.95, countryCode="US", county="Lake"), reading(0.9, countryCode="US", county="Lane"))
    assert result.record["county"] == "Lake"
    assert result.confidence["county"] < SURE <= result.confidence["countryCode"]


def test_what_rests_on_a_disputed_term_is_doubted_too():
    result = merged(reading(0.95, countryCode="US", stateProvince="Georgia"), reading(0.7, countryCode="GE"))
    assert result.confidence["stateProvince"] < SURE


def test_a_barcode_outweighs_any_model():
    first = reading(0.99, catalogNumber="00123")
    first.evidence["catalogNumber"] = Evidence(origin="barcode", text="00123")
    result = merged(first, reading(1, catalogNumber="00128"))
    assert (result.record, result.confidence) == (first.record, first.confidence)


def test_gaps_are_filled_but_not_with_guesses():
    second = reading(0.7, scientificName="Poa annua L.", verbatimElevation="12")
    second.confidence["verbatimElevation"] = 0.2
    second.identifications = [Identification(scientificName="Poa annua L.", label=3)]
    result = merged(reading(0.95, recordedBy="A. Berg"), second)
    assert result.record == {"recordedBy": "A. Berg", "scientificName": "Poa annua L."}
    assert result.identifications == [Identification(scientificName="Poa annua L.")]


@pytest.mark.parametrize("one, other", [(12.5, -12.5), ("1-23", "12-3"), ("Carex nigra", "Carex nigrita")])
def test_values_that_differ(one, other):
    assert not same(one, other)


def test_support_forgives_a_misread_letter_but_no_digit():
    assert support("Eriophorum vaginatum", "Eriophorum vaginatuin L.") == 1
    assert support("17 May 1934", "17 May 1984") < 1
    assert support("Carex", "ex") == support("Ленинград", "Leningrad") == 0


def test_parts_of_a_date_and_bare_metres_are_understood_but_not_called_verbatim():
    parts = {"day": "6", "month": "7", "year": "1910", "minimumElevationInMeters": "850", "locality": "Monte Pisano"}
    fields = {term: value(text, 0.97) for term, text in parts.items()}
    record = interpret(Interpreter(Settings()), [fields], ReadingOptions()).record
    assert (record["eventDate"], record["minimumElevationInMeters"]) == ("1910-07-06", 850)
    assert not record.keys() & {"verbatimEventDate", "verbatimElevation", "verbatimLabel"}
