"""Comparing text as people mean it."""

import re
import unicodedata

_UNDECOMPOSED = str.maketrans({"ø": "o", "æ": "ae", "œ": "oe", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "ı": "i"})
_ACCENTS = re.compile("[\u0300-\u036f]")
_WORD = re.compile(r"[^\W_]+")


def plain_words(text: object) -> list[str]:
    """The words, without case, accents or punctuation."""
    folded = str(text).casefold()
    if not folded.isascii():
        folded = _ACCENTS.sub("", unicodedata.normalize("NFKD", folded)).translate(_UNDECOMPOSED)
    return _WORD.findall(folded)
