"""Which collections a request compares an image with, in which space, and the image's vector in it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from sqlalchemy import select
from sqlalchemy.orm import Session, lazyload, load_only

from vasculum.api.search import Scope, Sheet
from vasculum.errors import Conflict, Forbidden, NotFound
from vasculum.wire import Vectors
from vasculum.wire.index import SpecimenRef
from vasculum_gateway import collections
from vasculum_gateway.catalogue.tables import IndexRow, SpecimenRow, VectorRow
from vasculum_gateway.gateway import Gateway
from vasculum_gateway.indexing import among, as_vectors, ready_indexes
from vasculum_gateway.keys import Caller
from vasculum_gateway.views import is_withheld, shown_record

AnySheet = TypeVar("AnySheet", bound=Sheet)
Rows = dict[tuple[str, str], SpecimenRow]

_RECORDS = select(SpecimenRow).options(
    load_only(SpecimenRow.collection, SpecimenRow.id, SpecimenRow.record, SpecimenRow.protected), lazyload("*")
)


@dataclass(frozen=True)
class Searched:
    index: IndexRow
    """Any one of them: they share the encoder."""
    collections: list[str]
    left_out: list[str]

    def was_replaced(self, session: Session) -> bool:
        """Whether an index gave way to another meanwhile. Its points may then have been gone when it was asked."""
        holders = select(IndexRow.collection).filter_by(space=self.index.space)
        return not set(self.collections) <= set(session.scalars(holders))


def resolve(gateway: Gateway, caller: Caller, scope: Scope, own: str | None = None) -> Searched | None:
    """None if no image is indexed there. The index is up to date on return."""
    named = list(dict.fromkeys(scope.collections or ([own] if own else [])))
    by_space: dict[str, dict[str, IndexRow]] = defaultdict(dict)
    indexed = set()
    with gateway.catalogue.reading() as session:
        for name in named or [row.name for row in collections.visible_to(session, caller)]:
            caller.require("read", name)
            for index in ready_indexes(session, collections.get(session, name).name):
                indexed.add(name)
                by_space[index.space].setdefault(name, index)
                if index.name == scope.index:
                    by_space[index.space][name] = index
    wanted = [
        group
        for group in by_space.values()
        if any(index.name == scope.index if scope.index else index.is_default for index in group.values())
    ]
    if scope.index and not wanted:
        raise NotFound(f"There is no index {scope.index!r} that is ready to be searched.")
    if not wanted:
        return None
    chosen = max(wanted, key=lambda group: (len(group), sum(index.is_default for index in group.values())))
    if (left_out := sorted(indexed - set(chosen))) and named:
        raise Conflict(f"The collections {min(chosen)!r} and {left_out[0]!r} have no such index with the same encoder.")
    gateway.indexer.catch_up()
    return Searched(next(iter(chosen.values())), sorted(chosen), left_out)


def vector_of(
    gateway: Gateway, caller: Caller, subject: SpecimenRow | Path, index: IndexRow, region: str | None
) -> Vectors:
    if isinstance(subject, Path):
        return gateway.indexer.embed(subject, index, region)
    if not subject.images:
        raise Conflict(f"The specimen {subject.id!r} has no image to search with.")
    if region and is_withheld(subject, caller):  # its label could be matched piece by piece against guesses
        raise Forbidden("The labels in this image show a protected locality, so this key cannot search by a region.")
    with gateway.catalogue.reading() as session:
        stored = None if region else session.get(VectorRow, (subject.images[0].sha256, index.space))
    if stored:
        return as_vectors(index.space, [stored.values])
    with gateway.images.original(subject.images[0].image) as file:
        return gateway.indexer.embed(file, index, region)


def reference_to(subject: SpecimenRow | Path) -> SpecimenRef | None:
    return None if isinstance(subject, Path) else SpecimenRef(collection=subject.collection, id=subject.id)


def rows_of(session: Session, sheets: Iterable[Sheet | SpecimenRef]) -> Rows:
    """With their records. The other layers and the images load when they are used, while the session is open."""
    refs = list({SpecimenRef(collection=sheet.collection, id=sheet.id) for sheet in sheets})
    pages = (_RECORDS.where(among(refs[start : start + 500])) for start in range(0, len(refs), 500))
    return {(row.collection, row.id): row for page in pages for row in session.scalars(page)}


def with_records(sheets: Sequence[AnySheet], rows: Rows, caller: Caller) -> list[AnySheet]:
    """Those that still exist, each with as much of its record as the caller may see."""
    return [
        sheet.model_copy(update={"record": shown_record(row, caller)})
        for sheet in sheets
        if (row := rows.get((sheet.collection, sheet.id)))
    ]
