"""Settings of the search service."""

from pydantic import PositiveInt, SecretStr

from vasculum.settings import Settings


class SearchSettings(Settings):
    qdrant_url: str | None = None
    qdrant_api_key: SecretStr | None = None
    qdrant_shard_number: PositiveInt | None = None
    qdrant_replication_factor: PositiveInt = 1
    qdrant_prefix: str = "vasculum"
    index_build_threshold: PositiveInt = 10_000
