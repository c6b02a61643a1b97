"""Finds specimens by catalogue number, barcode, occurrenceID or file name, however these are spaced and cased."""

from collections import defaultdict
from collections.abc import Collection
from typing import Literal, TypeAlias

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from vasculum.files import is_url, stem
from vasculum.text import plain_words
from vasculum_gateway.agreement import is_placeholder
from vasculum_gateway.catalogue.exchange import SpecimenKeyRow
from vasculum_gateway.catalogue.tables import SpecimenRow

Kind: TypeAlias = Literal["catalog", "barcode", "occurrence", "file"]

_LONGEST_KEY = 400  # PostgreSQL indexes no long text
_KEYS_A_QUERY = 10_000  # both databases limit a query's parameters


def key(collection: str, kind: Kind, text: object) -> str:
    plain = str(text).casefold() if kind in ("occurrence", "file") else "".join(plain_words(text))
    return f"{collection}/{kind[0]}/{plain[-_LONGEST_KEY:]}"


def file_key(collection: str, name: str) -> str:
    return key(collection, "file", name if is_url(name) else stem(name))


def barcodes(reading: dict[str, object] | None) -> list[str]:
    found = (reading or {}).get("barcodes")
    return [each["text"] for each in found] if isinstance(found, list) else []


def keys_of(row: SpecimenRow) -> set[str]:
    """A number that the machine read from print is no key: one wrong digit would name another sheet."""
    collection, keys = row.collection, set()
    for number in (row.supplied.get("catalogNumber"), row.corrected.get("catalogNumber")):
        if number and not is_placeholder(number):
            keys.add(key(collection, "catalog", number))
    if row.images and not keys:
        keys.add(key(collection, "catalog", row.id))
    if row.images or "occurrenceID" in row.supplied:
        keys.add(key(collection, "occurrence", row.record["occurrenceID"]))
    keys.update(key(collection, "barcode", text) for text in barcodes(row.reading))
    keys.update(file_key(collection, link.filename) for link in row.images if link.filename)
    return keys


def shared_numbers(session: Session, collection: str) -> set[str]:
    """The keys of the catalogue numbers that more than one specimen has."""
    of_numbers = SpecimenKeyRow.key.startswith(key(collection, "catalog", ""), autoescape=True)
    return set(session.scalars(select(SpecimenKeyRow.key).where(of_numbers).group_by("key").having(func.count() > 1)))


def holders(session: Session, keys: Collection[str]) -> dict[str, list[SpecimenRow]]:
    found, query, wanted = defaultdict(list), select(SpecimenKeyRow.key, SpecimenRow).join(SpecimenRow), list(keys)
    for start in range(0, len(wanted), _KEYS_A_QUERY):
        for each, row in session.execute(query.where(SpecimenKeyRow.key.in_(wanted[start : start + _KEYS_A_QUERY]))):
            found[each].append(row)
    return found
