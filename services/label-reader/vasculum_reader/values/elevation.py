"""Heights above the sea, in metres."""

import re

from vasculum.text import fold

_LOWEST, _HIGHEST = -450, 8850
_FOOT = 0.3048
_NUMBER = r"\d{1,2}(?:[.,' ]\d{3})(?!\d)|\d{1,5}(?:[.,]\d\d?(?!\d))?"
_FEET = r"f(?:ee|oo)?t(?![a-z])|f\b|['’′`]|pies|pieds|ped\b|pedes|fuss|fot\b|fod\b"
_METRES = r"m(?!i(?:\b|le))"
_HEIGHT = re.compile(
    rf"(?<![\d.,]\d)(?<!\d)(?P<minus>(?<![\w.:])[-−](?=\d)|(?<=: )-)?(?P<low>{_NUMBER})"
    rf"(?:\s?(?:m\.?|ft\.?|')?\s?(?:[-–—~/]+|to|a|bis|and|y|et|e|tot|til)\s?(?P<high>{_NUMBER}))?"
    rf"(?!\d)[\s.+±]{{0,3}}(?:(?P<feet>{_FEET})|(?P<metres>{_METRES}))?"
)
ANNOUNCED_HEIGHT = re.compile(
    r"(?i)\b(?:alt|altitude?|elev|elevation)\b[.:\s]{1,4}"
    r"((?:ca?\.? ?)?-?\d[\d,.]{0,6}(?: ?(?:-|–|to) ?\d[\d,.]{0,6})?"
    r" ?(?:m|meters|metres|msnm|ft|feet)\b\.?)(?! (?:tall|high))"
)
LONE_HEIGHT = re.compile(r"(?:(?<=[,;] )|(?<=\bat )|(?<=,\n))((?:ca\. )?\d{1,4}(?:-\d{1,4})? m)(?=[,;]|\.?\n)")
"""Set off by marks in a description of the site."""
_COMPASS = r"(?:due |a[luo]? |ten )?(?:[NSEWOVØ]{1,3}\.?|(?i:nor|south|east|west|s[uü][dr]|est|oest|ouest)\w*)"
NO_HEIGHT = re.compile(
    rf"\d ?(?:m|ft|feet|met\w+)\.?\s(?:{_COMPASS}\s(?:of|from|d[eiuoa]l?|v[oa]n|for|om|od)\b"
    r"|(?:off|from|past|beyond|before|upstream|downstream|inland|deep|nördlich|südlich|östlich|westlich)\b"
    r"|d[aeou]l?s?\s(?!(?i:alt|[eé]l[eé]v))|(?:above|below) (?:the )?(?:ground|river|water|stream|creek|road|surface))"
    r"|(?i:depth|tiefe|profond\w+|profund\w+|diepte|uncertainty|accuracy|precision|error)\W{1,4}\d"
    r"|(?:[\d'\"] ?[EW]|\.\d{4})[ (]{1,2}± ?\d"
)
"""Metres that are a distance, a depth or a point's uncertainty: "300 m N of the church"."""
_SEA_LEVEL = re.compile(r"sea.?level|nivel d[eo]l? mar|niveau de la mer|meeresniveau|livello del mare")
_BROKEN_NUMBER = re.compile(r"(?<![\d.,' ])0\d|(?<!\d) 0\d|\b[abd-z]\d")
"""A first digit was lost or read as a letter: "s00 m"."""
_ONLY_A_BOUND = re.compile(r"(?:below|under|above|over|up to|to|hasta|ate|bis|unter|jusqu\W?a|[<>]) ?\d")
_BELOW = re.compile(r"below|bajo|sous le|unter|abaixo|b\.?s\.?l")


def parse_elevation(text: str, metres_implied: bool = False) -> tuple[int, int] | None:
    """The lowest and highest metres. Without a unit there is no value, unless the label can only mean metres."""
    plain = re.sub(r"(?<=\d)o+(?![a-ln-z])", lambda zeros: "0" * len(zeros[0]), fold(" ".join(text.split()))[:200])
    plain = re.sub(r"^m(?:t|etri)?\.? ?(\d[\d.]*(?: ?- ?\d[\d.]*)?)", r"\1 m", plain)  # the Italian "m 550"
    plain = re.sub(r"(?<=\d) ?(?:±|\+/?-) ?\d+", "", plain)
    if _BROKEN_NUMBER.search(plain) or _ONLY_A_BOUND.match(plain):
        return None
    heights = list(_HEIGHT.finditer(plain))
    if not heights:
        return (0, 0) if _SEA_LEVEL.search(plain) else None
    height = max(heights, key=lambda each: (bool(each["metres"]), bool(each["feet"])))
    if not (height["metres"] or height["feet"] or (metres_implied and len(heights) == 1)):
        return None
    low, high = _number(height["low"]), _number(height["high"] or height["low"])
    if 0 < low < 100 and high % 100 == 0 and high >= 200:
        unit = 10 ** (len(str(int(high))) - len(str(int(low))))
        if unit >= 100 and high / 2 <= low * unit < high:  # 3-400 m, 12-1500 m
            low *= unit
    if height["minus"]:
        low, high = -low, high if height["high"] else -low
    elif _BELOW.search(plain[height.end() :]):
        low, high = -low, -high
    elif _SEA_LEVEL.search(plain[: height.start()]) and re.search(r"(?:to|-|a)\s?$", plain[: height.start()]):
        low = 0
    lowest, highest = sorted(round(value * (_FOOT if height["feet"] else 1)) for value in (low, high))
    return (lowest, highest) if lowest >= _LOWEST and highest <= _HIGHEST else None


def _number(text: str) -> float:
    return float(re.sub(r"[.,' ](?=\d{3})", "", text).replace(",", "."))
