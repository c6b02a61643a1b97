"""Specimens in the index: stored, removed, listed and found by likeness."""

import uuid
from dataclasses import dataclass

from vasculum.errors import BadInput
from vasculum.wire import Vectors
from vasculum.wire.index import Neighbour, Neighbours, Point, Query, SpecimenRef, SpecimenRefs
from vasculum_search.index.payload import conditions_of, payload_of, point_id
from vasculum_search.index.store import Condition, Index, OneOf, Payload, Store


@dataclass(frozen=True)
class SpecimenIndex:
    store: Store

    def put(self, vectors: Vectors, points: list[Point]) -> None:
        if len(points) != len(vectors.rows):
            raise BadInput(f"There are {len(vectors.rows)} vectors for {len(points)} points.")
        if not vectors.space:
            raise BadInput("The vectors do not name their space.")
        if points:
            index = self.store.find_or_create(vectors.space, vectors.rows.shape[1])
            check_dimension(index, vectors)
            index.upsert([point_id(point) for point in points], vectors.rows, [payload_of(point) for point in points])

    def remove(self, specimens: list[SpecimenRef], space: str | None = None) -> None:
        for index in self.store.indexes() if space is None else [self.store.find(space)]:
            if index and specimens:
                index.delete([point_id(specimen) for specimen in specimens])

    def count(self, space: str, collection: str | None) -> int:
        index = self.store.find(space)
        return index.count(_within(collection)) if index else 0

    def page(self, space: str, collection: str | None, after: uuid.UUID | None, limit: int) -> SpecimenRefs:
        index = self.store.find(space)
        points, following = index.scroll(_within(collection), after and str(after), limit) if index else ([], None)
        return SpecimenRefs(specimens=[reference(point.payload) for point in points], next=following)

    def nearest(self, vectors: Vectors, query: Query) -> Neighbours:
        if len(vectors.rows) != 1:
            raise BadInput(f"A query takes one vector, not {len(vectors.rows)}.")
        where = [OneOf("collection", query.collections), *conditions_of(query.filters, query.sees_protected)]
        index = self.store.find(vectors.space)
        if not index or not query.collections:
            return Neighbours(hits=[])
        check_dimension(index, vectors)
        end = query.offset + query.limit
        excluded = (query.exclude.collection, query.exclude.id) if query.exclude else None
        hits = [
            Neighbour(collection=payload["collection"], id=payload["id"], score=min(score, 1))
            for payload, score in index.nearest(vectors.rows[0], where, end + bool(excluded))
            if (payload["collection"], payload["id"]) != excluded
        ]
        return Neighbours(hits=hits[query.offset : end])


def reference(payload: Payload) -> SpecimenRef:
    return SpecimenRef(collection=payload["collection"], id=payload["id"])


def check_dimension(index: Index, vectors: Vectors) -> None:
    if vectors.rows.shape[1] != index.dimension:
        raise BadInput(f"Space {vectors.space} has {index.dimension} dimensions, not {vectors.rows.shape[1]}.")


def _within(collection: str | None) -> list[Condition]:
    return [] if collection is None else [OneOf("collection", [collection])]
