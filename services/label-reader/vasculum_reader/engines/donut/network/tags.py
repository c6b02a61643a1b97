"""Donut's text form of a record: `<s_herbarium><s_locality>Near Alta</s_locality></s>`."""

import re
from collections.abc import Iterable

PROMPT = "<s_herbarium>"
SEPARATOR = "<sep/>"

_NO_SURROGATE = "(?!d[89a-f])[0-9a-f]{4}"
_ESCAPED_LETTER = re.compile(rf"<u({_NO_SURROGATE}|(?:10|[1-9a-f])[0-9a-f]{{4}})/>|\\u({_NO_SURROGATE})", re.IGNORECASE)


def opening(key: str) -> str:
    return f"<s_{key}>"


def closing(key: str) -> str:
    return f"</s_{key}>"


def letter_token(letter: str) -> str:
    """Stands for a letter that the base model's tokenizer lacks."""
    return f"<u{ord(letter):04x}/>"


def keys_among(tokens: Iterable[str]) -> list[str]:
    return [token[4:-1] for token in tokens if token.startswith("</s_") and token.endswith(">")]


def without_tags(value: str) -> str:
    """A transcription must not be able to open or close a field."""
    return " ".join(re.sub(r"</?\w+/?>", " ", value).split())


def plain(decoded: str) -> str:
    """HeR-T learned some accented letters as JSON escapes."""
    text = _ESCAPED_LETTER.sub(lambda match: chr(int(match[1] or match[2], 16)), decoded)
    return " | ".join(filter(None, (" ".join(item.split()) for item in text.split(SEPARATOR))))
