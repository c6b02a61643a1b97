"""Keeps the vector index in step with the catalogue, by working off the backlog that each write leaves."""

import logging
import threading
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
from sqlalchemy import ColumnElement, delete, func, select, tuple_
from sqlalchemy.orm import Session

from vasculum.errors import Conflict, Unavailable
from vasculum.wire import Vectors
from vasculum.wire.index import Point, Points, SpecimenRef, SpecimenRefs
from vasculum_gateway.catalogue.database import Catalogue
from vasculum_gateway.catalogue.tables import BacklogRow, IndexRow, SpecimenImageRow, SpecimenRow, VectorRow
from vasculum_gateway.peers import Peers

BATCH = 256
log = logging.getLogger(__name__)


def indexes_of(session: Session, collection: str) -> list[IndexRow]:
    """The default index first."""
    return list(session.scalars(select(IndexRow).filter_by(collection=collection).order_by(IndexRow.is_default.desc())))


def as_vectors(space: str, values: Iterable[bytes], context: str = "") -> Vectors:
    return Vectors(space, np.stack([np.frombuffer(row, "<f4") for row in values]), context)


class Indexer:
    def __init__(self, catalogue: Catalogue, peers: Peers) -> None:
        self._catalogue, self._peers = catalogue, peers
        self._sending = threading.Lock()

    def indexes(self, collection: str) -> list[IndexRow]:
        """A collection's first index is of the encoder that is the default when its first image arrives."""
        with self._catalogue.reading() as session:
            if found := indexes_of(session, collection):
                return found
        encoder = self._peers.embedder.call("GET", "/v1/space").json()
        with self._catalogue.writing() as session:
            if not indexes_of(session, collection):
                model, space = encoder["model"], encoder["space"]
                session.add(IndexRow(collection=collection, name="default", model=model, space=space, is_default=True))
            return indexes_of(session, collection)

    def embed(self, image: Path, index: IndexRow, region: str | None = None) -> Vectors:
        vectors = self._peers.embed(image, index.model, region)
        if vectors.space != index.space:
            raise Conflict(f"The encoder {index.model!r} has changed since {index.collection!r} was indexed with it.")
        return vectors

    def catch_up(self) -> None:
        """Returns once the index shows every write committed before the call."""
        with self._catalogue.reading() as session:
            newest = session.scalar(select(func.max(BacklogRow.pk))) or 0
        while self._send_backlog(newest):
            pass

    def keep_up(self, stop: threading.Event) -> None:
        """Finishes what a crash or an absent search service left in the backlog."""
        while not stop.wait(2):
            try:
                with suppress(Unavailable):
                    self.catch_up()
            except Exception:
                log.exception("The index backlog could not be sent")

    def _send_backlog(self, newest: int) -> bool:
        with self._sending:
            with self._catalogue.reading() as session:
                due = select(BacklogRow).where(BacklogRow.pk <= newest).order_by(BacklogRow.pk).limit(BATCH)
                backlog = session.scalars(due).all()
            if backlog:
                self.send({SpecimenRef(collection=row.collection, id=row.id) for row in backlog})
                with self._catalogue.writing() as session:
                    session.execute(delete(BacklogRow).where(BacklogRow.pk.in_([row.pk for row in backlog])))
            return bool(backlog)

    def send(self, specimens: Iterable[SpecimenRef]) -> None:
        """Makes the index agree with the catalogue on these specimens, whether or not they still exist."""
        refs, sent = list(specimens), None
        # Another sender may have overtaken this one with a newer state, which this one then overwrote.
        while (entries := self._entries(refs)) != sent:
            present = {(point.collection, point.id) for pairs in entries.values() for point, _ in pairs}
            if gone := [ref for ref in refs if (ref.collection, ref.id) not in present]:
                self._peers.search.send_json("/v1/points/delete", SpecimenRefs(specimens=gone))
            for space, pairs in entries.items():
                context = Points(points=[point for point, _ in pairs]).model_dump_json()
                self._peers.search.send_vectors("PUT", "/v1/points", as_vectors(space, (v for _, v in pairs), context))
            sent = entries

    def _entries(self, refs: Sequence[SpecimenRef]) -> dict[str, list[tuple[Point, bytes]]]:
        specimen = SpecimenRow
        query = (
            select(
                specimen.collection, specimen.id, specimen.record, specimen.protected, VectorRow.space, VectorRow.values
            )
            .join(SpecimenImageRow, (SpecimenImageRow.specimen_pk == specimen.pk) & (SpecimenImageRow.position == 0))
            .join(VectorRow, VectorRow.sha256 == SpecimenImageRow.sha256)
            .join(IndexRow, (IndexRow.collection == specimen.collection) & (IndexRow.space == VectorRow.space))
            .where(among(refs))
            .order_by(specimen.pk)
        )
        entries = defaultdict(list)
        with self._catalogue.reading() as session:
            for collection, specimen_id, record, protected, space, values in session.execute(query):
                point = Point(collection=collection, id=specimen_id, record=record, protected=protected)
                entries[space].append((point, values))
        return entries


def among(refs: Sequence[SpecimenRef]) -> ColumnElement[bool]:
    # SQLite would scan the table for the pairs alone.
    narrowed = SpecimenRow.collection.in_({r.collection for r in refs}) & SpecimenRow.id.in_({r.id for r in refs})
    return narrowed & tuple_(SpecimenRow.collection, SpecimenRow.id).in_([(r.collection, r.id) for r in refs])
