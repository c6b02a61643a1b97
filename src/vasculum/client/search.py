"""Similar sheets, and the indexes that find them."""

import warnings
from collections.abc import Sequence
from typing import Any
from urllib.parse import quote

from vasculum.api.review import Encoders
from vasculum.api.search import Hit, Hits, NamedIndex, NamedIndexes
from vasculum.client.transport import File, Transport, collection_path, specimen_path


class SearchCalls(Transport):
    def similar(self, collection: str, specimen_id: str, *, limit: int = 10, **options: Any) -> list[Hit]:
        """`options` are the fields of `SearchOptions`, such as `genus="Carex", sort="date", offset=10`."""
        path = f"{specimen_path(collection, specimen_id)}/similar"
        return self._call(Hits, "GET", path, params={"limit": limit, **options}).hits

    def search(self, image: File, *, collections: Sequence[str] = (), limit: int = 10, **options: Any) -> list[Hit]:
        """`options` are the fields of `SearchOptions`, such as `region="0.1,0.2,0.5,0.6"`."""
        params = {"collections": list(collections), "limit": limit, **options}
        found = self._call(Hits, "POST", "/v1/search", file=image, params=params)
        if found.not_searched:
            warnings.warn(f"Not searched, as they have another encoder: {', '.join(found.not_searched)}", stacklevel=2)
        return found.hits

    def encoders(self) -> list[str]:
        """The models that `put_index` may name."""
        return self._call(Encoders, "GET", "/v1/encoders").models

    def indexes(self, collection: str) -> list[NamedIndex]:
        return self._call(NamedIndexes, "GET", f"{collection_path(collection)}/indexes").indexes

    def put_index(
        self,
        collection: str,
        name: str,
        model: str | None = None,
        *,
        default: bool = False,
        skip_unreadable: bool = False,
    ) -> NamedIndex:
        """Unless the index is ready, its `job` is filling it."""
        body = {"model": model, "default": default, "skip_unreadable": skip_unreadable}
        return self._call(NamedIndex, "PUT", _index_path(collection, name), json=body)

    def delete_index(self, collection: str, name: str) -> None:
        self.request("DELETE", _index_path(collection, name))


def _index_path(collection: str, name: str) -> str:
    return f"{collection_path(collection)}/indexes/{quote(name, safe='')}"
