"""Which specimens an export holds, and what it shows of each."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from vasculum.api.exports import PUBLICATION_FORMATS, ExportOptions
from vasculum.api.specimens import CollectionSettings, Layer
from vasculum.darwin_core import TERMS, Record
from vasculum.errors import Forbidden
from vasculum.reading import NEVER_PROOFREAD, SURE
from vasculum_gateway import specimens
from vasculum_gateway.agreement import iso_country
from vasculum_gateway.catalogue.exchange import ExportMarkRow
from vasculum_gateway.catalogue.tables import SpecimenImageRow, SpecimenRow
from vasculum_gateway.determinations import determinations
from vasculum_gateway.keys import Caller
from vasculum_gateway.layers import WHOLE_OF, merge
from vasculum_gateway.protection import public_record

PAGE = 250


@dataclass
class Shown:
    """A writer must take nothing about the place from `row` where `withheld` is set."""

    row: SpecimenRow
    record: Record
    withheld: bool
    machine_filled: list[str]
    unsure: list[str]
    determinations: list[tuple[dict[str, Any], Layer]]

    @property
    def images(self) -> list[SpecimenImageRow]:
        return [] if self.withheld else self.row.images


@dataclass(frozen=True)
class Scope:
    collection: str
    options: ExportOptions
    public: bool
    withholds: bool
    series: str
    """Tells apart the exports that `since=last` continues."""

    @staticmethod
    def of(collection: str, options: ExportOptions, caller: Caller) -> "Scope":
        public = options.public or not caller.sees_protected
        if public and options.with_protected:
            raise Forbidden("Protected localities are not for a read-only key or a public export.")
        included = (
            options.format not in PUBLICATION_FORMATS if options.with_protected is None else options.with_protected
        )
        withholds = public or not included
        series = f"{options.format} {options.reviewed} {options.sure} {withholds} {caller.holder}"
        return Scope(collection, options, public, withholds, series)


@dataclass
class Selection:
    session: Session
    scope: Scope
    settings: CollectionSettings
    base_url: str

    def __iter__(self) -> Iterator[Shown]:
        conditions, after = self.conditions(), None
        while rows := self.session.scalars(specimens.page(self.scope.collection, after, PAGE).where(*conditions)).all():
            after = rows[-1].id
            yield from map(self._shown, rows)

    def conditions(self) -> list[ColumnElement[bool]]:
        options = self.scope.options
        since = options.since
        if since == "last":
            mark = self.session.get(ExportMarkRow, (self.scope.collection, self.scope.series))
            since = mark.at if mark else None
        wanted = [SpecimenRow.collection == self.scope.collection]
        if isinstance(since, datetime):
            wanted.append(SpecimenRow.updated_at > since.replace(tzinfo=since.tzinfo or UTC))
        return [*wanted, SpecimenRow.reviewed_at.is_not(None)] if options.reviewed else wanted

    def terms(self, *always: str) -> list[str]:
        """Those that any record has, after the given ones: a table needs its header before its first row."""
        used: set[str] = set()
        query = select(SpecimenRow.record, SpecimenRow.protected).where(*self.conditions())
        for record, protected in self.session.execute(query.execution_options(yield_per=PAGE)):
            used.update(public_record(record) if protected and self.scope.withholds else record)
        return [*always, *(term for term in TERMS if term in used and term not in always)]

    def published(self, shown: Shown) -> Record:
        """With what an aggregator asks for and a collection knows of all its specimens."""
        publication = self.settings.publication
        added = {
            "basisOfRecord": "PreservedSpecimen",
            "institutionCode": publication.institution_code,
            "collectionCode": publication.collection_code,
            "countryCode": iso_country(shown.record.get("country")),
        }
        return {term: value for term, value in added.items() if value} | shown.record

    def _shown(self, row: SpecimenRow) -> Shown:
        withheld = row.protected and self.scope.withholds
        record = public_record(row.record) if withheld else row.record
        history = [] if withheld else determinations(row)
        if not row.reading:
            return Shown(row, record, withheld, [], [], history)
        sources = merge(row.reading["record"], row.supplied, row.corrected).sources
        filled = [term for term in record if sources.get(term) == "read"]
        unchecked = [term for term in filled if not row.reviewed_at or term == NEVER_PROOFREAD]
        unsure = [term for term in unchecked if confidence(row, term) < SURE]
        if self.scope.options.sure:
            record = {term: value for term, value in record.items() if term not in unsure}
            filled, unsure = [term for term in filled if term in record], []
            if not row.reviewed_at:
                history = [
                    (each if layer == "supplied" else _sure_part(each, record), layer) for each, layer in history
                ]
        return Shown(row, record, withheld, filled, unsure, [each for each in history if each[0]])


def confidence(row: SpecimenRow, term: str) -> float:
    stated: dict[str, float] = (row.reading or {}).get("confidence", {})
    return stated.get(term, stated.get(WHOLE_OF.get(term, ""), 1))


def _sure_part(determination: dict[str, Any], record: Record) -> dict[str, Any]:
    """Only the current determination has confidences."""
    kept = {term: value for term, value in determination.items() if record.get(term, "") == value}
    return kept if "scientificName" in kept else {}
