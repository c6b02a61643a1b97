"""Labels, collections and specimens."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from vasculum.api.keys import Key
from vasculum.api.search import Embedding, Mask
from vasculum.api.specimens import Collection, Collections, Specimen, SpecimenPage
from vasculum.client.transport import File, Transport, collection_path, specimen_path
from vasculum.darwin_core import Value
from vasculum.reading import Reading, ReadingOptions


class SpecimenCalls(Transport):
    def key(self) -> Key:
        """Whose key this client holds, and what it may do."""
        return self._call(Key, "GET", "/v1/key")

    def read(self, image: File, *, collection: str | None = None) -> Reading:
        return self._call(Reading, "POST", "/v1/labels/read", file=image, params={"collection": collection})

    def parse(self, text: str, options: ReadingOptions | None = None) -> Reading:
        body = {"text": text, "options": (options or ReadingOptions()).model_dump()}
        return self._call(Reading, "POST", "/v1/labels/parse", json=body)

    def embed(self, image: File, *, model: str | None = None) -> Embedding:
        return self._call(Embedding, "POST", "/v1/embeddings", file=image, params={"model": model})

    def mask(self, image: File) -> Mask:
        return self._call(Mask, "POST", "/v1/masks", file=image)

    def collections(self) -> list[Collection]:
        return self._call(Collections, "GET", "/v1/collections").collections

    def collection(self, name: str) -> Collection:
        return self._call(Collection, "GET", collection_path(name))

    def put_collection(self, name: str, **settings: Any) -> Collection:
        """Creates it, or changes the given fields of `CollectionSettings`."""
        return self._call(Collection, "PUT", collection_path(name), json=settings)

    def delete_collection(self, name: str, *, specimens: int = 0) -> None:
        """Refused unless `specimens` is the number that it holds."""
        self.request("DELETE", collection_path(name), params={"specimens": specimens})

    def put_specimen(
        self,
        collection: str,
        specimen_id: str,
        image: File | None = None,
        record: Mapping[str, Value] | None = None,
        *,
        reread: bool = False,
    ) -> Specimen:
        form = None if record is None else {"record": json.dumps(dict(record))}
        path = specimen_path(collection, specimen_id)
        return self._call(Specimen, "PUT", path, file=image, form=form, params={"reread": reread})

    def specimen(self, collection: str, specimen_id: str) -> Specimen:
        return self._call(Specimen, "GET", specimen_path(collection, specimen_id))

    def specimens(self, collection: str, *, page_size: int = 200, **filters: Any) -> Iterator[Specimen]:
        """All of them, fetched page by page. `filters` are the fields of `SpecimenFilter`, such as `q="words"`."""
        params = {"limit": page_size, **filters}
        while True:
            page = self._call(SpecimenPage, "GET", f"{collection_path(collection)}/specimens", params=params)
            yield from page.specimens
            if page.next is None:
                return
            params["after"] = page.next

    def correct(
        self,
        collection: str,
        specimen_id: str,
        record: Mapping[str, Value | None] | None = None,
        *,
        revert: Sequence[str] = (),
        reviewed: bool | None = None,
        protected: bool | None = None,
        revision: int | None = None,
    ) -> Specimen:
        body = {
            "record": dict(record or {}),
            "revert": list(revert),
            "reviewed": reviewed,
            "protected": protected,
            "revision": revision,
        }
        return self._call(Specimen, "PATCH", specimen_path(collection, specimen_id), json=body)

    def delete_specimen(self, collection: str, specimen_id: str) -> None:
        self.request("DELETE", specimen_path(collection, specimen_id))

    def image(self, collection: str, specimen_id: str, *, size: int | None = None, position: int = 0) -> bytes:
        """The original, or a JPEG whose longer side is at most `size`."""
        path = f"{specimen_path(collection, specimen_id)}/image"
        return self.request("GET", path, params={"size": size, "position": position}).content

    def thumbnail(self, collection: str, specimen_id: str, *, position: int = 0) -> bytes:
        path = f"{specimen_path(collection, specimen_id)}/thumbnail"
        return self.request("GET", path, params={"position": position}).content
