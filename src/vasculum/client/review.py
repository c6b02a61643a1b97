"""Review and supervision. `selection` stands for the fields of `Selection`, such as `genus="Viola"` or `ids=[...]`."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from vasculum.api.jobs import Job
from vasculum.api.review import (
    Batch,
    Batches,
    Completion,
    Completions,
    History,
    Overview,
    Queue,
    Reviewer,
    Reviewers,
    Sample,
    Vocabulary,
)
from vasculum.api.specimens import Specimen
from vasculum.client.transport import Transport, collection_path, specimen_path
from vasculum.darwin_core import Value


class ReviewCalls(Transport):
    def overview(self, collection: str) -> Overview:
        return self._call(Overview, "GET", f"{collection_path(collection)}/overview")

    def queue(self, collection: str, *, batch: int | None = None, sample: bool = False, limit: int = 200) -> Queue:
        params = {"batch": batch, "sample": sample, "limit": limit}
        return self._call(Queue, "GET", f"{collection_path(collection)}/queue", params=params)

    def history(self, collection: str, specimen_id: str) -> History:
        return self._call(History, "GET", f"{specimen_path(collection, specimen_id)}/changes")

    def undo(self, collection: str, specimen_id: str, revision: int) -> Specimen:
        path = f"{specimen_path(collection, specimen_id)}/undo"
        return self._call(Specimen, "POST", path, json={"revision": revision})

    def complete_name(self, prefix: str, *, limit: int = 10) -> list[Completion]:
        return self._call(Completions, "GET", "/v1/names", params={"prefix": prefix, "limit": limit}).names

    def terms(self) -> Vocabulary:
        return self._call(Vocabulary, "GET", "/v1/terms")

    def reviewers(self, collection: str) -> list[Reviewer]:
        return self._call(Reviewers, "GET", f"{collection_path(collection)}/reviewers").reviewers

    def edit(
        self, collection: str, term: str, value: Value | None, *, overwrite: bool = False, **selection: Any
    ) -> Job:
        body = {"selection": selection, "term": term, "value": value, "overwrite": overwrite}
        return self._call(Job, "POST", f"{collection_path(collection)}/edits", json=body)

    def roll_back(
        self, collection: str, holder: str, *, since: datetime | None = None, until: datetime | None = None
    ) -> Job:
        body = {"holder": holder, "since": since and since.isoformat(), "until": until and until.isoformat()}
        return self._call(Job, "POST", f"{collection_path(collection)}/rollbacks", json=body)

    def batches(self, collection: str) -> list[Batch]:
        return self._call(Batches, "GET", f"{collection_path(collection)}/batches").batches

    def create_batch(
        self, collection: str, name: str, *, assignee: str | None = None, size: int | None = None, **selection: Any
    ) -> Batch:
        body = {"name": name, "assignee": assignee, "size": size, "selection": selection}
        return self._call(Batch, "POST", f"{collection_path(collection)}/batches", json=body)

    def assign(self, collection: str, batch: int, assignee: str | None) -> Batch:
        return self._call(Batch, "PATCH", _batch_path(collection, batch), json={"assignee": assignee})

    def dissolve_batch(self, collection: str, batch: int) -> None:
        self.request("DELETE", _batch_path(collection, batch))

    def draw_sample(self, collection: str, batch: int, size: int = 50) -> Sample:
        return self._call(Sample, "PUT", f"{_batch_path(collection, batch)}/sample", json={"size": size})

    def sample(self, collection: str, batch: int) -> Sample:
        return self._call(Sample, "GET", f"{_batch_path(collection, batch)}/sample")

    def accept_unseen(self, collection: str, batch: int, terms: Sequence[str]) -> Job:
        return self._call(Job, "POST", f"{_batch_path(collection, batch)}/accept", json={"terms": list(terms)})


def _batch_path(collection: str, batch: int) -> str:
    return f"{collection_path(collection)}/batches/{batch}"
