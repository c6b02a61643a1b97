"""Latitude and longitude as labels write them."""

import re
from dataclasses import dataclass, field

from vasculum.text import fold
from vasculum_reader.values.grids import Point, grid_points

_DATUM = re.compile(
    r"(?i)\b(WGS|NAD|ED|ETRS|GDA|AGD|SAD|PSAD|SIRGAS|NZGD|EUREF|OSGB|JGD)[\s_-]?(?:19(?=\d\d))?(20[02]0|\d\d)(?!\d)"
)
_PART = re.compile(
    r"(?P<number>(?:(?<![\w'\"°.])[-−])?\d+(?:[.,]\d+)?)\s?"
    r"(?P<unit>[°º˚*]|o(?=\s?\d)|d(?:eg)?\b\.?|d(?=\d)|''|\"|'|min\b\.?|m(?![a-z])|sec\b\.?)?|(?P<word>[^\W\d_]+)"
)
_UNITS = {"°": 0, "º": 0, "˚": 0, "*": 0, "o": 0, "d": 0, "'": 1, "m": 1, '"': 2, "s": 2}
_MARKS = str.maketrans(
    {**dict.fromkeys("’‘′´`", "'"), **dict.fromkeys("”“″", '"'), "º": "°", "•": "°", "˚": "°", "Ø": "E", "Ö": "E"}
)
_HEMISPHERES = {
    word: letter
    for letter, spellings in {
        "N": "n north norte nord noord nb nordl",
        "S": "s south sur sul sud syd zuid z zb sudl",
        "E": "e east este est leste l ost oost ol ostl",
        "W": "w west oeste ouest ovest vest v wl westl",
        "O": "o",  # west in the Romance languages, east in the Germanic
    }.items()
    for word in spellings.split()
}
_RESPELLINGS = (
    (r"(?<=\d) ?m\s?(\d\d?(?:[.,]\d+)?)\s?s(?=\s?[NSEWO](?![a-z])|[\s,;])", "'\\1\""),  # 12m 30s N
    (r"(?<=\d)(['\"])[.,](\d+)(?=\s?[NSEW])", r".\2\1"),  # 54'.5 N
    (r"(?<![\d.])(\d{1,3})([.:-])(\d\d)\2(\d\d)(?=\s?[NSEW])", r"\1°\3'\4"),  # 12:30:15 N
    (r"(?<![\d°])(?<!\d[.,])(?<!° )(1[0-7]\d|\d\d)[09]?([0-5]\d)(?=')", r"\1°\2"),  # a degree sign lost, or read as 0
    (r"(?<![\d°.])(1[0-7]\d|[2-9]\d)0(?= [0-5]?\d(?:\.\d+)?')", r"\1°"),
    (r"(\.\d+),(?=-?\d)", r"\1, "),
    (r"(?<=')(\s?\d\d?(?:[.,]\d+)?)?\s?[-–]\s?\d\d?'", "' ?"),  # a range of minutes is no point
)
_SIGNS = {"N": (1,), "E": (1,), "S": (-1,), "W": (-1,), "O": (-1, 1), "": (1, -1)}
_SEXAGESIMAL = r"(?:[.,]\d{1,7})?\s?[°ºd][\d\s.,'’′\"”″ms]{0,18}"
PLAIN_PAIR = re.compile(
    rf"(?<![\d.])\d{{1,2}}{_SEXAGESIMAL}[NS]\b[\s,.;x/-]{{0,4}}(?:(?i:long?\w{{0,5}})[.:\s]{{0,3}})?"
    rf"\d{{1,3}}{_SEXAGESIMAL}[EW]\b|(?<![\w.])-?\d{{1,2}}\.\d{{4,9}}°?,\s?-?\d{{1,3}}\.\d{{4,9}}"
    r"|\b(?:UTM|MGRS)\b[^\n]{8,45}"
)
"""Coordinates that can be nothing else, wherever they stand."""


