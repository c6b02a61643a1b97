"""One Qdrant Edge shard, in the terms of the store."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, cast

import qdrant_edge as edge

from vasculum_search.index import store
from vasculum_search.index.payload import GEO_FIELD, INTEGER_FIELDS, KEYWORD_FIELDS
from vasculum_search.index.store import Between, Condition, Near, OneOf, Payload, Rows, Scored, Stored

# A narrower filter cuts the graph into islands, and a walk misses neighbours. What passes it is scanned instead.
_LEAST_SHARE_FOR_GRAPH = 0.5


def create(folder: Path, dimension: int) -> None:
    folder.mkdir(parents=True)
    config = edge.EdgeConfig(
        vectors=edge.EdgeVectorParams(dimension, edge.Distance.Cosine, datatype=edge.VectorStorageDatatype.Float16),
        quantization_config=edge.TurboQuantQuantizationConfig(bits=edge.TurboQuantBitSize.Bits4),
        hnsw_config=edge.HnswIndexConfig(store.GRAPH_LINKS, store.BUILD_BREADTH, full_scan_threshold=10_000),
        # One segment, since a search walks the graph of each. Sizes are in kilobytes.
        optimizers=edge.EdgeOptimizersConfig(default_segment_number=1, max_segment_size=2**24, indexing_threshold=1),
    )
    shard = edge.EdgeShard.create(str(folder), config)
    schemas: dict[str, Any] = {
        **dict.fromkeys(KEYWORD_FIELDS, edge.KeywordIndexParams(enable_hnsw=False)),
        **dict.fromkeys(INTEGER_FIELDS, edge.IntegerIndexParams(lookup=False, range=True, enable_hnsw=False)),
        GEO_FIELD: edge.GeoIndexParams(enable_hnsw=False),
    }
    for field, schema in schemas.items():
        shard.update(edge.UpdateOperation.create_field_index(field, schema))
    shard.flush()
    shard.close()


def build_graph(folder: Path) -> None:
    """Holds the GIL from start to end, so it runs in a process of its own."""
    if hasattr(os, "nice"):
        os.nice(5)
    shard = edge.EdgeShard.load(str(folder))
    shard.optimize()
    shard.flush()
    shard.close()


class Shard:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._shard = edge.EdgeShard.load(str(folder))

    def upsert(self, ids: Sequence[str], vectors: Sequence[list[float]], payloads: Sequence[Payload]) -> None:
        points = [edge.Point(*point) for point in zip(ids, vectors, payloads, strict=True)]
        self._shard.update(edge.UpdateOperation.upsert_points(points))

    def delete(self, ids: Sequence[str]) -> None:
        self._shard.update(edge.UpdateOperation.delete_points(list(ids)))

    def sync_log(self) -> None:
        """Makes the writes so far durable: Edge replays its log on loading. Unlike `flush`, this frees the GIL."""
        for segment in (self.folder / "wal").glob("*-[0-9]*"):
            with suppress(FileNotFoundError), segment.open("r+b") as file:
                os.fsync(file.fileno())

    def flush(self) -> None:
        self._shard.flush()

    def close(self) -> None:
        self._shard.close()

    def count(self, where: Sequence[Condition]) -> int:
        return self._shard.count(edge.CountRequest(filter=_filter(where)))

    def unindexed(self) -> int:
        info = self._shard.info()
        return max(0, info.points_count - info.indexed_vectors_count)

    def fetch(self, ids: Sequence[str]) -> list[Stored]:
        return [_stored(record) for record in self._shard.retrieve(list(ids), True, True)]

    def scroll(
        self, where: Sequence[Condition], start: str | None, limit: int, with_vectors: bool
    ) -> tuple[list[Stored], str | None]:
        records, following = self._shard.scroll(edge.ScrollRequest(start, limit, _filter(where), True, with_vectors))
        return [_stored(record) for record in records], str(following) if following else None

    def nearest(self, vector: Rows, where: Sequence[Condition], limit: int) -> list[Scored]:
        condition, query = _filter(where), edge.Query.Nearest(vector.tolist())
        passing, total = (self._shard.count(edge.CountRequest(False, each)) for each in (condition, None))
        match where:
            # Checking every step of the walk doubles its time. If the nearest of all pass, they are the answer.
            case [OneOf("collection", names)] if passing >= 0.95 * total:
                found = self._search(query, None, limit, exact=False)
                if all(hit.payload["collection"] in names for hit in found):
                    return found
        return self._search(query, condition, limit, exact=passing < _LEAST_SHARE_FOR_GRAPH * total)

    def _search(self, query: edge.Query, condition: edge.Filter | None, limit: int, exact: bool) -> list[Scored]:
        rescoring = edge.QuantizationSearchParams(rescore=True, oversampling=store.OVERSAMPLING)
        params = edge.SearchParams(hnsw_ef=store.SEARCH_BREADTH, exact=exact, quantization=rescoring)
        request = edge.QueryRequest(limit, query=query, filter=condition, params=params, with_payload=True)
        return [Scored(hit.payload or {}, hit.score) for hit in self._shard.query(request)]


def _stored(record: edge.Record) -> Stored:
    return Stored(str(record.id), record.payload or {}, cast(list[float] | None, record.vector))


def _filter(where: Sequence[Condition]) -> edge.Filter | None:
    return edge.Filter(must=[_condition(each) for each in where]) if where else None


def _condition(condition: Condition) -> edge.FieldCondition:
    match condition:
        case OneOf(key, [value]):
            return edge.FieldCondition(key, match=edge.MatchValue(value))
        case OneOf(key, values):
            return edge.FieldCondition(key, match=edge.MatchAny(values))
        case Between(key, least, most):
            return edge.FieldCondition(key, range=edge.RangeFloat(gte=least, lte=most))
        case Near(key, latitude, longitude, metres):
            return edge.FieldCondition(key, geo_radius=edge.GeoRadius(edge.GeoPoint(longitude, latitude), metres))
