import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyproj import Proj

from vasculum.errors import BadInput
from vasculum_reader.training.gazetteer import own_lists
from vasculum_reader.values.catalogue import catalog_number, find_by_pattern
from vasculum_reader.values.coordinates import parse_coordinates
from vasculum_reader.values.elevation import parse_elevation
from vasculum_reader.values.gazetteer import gazetteer
from vasculum_reader.values.people import split_people
from vasculum_reader.values.status import is_cultivated, type_status
from vasculum_reader.values.words import key


@pytest.mark.parametrize(
    ("text", "point"),
    [
        ("34d 12m 30s N, 118d 05m 00s W", (34.2083, -118.0833)),
        ("34d12m30sS 18d05m00sE", (-34.2083, 18.0833)),
        ("34 deg 12 min 30 sec N 118 deg 5 min W", (34.2083, -118.0833)),
        ("18°27'N, 69°18'Oeste", (18.45, -69.3)),
        ("12,5344° Sur 69,049° Oeste", (-12.5344, -69.049)),
        ("N 59°54.6' E 10°45.0'", (59.91, 10.75)),
        ("59°54'N 10°45'Ø", (59.9, 10.75)),
        ("Lat. 33º24′ S. Long. 26º30′15″ E", (-33.4, 26.5042)),
        ("Latitude 54° 56.118' N\tLongitude 159° 16.987' W", (54.9353, -159.2831)),
        ("78°30'W 0°15'S", (-0.25, -78.5)),
        ("-12.5344,-69.049", (-12.5344, -69.049)),
        ("Lat: 45.1234 Long: -122.5 (WGS 84)", (45.1234, -122.5)),
        ("12 30 15 S 130 45 30 E", (-12.5042, 130.7583)),
        ("63° 15' N, 106° W", (63.25, -106)),
        ("N.48°48' W.88°40'", (48.8, -88.6667)),
        ("54° 56.118'N 1590 16.987'W", (54.9353, -159.2831)),
        ("63 38'N,14934'W", (63.6333, -149.5667)),
        ("30048'N, 90°45'W", (30.8, -90.75)),
        ("22°30'33'' S, 42°16'59'' W", (-22.5092, -42.2831)),
        ("UTM 19L 494679E, 8614350N (WGS84)", (-12.5344, -69.049)),
        ("Zone 33N 500000 mE 6651411 mN", (60, 15)),
        ("18S UJ 23371 06519", (38.8898, -77.0365)),
        ("4QFJ1234567890", (21.4098, -157.9161)),
    ],
)
def test_coordinates(text, point):
    (found,) = parse_coordinates(text)
    assert found[:2] == pytest.approx(point, abs=3e-4)


@pytest.mark.parametrize("text", ["T10.5N R3W S12", "95°10'N 10°10'E", "45°75'N 10°10'E", "NM 73,22", "8°27'S 62°54'S"])
def test_no_point(text):
    assert parse_coordinates(text) == []


@pytest.mark.parametrize(
    ("text", "count"), [("19°17'45\", 52°24'22\"", 4), ("48°N 11°O", 2), ("11S 500000 3800000", 2)]
)
def test_an_open_hemisphere_gives_each_point(text, count):
    assert len(parse_coordinates(text)) == count


