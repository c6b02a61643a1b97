"""Several labels on one sheet, barcodes, evidence, and text of any kind."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vasculum.darwin_core import TERMS
from vasculum.reading import SURE, Barcode, ReadingOptions
from vasculum_reader.page import Line, Page, Region

COLLECTORS = "FLORA OF NORWAY\nCarex flacca Schreb.\nBog 2 km south of Lom.\nColl. A. Berg 1204\n12 June 1987"
SECOND = "FLORA OF SWEDEN\nSalix arctica Pall.\nSlope above Abisko.\nColl. K. Holm 77\n3 July 1950"


def region(text, top=0.0, certainty=0.999):
    def line(row, n):
        offsets = [(k + 0.5) / len(row) for k in range(len(row))]
        return Line(row, (0.5, top + n / 100, 0.9, top + (n + 1) / 100), [certainty] * len(row), offsets)

    return Region([[line(row, n)] for n, row in enumerate(text.splitlines())], (0.5, top, 0.9, top + 0.1))


@pytest.fixture
def read(unlisted):
    def read(*labels, codes=(), **options):
        barcodes = [Barcode(text=code, format="Code128", box=(0, n / 9, 0.1, 0.9)) for n, code in enumerate(codes)]
        page = Page([region(text, n / 5) for n, text in enumerate(labels)], barcodes)
        return unlisted.interpret(page, ReadingOptions(**options))

    return read


def test_the_latest_slip_is_current_wherever_it_lies(read, parse):
    labels = ("Carex nigra (L.) Reichard\nDet. K. Lund, 3 May 2001", "Carex acuta L.\ndet. P. Marsh 1990", COLLECTORS)
    for reading in (read(*labels), parse("\n\n".join(labels)), parse("\n".join(labels))):
        assert [label.kind for label in reading.labels] == ["determination", "determination", "collector"]
        assert [
            (each.scientificName, each.identifiedBy, each.dateIdentified, each.label)
            for each in reading.identifications
        ] == [
            ("Carex flacca Schreb.", None, None, 2),
            ("Carex acuta L.", "P. Marsh", "1990", 1),
            ("Carex nigra (L.) Reichard", "K. Lund", "2001-05-03", 0),
        ]
        record = reading.record
        assert (record["specificEpithet"], record["identifiedBy"], record["eventDate"]) == (
            "nigra",
            "K. Lund",
            "1987-06-12",
        )
        assert record["previousIdentifications"] == "Carex flacca Schreb. | Carex acuta L., P. Marsh, 1990"


def test_a_mark_of_exclamation_confirms(read):
    record = read("! K. Lund 2001", COLLECTORS).record
    assert (record["specificEpithet"], record["identifiedBy"], record["dateIdentified"]) == (
        "flacca",
        "K. Lund",
        "2001",
    )


def test_a_name_that_a_slip_denies_is_not_current(read):
    record = read("Not Carex acuta!\n= Carex nigra (L.) Reichard\ndet. K. Lund 2001", COLLECTORS).record
    assert (record["specificEpithet"], record["previousIdentifications"]) == ("nigra", "Carex flacca Schreb.")


def test_undated_slips_that_disagree_are_not_sure(read):
    reading = read("Carex nigra (L.) Reichard\nDet. K. Lund", "Carex acuta L.\nDet. P. Marsh", COLLECTORS)
    assert reading.record["specificEpithet"] in ("nigra", "acuta")
    assert reading.confidence["scientificName"] < SURE
    assert "later name" in reading.warnings[0]


def test_a_slip_may_abbreviate_the_genus(read):
    record = read("C. nigra (L.) Reichard\nDet. K. Lund 2001", COLLECTORS).record
    assert (record["scientificName"], record["verbatimIdentification"]) == (
        "Carex nigra (L.) Reichard",
        "C. nigra (L.) Reichard",
    )


def test_the_typified_name_is_not_the_current_one(read):
    record = read("ISOTYPE of\nCarex bergii Holm", COLLECTORS).record
    assert (record["typeStatus"], record["typifiedName"]) == ("isotype of Carex bergii Holm", "Carex bergii Holm")
    assert record["specificEpithet"] == "flacca"


def test_two_specimens_are_flagged_and_not_mixed(read, parse):
    for reading in (read(COLLECTORS, SECOND), parse(f"{COLLECTORS}\n\n{SECOND}")):
        values = tuple(reading.record[term] for term in ("genus", "recordedBy", "recordNumber", "year", "countryCode"))
        assert values in (("Carex", "A. Berg", "1204", 1987, "NO"), ("Salix", "K. Holm", "77", 1950, "SE"))
        assert "more than one specimen" in reading.warnings[0]
    assert read(COLLECTORS, COLLECTORS).warnings == []


def test_barcodes(read):
    one = read(COLLECTORS, codes=["https://herbarium.example/id/XY0012345", "XY0012345"])
    assert (one.record["catalogNumber"], one.evidence["catalogNumber"].origin) == ("XY0012345", "barcode")
    assert "otherCatalogNumbers" not in one.record
    two = read(COLLECTORS, codes=["XY0012345", "XY0012346"])
    assert two.confidence["catalogNumber"] < SURE
    assert "more than one specimen" in two.warnings[0]


def test_a_scanning_firms_square_code_is_not_the_catalogue_number(unlisted):
    square = Barcode(text="ZZ00642337", format="DataMatrix", box=(0, 0, 0.1, 0.1))
    bars = Barcode(text="X01959596", format="Code39", box=(0.8, 0.9, 0.9, 1))
    regions = [region(COLLECTORS), region("UNIVERSITY HERBARIUM\nX01959596", 0.8)]
    for codes in ([square], [square, bars]):
        record = unlisted.interpret(Page(regions, codes), ReadingOptions()).record
        assert (record["catalogNumber"], record["otherCatalogNumbers"]) == ("X01959596", "ZZ00642337")


def test_a_slip_does_not_give_the_country(read):
    assert "countryCode" not in read("Carex nigra (L.) Reichard\nDet. K. Lund, Utrecht 1974").record


def test_a_scrawled_row_stays_out_of_a_printed_locality(unlisted):
    head, tail = "PLANTS OF CUBA\nCarex flacca Schreb.\nLocality: Vicinity of Baracoa,", "Coll. A. Berg 1204"
    rows = [*region(head).rows, *region("mear the Rivev Mid", certainty=0.7).rows, *region(tail).rows]
    record = unlisted.interpret(Page([Region(rows)]), ReadingOptions()).record
    assert record["locality"] == "Vicinity of Baracoa"


def test_a_mended_name_is_surer_than_its_words_as_read(listed):
    reading = listed.interpret(Page([region(COLLECTORS.replace("flacca", "flacco"))]), ReadingOptions())
    assert reading.record["specificEpithet"] == "flacca"
    assert reading.confidence["verbatimIdentification"] < min(SURE, reading.confidence["scientificName"])


def test_a_collection_sets_its_pattern(read):
    record = read(COLLECTORS, codes=["000987654", "XY-12345"], catalog_pattern=r"^XY-\d+$").record
    assert (record["catalogNumber"], record["otherCatalogNumbers"]) == ("XY-12345", "000987654")
    assert read(COLLECTORS, "XY-12345", catalog_pattern=r"XY-\d+").record["catalogNumber"] == "XY-12345"
    for pattern in ("(", "(a{9999}){9999}", "(" * 22 + "a" + ")+" * 22):
        with pytest.raises(ValueError, match="catalog_pattern"):
            ReadingOptions(catalog_pattern=pattern)


def test_each_term_has_its_confidence_and_its_place_on_the_sheet(read):
    reading = read(COLLECTORS)
    assert reading.record.keys() == reading.confidence.keys() == reading.evidence.keys()
    assert reading.evidence["recordNumber"].text == "1204"
    assert reading.evidence["recordNumber"].boxes == [pytest.approx((0.811, 0.03, 0.9, 0.04), abs=1e-3)]
    assert reading.confidence["eventDate"] >= SURE


def test_doubtful_ink_lowers_confidence(unlisted):
    clear, faint = (unlisted.interpret(Page([region(COLLECTORS, 0, each)]), ReadingOptions()) for each in (0.999, 0.6))
    assert faint.confidence.get("recordedBy", 0) < SURE <= clear.confidence["recordedBy"]


def test_a_faint_author_is_mended_by_the_checklist_or_left_out(listed, unlisted):
    name = Line("Carex flacca Sehrb", None, [0.999] * 13 + [0.5] * 5)
    page = Page([Region([[name], *region(COLLECTORS).rows[2:]])])
    names = [each.interpret(page, ReadingOptions()).record["scientificName"] for each in (listed, unlisted)]
    assert names == ["Carex flacca Schreb.", "Carex flacca"]


def test_a_point_of_the_compass_is_no_state(read):
    record = read("PLANTS OF CUBA\nCarex flacca Schreb.\nHILLS, NORTHERN SECTION, VINALES\nColl. A. Berg 1204").record
    assert (record["countryCode"], record.get("stateProvince")) == ("CU", None)


def test_a_ruler_reaches_no_field(unlisted):
    ruler = Region([[Line("Made in Germany 12 May 2001")]], kind="ruler")
    reading = unlisted.interpret(Page([ruler, Region([], kind="chart")]), ReadingOptions())
    assert (reading.record, [label.kind for label in reading.labels]) == ({}, ["ruler", "chart"])


def test_fields_from_another_engine(unlisted):
    label = {"verbatimIdentification": "Carex flacca Schreb.", "verbatimEventDate": "17.IV.1934", "country": "Norge"}
    slip = {"verbatimIdentification": "Carex Nigra (L.) Reichard", "dateIdentified": "2001"}
    fields = [{term: Line(text, None, [0.8] * len(text)) for term, text in each.items()} for each in (slip, label, {})]
    reading = unlisted.interpret_fields(fields, ReadingOptions())
    assert [reading.record[term] for term in ("specificEpithet", "eventDate", "countryCode")] == [
        "nigra",
        "1934-04-17",
        "NO",
    ]
    assert reading.confidence["eventDate"] == 0.8


PIECES = [
    *COLLECTORS.split(),
    *[
        "Det.",
        "!",
        "ISOTYPE",
        "×",
        "?",
        "=",
        "(",
        ")",
        "12°30'N",
        "5°E",
        "3/4/62",
        "²",
        "ß",
        "İ",
        "石",
        "var.",
        "Co.",
        "-",
        "m",
    ],
    "\n",
    "\t",
    "\f",
]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=40))
def test_any_text_gives_a_sound_reading(parse, listed, pieces):
    reading = parse(" ".join(pieces), listed)
    assert reading.record.keys() == reading.confidence.keys() <= set(TERMS)
    assert all(0 < each <= 1 for each in reading.confidence.values())
