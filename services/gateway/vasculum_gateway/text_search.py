"""Finds specimens by the words of their labels and records, whatever the case and accents.

A specimen's entry holds three kinds of token: "word"; "__word", which only a key that sees protected localities may
find; and "_country_no", a facet. No plain word has an underscore, so one kind is never mistaken for another.
"""

from collections.abc import Iterable

from sqlalchemy import ColumnElement

from vasculum import facts
from vasculum.darwin_core import Record
from vasculum.text import plain_words
from vasculum_gateway.catalogue.full_text import has_tokens
from vasculum_gateway.keys import Caller
from vasculum_gateway.protection import public_record

_WITHHELD = "__"
_LONGEST_WORD = 100


def entry_of(specimen_id: str, label_text: str, record: Record, protected: bool) -> str:
    words = _words(specimen_id, label_text, *record.values())
    if protected:
        public = _words(specimen_id, *public_record(record).values())
        words = public | {_WITHHELD + word: None for word in words if word not in public}
    return " ".join([*dict.fromkeys(_facet(*each) for each in facts.facets(record)), *words])


def mentions(query: str, caller: Caller) -> ColumnElement[bool]:
    """Each word of the query begins a word that the caller may see."""
    marks = ("", _WITHHELD) if caller.sees_protected else ("",)
    return has_tokens([[f"{mark}{word}*" for mark in marks] for word in _words(query)])


def has_facets(facets: Iterable[tuple[str, list[str]]]) -> ColumnElement[bool]:
    """Of each kind, one of the values."""
    return has_tokens([[_facet(kind, value) for value in values] for kind, values in facets])


def _facet(kind: str, value: str) -> str:
    return "_".join(["", kind, *plain_words(value)])[:_LONGEST_WORD]


def _words(*values: object) -> dict[str, None]:
    return dict.fromkeys(word[:_LONGEST_WORD] for word in plain_words(" ".join(map(str, values))))
