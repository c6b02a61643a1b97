"""Catalogue numbers in barcodes, and a collection's own pattern for them."""

import re
from urllib.parse import unquote

import regex

from vasculum.errors import BadInput

_PATTERN_SECONDS = 0.5
_LONGEST_NUMBER = 60


def catalog_number(code: str) -> str | None:
    """The number that a barcode holds, alone or as the last part of an address that has a digit."""
    code = code.strip()
    if re.match(r"(?i)https?://|www\.", code):
        parts = re.split(r"[/?&=#]", re.sub(r"^(?:\w+://)?[^/?]*", "", code))
        numbered = [
            re.sub(r"(?i)\.(?:html?|php|jpe?g)$", "", unquote(part)) for part in parts if re.search(r"\d{3}", part)
        ]
        code = numbered[-1] if numbered else ""
    return code if re.search(r"\d", code) and len(code) <= _LONGEST_NUMBER and code.isprintable() else None


def digits(number: str) -> str:
    """What two spellings of one number share."""
    return re.sub(r"\D", "", number).lstrip("0")


def find_by_pattern(pattern: str, text: str) -> list[tuple[int, int]]:
    """Where whole words match the pattern, which may be anchored to a number's ends."""
    bare = re.sub(r"^((?:\(\?[a-z]+\))?)\^|(?<!\\)\$$", r"\1", pattern)
    try:
        matches = regex.finditer(rf"(?<![^\W_])(?:{bare})(?![^\W_])", text, timeout=_PATTERN_SECONDS)
        return [match.span() for match in matches if match[0]]
    except (regex.error, ValueError) as error:
        raise BadInput(f"catalog_pattern is not a regular expression: {error}.") from error
    except TimeoutError as error:
        raise BadInput("catalog_pattern takes too long to match. Write it without nested repeats.") from error