@dataclass
class _Angle:
    numbers: list[str] = field(default_factory=list)
    hemisphere: str = ""
    axis: str = ""
    marked: bool = False
    closed: bool = False

    def degrees(self) -> tuple[float, float] | None:
        """Its size and precision."""
        values = [abs(float(number)) for number in self.numbers]
        if any(value >= 60 for value in values[1:]) or any("." in number for number in self.numbers[:-1]):
            return None
        step = 10.0 ** -len(self.numbers[-1].partition(".")[2]) / 60 ** (len(values) - 1)
        return sum(value / 60**n for n, value in enumerate(values)), step

    def signs(self) -> tuple[int, ...]:
        return (
            (-1,) if self.numbers[0].startswith("-") and self.hemisphere not in ("N", "E") else _SIGNS[self.hemisphere]
        )


def stated_datum(text: str) -> str:
    found = _DATUM.search(text)
    return f"{found[1].upper()}{found[2]}" if found else ""


def parse_coordinates(text: str) -> list[Point]:
    """Every point that the text may mean: several where it leaves a hemisphere open, none where it gives no point."""
    datum, text = stated_datum(text), _DATUM.sub(" ", " ".join(text.split())[:300])
    return _from_angles(text) or grid_points(text, datum)


def _from_angles(text: str) -> list[Point]:
    if re.search(r"(?i)\bT\.? ?\d[\d.]{0,4} ?[NS]\b|\bR\.? ?\d+ ?[EW]\b", text) and "°" not in text:
        return []  # township and range
    angles = [angle for angle in _angles(text) if angle.marked or angle.hemisphere or "." in angle.numbers[0]]
    if len(angles) != 2 or not all(a.marked or len(a.numbers) > 1 or "." in a.numbers[0] for a in angles):
        return []
    if angles[0].axis == "lon" or angles[0].hemisphere in ("E", "W", "O") or angles[1].hemisphere in ("N", "S"):
        angles.reverse()
    north, east = angles
    latitude, longitude = north.degrees(), east.degrees()
    if not latitude or not longitude or latitude[0] > 90 or longitude[0] > 180:
        return []
    if north.hemisphere not in ("N", "S", "") or east.hemisphere in ("N", "S"):
        return []
    parts = max(len(angle.numbers) for angle in angles)
    system = ("decimal degrees", "degrees decimal minutes", "degrees minutes seconds")[parts - 1]
    signs = [angle.signs() for angle in angles]
    if not north.hemisphere and not east.hemisphere and parts == 1:
        fewest_decimals = 3 if any(map(str.isalpha, text)) else 2  # not "pH 5.52, 12.75 °C"
        if min(len(angle.numbers[0].partition(".")[2]) for angle in angles) < fewest_decimals and not north.axis:
            return []
        signs = [each[:1] for each in signs]  # plain decimals carry their own signs
    step = max(latitude[1], longitude[1])
    return [Point(up * latitude[0], right * longitude[0], step, system) for up in signs[0] for right in signs[1]]


def _mended(text: str) -> str:
    for pattern, replacement in _RESPELLINGS:
        text = re.sub(pattern, replacement, text)
    return text


def _angles(text: str) -> list[_Angle]:
    plain = _mended(text.translate(_MARKS))
    parts = list(_PART.finditer(fold(plain)))
    leading = next((p for p in parts if p["number"] or p["word"] in _HEMISPHERES), None)
    letters_lead = bool(leading and leading["word"])
    angles = [_Angle()]
    for part in parts:
        angle, word = angles[-1], part["word"] or ""
        if part["number"]:
            unit = _UNITS[part["unit"][0]] if part["unit"] else None
            full = angle.closed or len(angle.numbers) == 3 or (angle.numbers and "." in angle.numbers[-1])
            if angle.numbers and (full or unit == 0 or part["number"][0] in "-−"):
                angles.append(angle := _Angle())
            angle.numbers.append(part["number"].replace(",", ".").replace("−", "-"))
            angle.marked |= unit == 0
        elif word in _HEMISPHERES and letters_lead:
            angles.append(_Angle(hemisphere=_HEMISPHERES[word], axis="" if angle.numbers else angle.axis))
        elif word in _HEMISPHERES and angle.numbers and not angle.hemisphere:
            angle.hemisphere, angle.closed = _HEMISPHERES[word], True
        elif word.startswith(("lat", "lon")) and not (angle.numbers and not angles[0].axis and not angle.closed):
            angles.append(_Angle(axis=word[:3] if not angle.numbers or angle.axis else ""))
        else:
            angle.closed = bool(angle.numbers)
    return [angle for angle in angles if angle.numbers]
