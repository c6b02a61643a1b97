"""Spelling made comparable."""

import re

from vasculum.text import plain_words


def key(text: str) -> str:
    return " ".join(plain_words(text))


def one_line(text: str) -> str:
    """Running text without its line breaks, the hyphens at them, and the dots of a form's lines."""
    text = re.sub(r"(?<=[^\W\d_])[-¬] ?\n\s*(?=[a-zà-ÿ])", "", text)
    return " ".join(re.sub(r"\.{3,}|_{2,}|(?<!\[)…+", " ", text).split())
