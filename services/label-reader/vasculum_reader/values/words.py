"""Spelling made comparable."""

import re
import unicodedata

_LETTERS = {"ø": "o", "æ": "ae", "œ": "oe", "đ": "d", "ð": "d", "ł": "l", "þ": "th", "ı": "i"}
_ACCENTS = re.compile("[\u0300-\u036f]")
_UNACCENTED = re.compile(f"[{''.join(_LETTERS)}]")
_WORD = re.compile(r"[^\W_]+")


def fold(text: str) -> str:
    """Lower case without accents."""
    if text.isascii():
        return text.lower()
    plain = _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold()))
    return _UNACCENTED.sub(lambda letter: _LETTERS[letter[0]], plain)


def words(text: str) -> list[str]:
    return _WORD.findall(fold(text))


def key(text: str) -> str:
    return " ".join(words(text))


def one_line(text: str) -> str:
    """Running text without its line breaks, the hyphens at them, and the dots of a form's lines."""
    text = re.sub(r"(?<=[^\W\d_])[-¬] ?\n\s*(?=[a-zà-ÿ])", "", text)
    return " ".join(re.sub(r"\.{3,}|_{2,}|(?<!\[)…+", " ", text).split())
