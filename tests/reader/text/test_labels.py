"""Whole labels, written for these tests, through the shipped tagger."""

import json

import pytest

TEMPLATE = "HERBARIUM\nCarex nigra (L.) Reichard\nAlong the river, 2 km north of the old mill.\n{}"
EVENT = "\nColl. A. Berg 1204\n12 June 1987"


def holds(record, expected):
    found = {term: record.get(term) for term in expected}
    return found == {term: pytest.approx(v, abs=1e-3) if isinstance(v, float) else v for term, v in expected.items()}


def test_the_values_that_other_systems_get_wrong(shared, parse, listed):
    cases = map(json.loads, (shared / "cases/label-values.jsonl").read_text(encoding="utf-8").splitlines())
    for case in cases:
        records = [
            parse(case["text"], listed).record,
            *([] if "checklist" in case["kind"] else [parse(case["text"]).record]),
        ]
        assert all(holds(record, case["expect"]) for record in records), (case["kind"], records)


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("Coll. A. Berg 1204\nSummer 1921", {"eventDate": "1921"}),
        ("Coll. A. Berg 1204\n1890-91", {"eventDate": "1890/1891"}),
        ("Coll. A. Berg 1204\n3.xi.1902", {"eventDate": "1902-11-03"}),
        ("Coll. A. Berg 1204\n7 Sept. '62", {"eventDate": None, "month": 9, "day": 7}),
        ("Coll. A. Berg 1204\n03.04.1950", {"eventDate": "1950"}),
        ("Coll. A. Berg 1204\n14 juillet 1921", {"eventDate": "1921-07-14"}),
        ("Coll. A. Berg 1204\n28 June - 2 July 1975", {"eventDate": "1975-06-28/1975-07-02"}),
        ("Coll. A. Berg 1204\nDet. K. Lund, 3 May 2001", {"eventDate": None, "dateIdentified": "2001-05-03"}),
        ("Coll. A. Berg s.n.\n12 June 1987", {"recordedBy": "A. Berg", "recordNumber": "s.n."}),
        (
            "Leg. Berg, A.; Lund, K. No. 87-12b\n12 June 1987",
            {"recordedBy": "Berg, A. | Lund, K.", "recordNumber": "87-12b"},
        ),
        ("Coll. A. Berg 1204 e K. Lund\n12 June 1987", {"recordedBy": "A. Berg | K. Lund", "recordNumber": "1204"}),
        ("Coll.: A. BERG\tDet. K. LUND\n12 June 1987", {"recordedBy": "A. BERG", "identifiedBy": "K. LUND"}),
        ("Coll. A. Berg No. 12^4\n12 June 1987", {"recordNumber": None}),
        ("Coll. A. Berg 1204\n11/8-1998", {"eventDate": "1998-08-11"}),
        ("STEWART HOLM\nA. BERG\tCOLLECTORS\n12 June 1987", {"recordedBy": "STEWART HOLM | A. BERG"}),
        ("A. Berg 1204, with J. van der Meer\n12 June 1987", {"recordedBy": "A. Berg | J. van der Meer"}),
        ("UTM 56H 334873E 6252266N" + EVENT, {"decimalLatitude": -33.857, "decimalLongitude": 151.215}),
        ("MGRS 32V NM 97800 43100" + EVENT, {"decimalLatitude": 59.914, "verbatimCoordinateSystem": "MGRS"}),
        ("18,45° N 69,30° O" + EVENT, {"decimalLatitude": 18.45, "decimalLongitude": -69.3}),
        ("45°30'N 122°15'W (NAD27)" + EVENT, {"geodeticDatum": "NAD27", "coordinatePrecision": 0.01667}),
        ("19°17'45\", 52°24'22\"" + EVENT, {"decimalLatitude": None}),
        ("T3S R12E Sec. 4" + EVENT, {"decimalLatitude": None, "verbatimCoordinates": "T3S R12E Sec. 4"}),
        ("Altitud 2.850 msnm" + EVENT, {"minimumElevationInMeters": 2850}),
        ("Elev. 5000-6000 feet" + EVENT, {"minimumElevationInMeters": 1524, "maximumElevationInMeters": 1829}),
        ("Alt. -28 m" + EVENT, {"minimumElevationInMeters": -28}),
        ("Tree 80 ft., 300 m N of the church." + EVENT, {"minimumElevationInMeters": None}),
        ("Dredged, 300 m off the island." + EVENT, {"minimumElevationInMeters": None}),
        ("Collector unknown\n12 June 1987", {"recordedBy": None}),
        ("200 ft. above the river." + EVENT, {"minimumElevationInMeters": None}),
        ("À 300 m du refuge." + EVENT, {"minimumElevationInMeters": None}),
        ("A 1200 m de altitud." + EVENT, {"minimumElevationInMeters": 1200}),
        ("pH 5.52, 12.75 °C" + EVENT, {"decimalLatitude": None}),
        ("Canada thistle abundant." + EVENT, {"countryCode": None}),
        ("12°30'S 72°15'W ± 500 m" + EVENT, {"minimumElevationInMeters": None, "decimalLatitude": -12.5}),
        ("Tree 25 m high, 40 cm dbh." + EVENT, {"minimumElevationInMeters": None}),
        ("Árbol de 12 m de altura." + EVENT, {"minimumElevationInMeters": None}),
        ("Growing with Salix arctica and Betula nana." + EVENT, {"associatedTaxa": "Salix arctica | Betula nana"}),
        ("Common name: black sedge" + EVENT, {"vernacularName": "black sedge"}),
        ("Cultivated." + EVENT, {"degreeOfEstablishment": "cultivated"}),
        ("Weed in cultivated field." + EVENT, {"degreeOfEstablishment": None}),
    ],
)
def test_each_kind_of_value(parse, rows, expected):
    record = parse(TEMPLATE.format(rows)).record
    assert holds(record, expected | {"genus": "Carex"}), record


