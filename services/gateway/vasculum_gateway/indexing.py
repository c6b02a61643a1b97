"""Keeps the vector index in step with the catalogue, by working off the backlog that each write leaves."""

import logging
import threading
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
from sqlalchemy import ColumnElement, Select, delete, func, select, tuple_
from sqlalchemy.orm import Session

from vasculum.errors import Conflict, Unavailable, VasculumError
from vasculum.service.metrics import BATCH_SIZE
from vasculum.wire import Vectors
from vasculum.wire.index import Point, Points, SpecimenRef, SpecimenRefs
from vasculum_gateway.catalogue.curation import IndexBuildRow
from vasculum_gateway.catalogue.database import Catalogue
from vasculum_gateway.catalogue.tables import BacklogRow, ImageRow, IndexRow, SpecimenImageRow, SpecimenRow, VectorRow
from vasculum_gateway.image_store import ImageStore
from vasculum_gateway.peers import Peers

BATCH = 256
SUCCESSOR = "~next"
"""Ends the name of an index that is being built to replace another."""
log = logging.getLogger(__name__)


def indexes_of(session: Session, collection: str) -> list[IndexRow]:
    """The default index first."""
    return list(session.scalars(select(IndexRow).filter_by(collection=collection).order_by(IndexRow.is_default.desc())))


def ready_indexes(session: Session, collection: str) -> list[IndexRow]:
    """Those that may be searched, the default first."""
    unfinished = set(session.scalars(select(IndexBuildRow.name).filter_by(collection=collection)))
    return [index for index in indexes_of(session, collection) if index.name not in unfinished]


def lacking_vectors(index: IndexRow) -> Select[str, ImageRow]:
    """The id and first image of each specimen that has no vector for this index."""
    has_vector = select(VectorRow).where(VectorRow.sha256 == ImageRow.sha256, VectorRow.space == index.space).exists()
    return (
        select(SpecimenRow.id, ImageRow)
        .join(SpecimenImageRow, (SpecimenImageRow.specimen_pk == SpecimenRow.pk) & (SpecimenImageRow.position == 0))
        .join(ImageRow, ImageRow.sha256 == SpecimenImageRow.sha256)
        .where(SpecimenRow.collection == index.collection, ~has_vector)
    )


def _outdated(indexes: Sequence[IndexRow]) -> set[str]:
    """The names of those whose encoder now gives another space, and that wait for their successor."""
    models = {index.name: index.model for index in indexes}
    return {name for name, model in models.items() if models.get(name + SUCCESSOR) == model}


def as_vectors(space: str, values: Iterable[bytes], context: str = "") -> Vectors:
    return Vectors(space, np.stack([np.frombuffer(row, "<f4") for row in values]), context)


class Indexer:
    def __init__(self, catalogue: Catalogue, peers: Peers, images: ImageStore) -> None:
        self._catalogue, self._peers, self._images = catalogue, peers, images
        self._sending = threading.Lock()

    def indexes(self, collection: str) -> list[IndexRow]:
        """A collection's first index is of the encoder that is the default when its first image arrives."""
        with self._catalogue.reading() as session:
            if found := indexes_of(session, collection):
                return [index for index in found if index.name not in _outdated(found)]
        model, space = self.encoder(None)
        with self._catalogue.writing() as session:
            if not indexes_of(session, collection):
                session.add(IndexRow(collection=collection, name="default", model=model, space=space, is_default=True))
            return indexes_of(session, collection)

    def encoder(self, model: str | None) -> tuple[str, str]:
        """The name and the present space of one of the embedder's models."""
        found = self._peers.embedder.call("GET", "/v1/space", params={"model": model}).json()
        return found["model"], found["space"]

    def add_vector(self, image: ImageRow, index: IndexRow) -> None:
        with self._images.original(image) as file:
            values = self.embed(file, index).rows.astype("<f4").tobytes()
        with self._catalogue.writing() as session:
            if session.get(ImageRow, image.sha256):
                session.merge(VectorRow(sha256=image.sha256, space=index.space, values=values))

    def embed(self, image: Path, index: IndexRow, region: str | None = None) -> Vectors:
        vectors = self._peers.embed(image, index.model, region)
        if vectors.space != index.space:
            raise Conflict(
                f"The encoder {index.model!r} has changed since {index.collection!r} was indexed with it. "
                f"POST /v1/collections/{index.collection}/reindex embeds its images again."
            )
        return vectors

    def catch_up(self) -> None:
        """Returns once the index shows every write committed before the call."""
        with self._catalogue.reading() as session:
            newest = session.scalar(select(func.max(BacklogRow.pk))) or 0
        while newest and self._send_backlog(newest):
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
                BATCH_SIZE.labels("index").observe(len(backlog))
                refs = list({SpecimenRef(collection=row.collection, id=row.id) for row in backlog})
                self.embed_missing(refs)
                self.send(refs)
                with self._catalogue.writing() as session:
                    session.execute(delete(BacklogRow).where(BacklogRow.pk.in_([row.pk for row in backlog])))
            return bool(backlog)

    def embed_missing(self, refs: Sequence[SpecimenRef]) -> None:
        """A sheet that was on its way in while a new index was built has no vector for it."""
        stragglers: list[tuple[ImageRow, IndexRow]] = []
        with self._catalogue.reading() as session:
            for collection in {ref.collection for ref in refs}:
                due = SpecimenRow.id.in_([ref.id for ref in refs if ref.collection == collection])
                outdated = _outdated(indexes_of(session, collection))
                for index in ready_indexes(session, collection):
                    if index.name not in outdated:
                        stragglers += [
                            (image, index) for _, image in session.execute(lacking_vectors(index).where(due))
                        ]
        for image, index in stragglers:
            try:
                self.add_vector(image, index)
            except (VasculumError, OSError) as error:  # must not hold up the rest; a reindex tries again
                log.warning("The image %s is left out of the index %r: %s", image.sha256, index.name, error)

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
