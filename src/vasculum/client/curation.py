"""Identification, mislabels, duplicates, the map and quadrats."""

from collections.abc import Sequence
from typing import Any, TypeVar

from vasculum.api.curation import (
    Analysis,
    CollectionMap,
    Duplicates,
    Identification,
    Mislabels,
    Placement,
    Suggestion,
    Suggestions,
)
from vasculum.api.quadrats import Survey
from vasculum.client.jobs import JobCalls
from vasculum.client.transport import File, collection_path, specimen_path
from vasculum.errors import Conflict
from vasculum.taxa import Rank

AnyAnalysis = TypeVar("AnyAnalysis", bound=Analysis)


class CurationCalls(JobCalls):
    def identify(self, image: File, *, collections: Sequence[str] = (), **options: Any) -> Identification:
        """`options` are the fields of `UploadIdentifyOptions`."""
        params = {"collections": list(collections), **options}
        return self._call(Identification, "POST", "/v1/identify", file=image, params=params)

    def identify_specimen(self, collection: str, specimen_id: str, **options: Any) -> Identification:
        return self._call(Identification, "GET", f"{specimen_path(collection, specimen_id)}/identify", params=options)

    def mislabels(
        self, collection: str, *, rank: Rank | None = None, between: Sequence[str] = (), **page: Any
    ) -> Mislabels:
        """Waits for the job, if there is one. `page` takes `limit`, `offset` and `dismissed`."""
        params = {"rank": rank, "between": list(between), **page}
        return self._finished(Mislabels, "GET", f"{collection_path(collection)}/mislabels", params=params)

    def dismiss_mislabel(self, collection: str, specimen_id: str, label: str, *, dismissed: bool = True) -> None:
        body = {"id": specimen_id, "label": label, "dismissed": dismissed}
        self.request("PUT", f"{collection_path(collection)}/mislabels/dismissed", json=body)

    def duplicates(self, collection: str, **page: Any) -> Duplicates:
        """Waits for the job, if there is one. `page` takes `limit`, `offset` and `dismissed`."""
        return self._finished(Duplicates, "GET", f"{collection_path(collection)}/duplicates", params=page)

    def dismiss_duplicate(self, collection: str, key: str, *, dismissed: bool = True) -> None:
        body = {"key": key, "dismissed": dismissed}
        self.request("PUT", f"{collection_path(collection)}/duplicates/dismissed", json=body)

    def suggestions(self, collection: str, specimen_id: str) -> list[Suggestion]:
        return self._call(Suggestions, "GET", f"{specimen_path(collection, specimen_id)}/suggestions").suggestions

    def map(self, collection: str) -> CollectionMap:
        """Waits for the job, if there is one."""
        return self._finished(CollectionMap, "GET", f"{collection_path(collection)}/map")

    def place(self, collection: str, image: File, *, region: str | None = None) -> Placement:
        path = f"{collection_path(collection)}/map/place"
        return self._call(Placement, "POST", path, file=image, params={"region": region})

    def quadrat(
        self, image: File, *, collection: str | None = None, model: str | None = None, **options: Any
    ) -> Survey:
        """Judged by a collection of reference photos, or by a checkpoint. `options` are those of `QuadratOptions`."""
        params = {"collection": collection, "model": model, **options}
        return self._finished(Survey, "POST", "/v1/quadrats", file=image, params=params)

    def _finished(self, reply: type[AnyAnalysis], method: str, path: str, **request: Any) -> AnyAnalysis:
        """Two jobs at most are awaited: the one at work may be older than this call, and an import never lets up."""
        analysis = self._call(reply, method, path, **request)
        for _ in range(2):
            if analysis.job:
                if self.wait(self.job(analysis.job)).status == "cancelled":
                    raise Conflict(f"The job {analysis.job} was cancelled.")
                analysis = self._call(reply, method, path, **request)
        return analysis
