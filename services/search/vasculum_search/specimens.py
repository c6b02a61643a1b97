"""Specimens in the index: stored, removed, listed and found by likeness."""

import uuid
from dataclasses import dataclass

from vasculum.api.search import Hit
from vasculum.errors import BadInput
from vasculum.wire import Vectors
from vasculum.wire.index import Neighbour, Neighbours, Point, Query, SpecimenRef, SpecimenRefs
from vasculum_search.index.payload import conditions_of, payload_of, point_id, reference_in
from vasculum_search.index.store import Condition, Index, OneOf, Rows, Scored, Store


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

    def clear(self, space: str, collection: str) -> None:
        index = self.store.find(space)
        while index and (points := index.scroll(_within(collection), None, 5000)[0]):
            index.delete([point.id for point in points])

    def count(self, space: str, collection: str | None) -> int:
        index = self.store.find(space)
        return index.count(_within(collection)) if index else 0

    def page(self, space: str, collection: str | None, after: uuid.UUID | None, limit: int) -> SpecimenRefs:
        index = self.store.find(space)
        start = str(after) if after else None
        points, following = index.scroll(_within(collection), start, limit) if index else ([], None)
        return SpecimenRefs(specimens=[reference_in(point.payload) for point in points], next=following)

    def nearest(self, vectors: Vectors, query: Query) -> Neighbours:
        index = self.store.find(vectors.space)
        vector = one_vector(vectors, index)
        where = [OneOf("collection", query.collections), *conditions_of(query.filters, query.sees_protected)]
        if not index or not query.collections:
            return Neighbours(hits=[])
        found = nearest_others(index, vector, where, query.offset + query.limit, query.exclude)[query.offset :]
        return Neighbours(
            hits=[Neighbour(collection=each["collection"], id=each["id"], score=min(score, 1)) for each, score in found]
        )


def nearest_others(
    index: Index, vector: Rows, where: list[Condition], limit: int, exclude: SpecimenRef | None
) -> list[Scored]:
    excluded = (exclude.collection, exclude.id) if exclude else None
    found = index.nearest(vector, where, limit + bool(exclude))
    return [each for each in found if (each.payload["collection"], each.payload["id"]) != excluded][:limit]


def hit_of(found: Scored) -> Hit:
    return Hit(collection=found.payload["collection"], id=found.payload["id"], score=min(found.score, 1))


def one_vector(vectors: Vectors, index: Index | None) -> Rows:
    if len(vectors.rows) != 1:
        raise BadInput(f"A query takes one vector, not {len(vectors.rows)}.")
    if index:
        check_dimension(index, vectors)
    vector: Rows = vectors.rows[0]
    return vector


def check_dimension(index: Index, vectors: Vectors) -> None:
    if vectors.rows.shape[1] != index.dimension:
        raise BadInput(f"Space {vectors.space} has {index.dimension} dimensions, not {vectors.rows.shape[1]}.")


def _within(collection: str | None) -> list[Condition]:
    return [] if collection is None else [OneOf("collection", [collection])]
