"""UTM and MGRS references as latitude and longitude, on the datum that the label states."""

import re
from typing import NamedTuple

_BANDS = "CDEFGHJKLMNPQRSTUVWX"
_COLUMNS = "ABCDEFGHJKLMNPQRSTUVWXYZ"
_ROWS = _COLUMNS[:20]
_ELLIPSOIDS = {"NAD27": "clrk66", "ED50": "intl", "PSAD56": "intl", "SAD69": "aust_SA", "AGD66": "aust_SA"}
_ZONE = r"(?<![\d.])(?P<zone>[0-5]?\d|60)\s?(?P<band>[C-HJ-NP-X](?:orth|outh|ur|ul|orte)?)"
_MGRS = re.compile(
    rf"{_ZONE}\s?(?P<square>[A-HJ-NP-Z][A-HJ-NP-V])\s?(?P<digits>\d{{1,5}}[\s,]{{0,2}}\d{{1,5}})(?![\d-])"
)
_UTM_ZONE = re.compile(rf"{_ZONE}(?![A-Za-z])")
_BARE_ZONE = re.compile(r"(?i)(?:zon[ae]|huso|fuso|UTM)\W{0,3}(?P<zone>[0-5]?\d|60)(?P<band>)\b")
_METRES = re.compile(r"(?<![\d.])\d{6,8}(?:\.\d+)?(?!\d)")


class Point(NamedTuple):
    latitude: float
    longitude: float
    precision: float
    """In degrees."""
    system: str


def grid_points(text: str, datum: str = "") -> list[Point]:
    """Every point that the reference may mean: two where the hemisphere is open."""
    if mgrs := _MGRS.search(text):
        return _from_mgrs(mgrs, datum)
    zone = _UTM_ZONE.search(text) or _BARE_ZONE.search(text)
    metres = [float(number) for number in _METRES.findall(text)]
    if not zone or len(metres) != 2 or not int(zone["zone"]):
        return []
    easting, northing = sorted(metres) if max(metres) >= 1e6 else metres
    if not (100_000 < easting < 900_000 and northing <= 10_000_000):
        return []
    north, south = (_unproject(int(zone["zone"]), easting, northing, each, datum, 1, "UTM") for each in (False, True))
    band = zone["band"]
    if not band:
        return [point for point in (north, south) if -80 <= point.latitude <= 84]
    if band[0] == "N":
        return [north]
    if band[0] == "S":  # the southern hemisphere, or the band from 32° to 40° north
        return [south, north] if band == "S" and _in_band(north, band) else [south]
    return [point for point in (north, south) if _in_band(point, band[0])]


def _from_mgrs(reference: re.Match[str], datum: str) -> list[Point]:
    zone, band, (column, row) = int(reference["zone"]), reference["band"][0], tuple(reference["square"])
    digits = re.sub(r"\D", "", reference["digits"])
    half, hundreds = len(digits) // 2, _COLUMNS.index(column) - (zone - 1) % 3 * 8 + 1
    if len(digits) % 2 or not zone or not 1 <= hundreds <= 8:
        return []
    side = 10 ** (5 - half)
    easting = hundreds * 100_000 + (int(digits[:half]) + 0.5) * side
    northing = (_ROWS.index(row) - (0 if zone % 2 else 5)) % 20 * 100_000 + (int(digits[half:]) + 0.5) * side
    cycles = (northing + 2_000_000 * n for n in range(5))  # the rows' letters repeat
    points = (_unproject(zone, easting, each, band < "N", datum, side, "MGRS") for each in cycles)
    return [point for point in points if _in_band(point, band)]


def _in_band(point: Point, band: str) -> bool:
    south_edge = -80 + 8 * _BANDS.index(band)
    return south_edge - 0.5 <= point.latitude <= south_edge + (12.5 if band == "X" else 8.5)


def _unproject(zone: int, easting: float, northing: float, south: bool, datum: str, side: int, system: str) -> Point:
    from pyproj import Proj  # slow to load, and few labels need it

    projection = Proj(proj="utm", zone=zone, south=south, ellps=_ELLIPSOIDS.get(datum, "WGS84"))
    longitude, latitude = projection(easting, northing, inverse=True)
    return Point(latitude, longitude, side / 100_000, system)