@given(st.integers(1, 60), st.floats(-79, -0.1) | st.floats(0.1, 83), st.floats(-2.9, 2.9))
def test_any_utm_reference(zone, latitude, offset):
    point = (latitude, zone * 6 - 183 + offset)
    easting, northing = Proj(proj="utm", zone=zone, south=latitude < 0, ellps="WGS84")(*point[::-1])
    band = "CDEFGHJKLMNPQRSTUVWXX"[int((latitude + 80) // 8)]
    found = parse_coordinates(f"{zone}{band} {easting:06.0f}E {northing:07.0f}N")
    assert any(each[:2] == pytest.approx(point, abs=1e-3) for each in found)


@given(st.text("0123456789°'\" .,-NSEWOdms²", max_size=40))
def test_any_text_gives_points_on_earth_and_heights_on_land(text):
    assert all(abs(point.latitude) <= 90 and abs(point.longitude) <= 180 for point in parse_coordinates(text))
    low, high = parse_elevation(text) or (0, 0)
    assert -450 <= low <= high <= 8850


@pytest.mark.parametrize(
    ("text", "metres"),
    [
        ("12,419 ft.", (3785, 3785)),
        ("-200 ft", (-61, -61)),
        ("200 feet below sea level", (-61, -61)),
        ("3-400 m", (300, 400)),
        ("12-1500 m", (1200, 1500)),
        ("5-400 m", (5, 400)),
        ("0-30 m", (0, 30)),
        ("ca. 1.200 m s.m.", (1200, 1200)),
        ("2 300 msnm", (2300, 2300)),
        ("400 to 1000 meters", (400, 1000)),
        ("3500'", (1067, 1067)),
        ("3280 ft (1000 m)", (1000, 1000)),
        ("sea level", (0, 0)),
        ("m 550", (550, 550)),
        ("s00 to 1200 meters", None),
        ("00180 m", None),
        ("1200 ± 50 m", (1200, 1200)),
        ("up to 1500 m", None),
        ("821", None),
        ("30000 m", None),
    ],
)
def test_elevation(text, metres):
    assert parse_elevation(text) == metres


@pytest.mark.parametrize(
    ("text", "people"),
    [
        ("A. Berg & K. de Lund", "A. Berg | K. de Lund"),
        ("Collector(s): P. Marsh", "P. Marsh"),
        ("Berg, A.; Lund, K.O. & van Dam, J.", "Berg, A. | Lund, K.O. | van Dam, J."),
        ("Berg, A., Lund, K.", "Berg, A. | Lund, K."),
        ("A.Berg, K. Lund und J. Dam", "A.Berg | K. Lund | J. Dam"),
        ("R. A. & E. S. Holm", "R. A. Holm | E. S. Holm"),
        ("Peter & Anna Holm", "Peter Holm | Anna Holm"),
        ("E. L. Holm, Jr., and Roy Dam", "E. L. Holm, Jr. | Roy Dam"),
        ("A. Berg et al.", "A. Berg et al."),
        ("N. L. HOLM\nPERCY DAM", "N. L. HOLM | PERCY DAM"),
        ("A. Berg, K.\nLund", "A. Berg | K. Lund"),
        ("J. Pérez y M. Soto", "J. Pérez | M. Soto"),
        ("Joh. Holm.", "Joh. Holm"),
        ("A. Berg. K. L. Lund", "A. Berg | K. L. Lund"),
        ("A. Berg, J. Dam, K.\nLund, P. Holm", "A. Berg | J. Dam | K. Lund | P. Holm"),
        ("A.Berg K.Lund", "A.Berg | K.Lund"),
        ("Peter H. & Anna Holm", "Peter H. Holm | Anna Holm"),
        ("A. Berg & Lund & Anna Holm", "A. Berg | Lund | Anna Holm"),
        ("E. Holm, Jr.,and;Roy Dam", "E. Holm, Jr. | Roy Dam"),
        ("A.K.B.; A. K. BERG", "A. K. BERG"),
        ("Det.-rev. K. Lund (B)", "K. Lund"),
        ("A.Berget al.", "A.Berg et al."),
    ],
)
def test_people(text, people):
    assert " | ".join(split_people(text)) == people


@pytest.mark.parametrize(
    ("text", "grown"),
    [
        ("Cultivated in the garden", True),
        ("cult. in Hort. Bot.", True),
        ("Planted as an ornamental", True),
        ("Grown from seed collected in Peru", True),
        ("Weed in cultivated field", False),
        ("escaped from cultivation", False),
        ("en campos cultivados", False),
        ("Not cultivated", False),
    ],
)
def test_cultivation(text, grown):
    assert is_cultivated(text) is grown


def test_type_words():
    assert [type_status(word, False)[0] for word in ("HOLOTYPUS", "Isótipo", "iso-type")] == [
        "holotype",
        "isotype",
        "isotype",
    ]
    assert not any(
        type_status(text, True) for text in ("near the type locality", "photo of holotype", "not a type", "TYP. LOHSE")
    )


@pytest.mark.parametrize(
    ("code", "number"),
    [
        ("XY00144488", "XY00144488"),
        ("https://herbarium.example/specimen/XY00144488/", "XY00144488"),
        ("http://herbarium.example:8080/find?barcode=XY%20001444&lang=en", "XY 001444"),
        ("https://herbarium.example/", None),
    ],
)
def test_a_barcode_may_hold_an_address(code, number):
    assert catalog_number(code) == number


def test_the_gazetteer_was_written_since_its_own_lists_last_changed():
    lists, known = own_lists(), gazetteer()
    for section, level in (("countries", "country"), ("states", "state")):
        for code, names in lists[section].items():
            for name in re.split("[|:,]", names):
                assert (level, code.upper()) in {(p.level, p.country) for p in known.named(key(name))}, name
    assert list(known.adjectives) == " ".join(lists["adjectives"].values()).split()


def test_the_gazetteer_finds_the_longest_names():
    found = gazetteer().scan(key("Qqq, New South Wales; New qqq Oslo").split())
    assert [name for *_, name in found] == ["new south wales", "oslo"]
    assert [place.level for place in gazetteer().named("oslo") if place.country == "NO"] == ["state", "county", "town"]


def test_a_pattern_that_never_ends_is_stopped():
    with pytest.raises(BadInput, match="too long"):
        find_by_pattern(r"(a|aa|a\B)+\d{2}(?<=x)", "a" * 5000 + "11")


@pytest.mark.parametrize("mark", "&,;")
def test_a_long_run_of_separators_names_nobody(mark):
    assert split_people(f"A. Berg {mark * 200_000} K. Lund, & al.") == ["A. Berg", "K. Lund et al."]
