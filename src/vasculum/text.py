"""Comparing text as people mean it."""

import re
import unicodedata

_UNDECOMPOSED = str.maketrans({"ø": "o", "æ": "ae", "œ": "oe", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "ı": "i"})
_ACCENTS = re.compile("[\u0300-\u036f]")
_WORD = re.compile(r"[^\W_]+")


def fold(text: str) -> str:
    """Lower case without accents. Stored search words, checklists and the label tagger's weights all rest on this."""
    folded = text.casefold()
    if folded.isascii():
        return folded
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", folded)).translate(_UNDECOMPOSED)


def plain_words(text: object) -> list[str]:
    """The words, without case, accents or punctuation."""
    return _WORD.findall(fold(str(text)))