@pytest.mark.parametrize(
    ("text", "code", "who", "when"),
    [
        (
            "Flora von Bayern\nViola canina L.\nWaldrand 2 km südlich Murnau, 700 m\n3.5.1961 leg. H. Brandl",
            "DE",
            "H. Brandl",
            "1961-05-03",
        ),
        (
            "HERBIER J. MOREAU\nViola canina L.\nSavoie: bois près de Modane\n12 mai 1908\nLeg. P. Garnier",
            "FR",
            "P. Garnier",
            "1908-05-12",
        ),
        (
            "PLANTAS DE MÉXICO\nViola canina L.\nOaxaca, 5 km al N de Ixtlán\nCol. R. Soto 512\n4/8/1981",
            "MX",
            "R. Soto",
            "1981-08-04",
        ),
        (
            "Viola canina L.\nSmåland: Växjö socken, vid vägen\n6/7 1923\nErik Lindqvist",
            "SE",
            "Erik Lindqvist",
            "1923-07-06",
        ),
        ("Viola canina L.\nBohemia: in pratis prope Tabor\nMajo 1899. leg. J. Novak", "CZ", "J. Novak", "1899-05"),
        (
            "FLORA OF CEYLON\nViola canina L.\nNear Hakgala\nColl. T. Perera 88\n2 May 1931",
            "LK",
            "T. Perera",
            "1931-05-02",
        ),
        (
            "Plants of Georgia\nViola canina L.\nClarke County: near Athens\nT. Hale 88\n2 May 1931",
            "US",
            "T. Hale",
            "1931-05-02",
        ),
        ("Viola canina L.\nUSA, Puerto Rico. Near Maricao.\nT. Hale 88\n2 May 1931", "PR", "T. Hale", "1931-05-02"),
        ("Flora Suecica\nViola canina L.\nVid vägen.\n2/5 1931 leg. E. Holm", "SE", "E. Holm", "1931-05-02"),
        ("FLORA HELLENICA\nViola canina L.\nAbove the village.\nT. Hale 88\n2.5.1931", "GR", "T. Hale", "1931-05-02"),
        (
            "Flora Polski\nViola canina L.\nKoło Olkusza\n2 maja 1931 r.\nZebrał: J. Nowak\nOznaczył: A. Wójcik",
            "PL",
            "J. Nowak",
            "1931-05-02",
        ),
        (
            "Viola canina L.\nMorava, okr. Vyškov: louka u obce Drnovice\nDne 2. 5. 1931\nSbíral: J. Novák",
            "CZ",
            "J. Novák",
            "1931-05-02",
        ),
        (
            "Plants of Jamaica\nViola canina L.\nST. THOMAS PARISH: near Bath.\nT. Hale 88\n2 May 1931",
            "JM",
            "T. Hale",
            "1931-05-02",
        ),
        ("Flora of the Virgin Islands\nViola canina L.\nT. Hale 88\n2 May 1931", None, "T. Hale", "1931-05-02"),
        ("Plants of Yugoslavia\nViola canina L.\nOn a hill.\nT. Hale 88\n2 May 1931", None, "T. Hale", "1931-05-02"),
    ],
)
def test_languages_and_countries(parse, text, code, who, when):
    record = parse(text).record
    assert holds(record, {"specificEpithet": "canina", "countryCode": code, "recordedBy": who, "eventDate": when}), (
        record
    )


