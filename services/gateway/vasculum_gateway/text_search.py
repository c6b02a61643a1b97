"""Finds specimens by the words of their labels and records, whatever the case and accents."""

from sqlalchemy import ColumnElement, func, select

from vasculum.text import plain_words
from vasculum_gateway.catalogue.tables import SpecimenRow, SpecimenTextRow
from vasculum_gateway.keys import Caller
from vasculum_gateway.protection import public_record


def index_words(row: SpecimenRow) -> None:
    row.text = row.text or SpecimenTextRow()
    row.text.words = _words(row.id, (row.reading or {}).get("text", ""), *row.record.values())
    row.text.public_words = _words(row.id, *public_record(row.record).values()) if row.protected else None


def mentions(query: str, caller: Caller) -> ColumnElement[bool]:
    """Each word of the query begins a word that the caller may see."""
    text = SpecimenTextRow
    words = text.words if caller.sees_protected else func.coalesce(text.public_words, text.words)
    matches = (words.contains(f" {word}") for word in set(plain_words(query)))
    return SpecimenRow.pk.in_(select(text.specimen_pk).where(*matches))


def _words(*values: object) -> str:
    return " " + " ".join(dict.fromkeys(plain_words(" ".join(map(str, values)))))
