"""Similar sheets."""

from collections.abc import Sequence

from vasculum.api.search import Hit, Hits
from vasculum.client.transport import File, Transport, specimen_path


class SearchCalls(Transport):
    def similar(self, collection: str, specimen_id: str, *, limit: int = 10, offset: int = 0) -> list[Hit]:
        path = f"{specimen_path(collection, specimen_id)}/similar"
        return self._call(Hits, "GET", path, params={"limit": limit, "offset": offset}).hits

    def search(self, image: File, *, collections: Sequence[str] = (), limit: int = 10, offset: int = 0) -> list[Hit]:
        params = {"collection": list(collections), "limit": limit, "offset": offset}
        return self._call(Hits, "POST", "/v1/search", file=image, params=params).hits