def test_a_word_that_is_also_a_town_gives_no_country(parse):
    assert "countryCode" not in parse(TEMPLATE.format(EVENT)).record


@pytest.mark.parametrize(
    ("written", "name", "qualifier"),
    [
        ("Carex aff. nigra", "Carex nigra", "aff. nigra"),
        ("Carex ? nigra", "Carex nigra", "? nigra"),
        ("cf. Carex nigra", "Carex nigra", "cf. Carex"),
        ("Carex nigra (L<, x Rei./.ard", "Carex nigra (L.) Reichard", None),
        ("Carex flacca (L<, x Ho./.m", "Carex flacca", None),
        ("Carex bergii n. sp.", "Carex bergii", None),
        ("Carex nigra s.l.", "Carex nigra", None),
        ("Carex nigra x flacca", "Carex nigra × flacca", None),
        ("Carex nigra 'Variegata'", "Carex nigra 'Variegata'", None),
    ],
)
def test_doubts_and_hybrids(parse, listed, written, name, qualifier):
    record = parse(f"HERBARIUM\n{written}\nBog south of the lake.{EVENT}", listed).record
    assert (record["scientificName"], record.get("identificationQualifier")) == (name, qualifier)


@pytest.mark.parametrize("text", ["[…] 12.VII.1965", "[…]\nCarex nigra (L.) Reichard\n[…]\n[…] 12.VII.1965"])
def test_a_label_in_another_script_keeps_its_date(parse, text):
    assert holds(parse(text).record, {"eventDate": "1965-07-12", "recordedBy": None, "dateIdentified": None})


def test_a_point_in_another_land_is_left_out(parse):
    reading = parse(f"PLANTS OF CUBA\nCarex nigra (L.) Reichard\nNear Moa. 48°39'N, 74°57'W{EVENT}")
    assert holds(reading.record, {"decimalLatitude": None, "verbatimCoordinates": "48°39'N, 74°57'W"})
    assert "outside the country" in reading.warnings[0]


def test_a_checklist_of_other_plants_does_not_empty_a_clear_name(parse, listed):
    record = parse(f"LICHENS OF NORWAY\nCetraria islandica (L.) Ach.\nOn a ridge south of Lom.{EVENT}", listed).record
    assert record["scientificName"] == "Cetraria islandica (L.) Ach."


def test_a_doubtful_date_warns_until_the_collection_or_the_sheet_decides(parse):
    text = TEMPLATE.format("Coll. A. Berg 1204\n3/4/62")
    assert len(parse(text).warnings) == 2
    decided = parse(text, date_order="month-first", earliest_year=1900)
    assert (decided.record["eventDate"], decided.warnings) == ("1962-03-04", [])
    assert parse(f"{text}\nDet. A. Berg, 25/4/1963").record["eventDate"] == "1962-04-03"
