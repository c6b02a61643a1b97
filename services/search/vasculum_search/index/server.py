"""A Qdrant server or cluster: one Qdrant collection for each space."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Self, cast

from qdrant_client import QdrantClient, models
from qdrant_client.common.client_exceptions import QdrantException
from qdrant_client.http.exceptions import ApiException

from vasculum.errors import Unavailable
from vasculum_search.index import store
from vasculum_search.index.payload import GEO_FIELD, INTEGER_FIELDS, KEYWORD_FIELDS
from vasculum_search.index.store import Between, Condition, Index, Near, OneOf, Payload, Rows, Scored, Stored
from vasculum_search.settings import SearchSettings

_BATCH = 256  # keeps a request under Qdrant's default limit of 32 MB


@contextmanager
def _reaching_qdrant() -> Iterator[None]:
    try:
        yield
    except (ApiException, QdrantException) as error:
        raise Unavailable(f"The Qdrant server did not serve the request: {error}") from error


@dataclass(frozen=True)
class ServerIndex:
    client: QdrantClient
    name: str
    dimension: int

    @_reaching_qdrant()
    def upsert(self, ids: Sequence[str], rows: Rows, payloads: Sequence[Payload]) -> None:
        for start in range(0, len(ids), _BATCH):
            part = slice(start, start + _BATCH)
            batch = models.Batch(ids=list(ids[part]), vectors=rows[part].tolist(), payloads=list(payloads[part]))
            self.client.upsert(self.name, batch, wait=True, ordering=models.WriteOrdering.MEDIUM)

    @_reaching_qdrant()
    def delete(self, ids: Sequence[str]) -> None:
        points = models.PointIdsList(points=list(ids))
        self.client.delete(self.name, points, wait=True, ordering=models.WriteOrdering.MEDIUM)

    @_reaching_qdrant()
    def count(self, where: Sequence[Condition]) -> int:
        return self.client.count(self.name, _filter(where), exact=True).count

    @_reaching_qdrant()
    def unindexed(self) -> int:
        info = self.client.get_collection(self.name)
        return max(0, (info.points_count or 0) - (info.indexed_vectors_count or 0))

    @_reaching_qdrant()
    def scroll(
        self, where: Sequence[Condition], start: str | None, limit: int, with_vectors: bool = False
    ) -> tuple[list[Stored], str | None]:
        records, following = self.client.scroll(
            self.name, _filter(where), limit=limit, offset=start, with_vectors=with_vectors
        )
        return [_stored(record) for record in records], str(following) if following else None

    @_reaching_qdrant()
    def nearest(self, vector: Rows, where: Sequence[Condition], limit: int) -> list[Scored]:
        params = models.SearchParams(
            hnsw_ef=store.SEARCH_BREADTH,
            quantization=models.QuantizationSearchParams(rescore=True, oversampling=store.OVERSAMPLING),
        )
        found = self.client.query_points(
            self.name, vector.tolist(), query_filter=_filter(where), search_params=params, limit=limit
        )
        return [Scored(hit.payload or {}, hit.score) for hit in found.points]


class ServerStore:
    def __init__(self, client: QdrantClient, settings: SearchSettings) -> None:
        self._client = client
        self._settings = settings
        self._known: dict[str, ServerIndex] = {}
        self._prepared: set[str] = set()
        self._changing = threading.Lock()

    @classmethod
    def connect(cls, settings: SearchSettings) -> Self:
        key = settings.qdrant_api_key.get_secret_value() if settings.qdrant_api_key else None
        return cls(QdrantClient(url=settings.qdrant_url, api_key=key, timeout=60, check_compatibility=False), settings)

    def find(self, space: str) -> Index | None:
        return self._open(self._name(space))

    @_reaching_qdrant()
    def find_or_create(self, space: str, dimension: int) -> Index:
        name = self._name(space)
        with self._changing:
            if not self._client.collection_exists(name):
                self._create(name, dimension)
            if name not in self._prepared:  # also finishes what a crash after creation left undone
                self._index_payload(name)
                self._prepared.add(name)
        return cast(Index, self._open(name))

    @_reaching_qdrant()
    def indexes(self) -> list[Index]:
        names = [each.name for each in self._client.get_collections().collections]
        ours = [name for name in names if name.rpartition("_")[0] == self._settings.qdrant_prefix]
        return [index for name in ours if (index := self._open(name))]

    @_reaching_qdrant()
    def check(self) -> None:
        self._client.get_collections()

    def close(self) -> None:
        self._client.close()

    def _name(self, space: str) -> str:
        return f"{self._settings.qdrant_prefix}_{store.index_name(space)}"

    @_reaching_qdrant()
    def _open(self, name: str) -> ServerIndex | None:
        if name not in self._known and self._client.collection_exists(name):
            vectors = cast(models.VectorParams, self._client.get_collection(name).config.params.vectors)
            self._known[name] = ServerIndex(self._client, name, vectors.size)
        return self._known.get(name)

    def _create(self, name: str, dimension: int) -> None:
        replicas = self._settings.qdrant_replication_factor
        try:
            self._client.create_collection(
                name,
                models.VectorParams(size=dimension, distance=models.Distance.COSINE, on_disk=True),
                shard_number=self._settings.qdrant_shard_number,
                replication_factor=replicas,
                write_consistency_factor=(replicas + 1) // 2,
                hnsw_config=models.HnswConfigDiff(m=store.GRAPH_LINKS, ef_construct=store.BUILD_BREADTH),
                quantization_config=models.ScalarQuantization(
                    scalar=models.ScalarQuantizationConfig(type=models.ScalarType.INT8, always_ram=True)
                ),
            )
        except ApiException:
            if not self._client.collection_exists(name):  # otherwise another replica of this service was first
                raise

    def _index_payload(self, name: str) -> None:
        schemas = {
            **dict.fromkeys(KEYWORD_FIELDS, models.PayloadSchemaType.KEYWORD),
            **dict.fromkeys(INTEGER_FIELDS, models.PayloadSchemaType.INTEGER),
            GEO_FIELD: models.PayloadSchemaType.GEO,
        }
        for field in schemas.keys() - self._client.get_collection(name).payload_schema.keys():
            self._client.create_payload_index(name, field, schemas[field], wait=True)


def _stored(record: models.Record) -> Stored:
    return Stored(str(record.id), record.payload or {}, cast(list[float] | None, record.vector))


def _filter(where: Sequence[Condition]) -> models.Filter | None:
    conditions: list[Any] = [_condition(each) for each in where]
    return models.Filter(must=conditions) if conditions else None


def _condition(condition: Condition) -> models.FieldCondition:
    match condition:
        case OneOf(key, values):
            return models.FieldCondition(key=key, match=models.MatchAny(any=values))
        case Between(key, least, most):
            return models.FieldCondition(key=key, range=models.Range(gte=least, lte=most))
        case Near(key, latitude, longitude, metres):
            circle = models.GeoRadius(center=models.GeoPoint(lat=latitude, lon=longitude), radius=metres)
            return models.FieldCondition(key=key, geo_radius=circle)
