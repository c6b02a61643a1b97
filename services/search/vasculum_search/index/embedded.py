"""Qdrant Edge in a folder: the store that needs no server.

Edge builds its search graph in one call that holds the GIL. So the graph is built in a copy of the shard by another
process, while the original goes on serving. The copy then catches up with what was written meanwhile and takes over.
"""

import json
import logging
import multiprocessing
import os
import shutil
import threading
import uuid
from collections import deque
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from vasculum.local import private
from vasculum.service.locks import only_process
from vasculum_search.index import shard
from vasculum_search.index.shard import Shard
from vasculum_search.index.store import Condition, Index, Payload, Rows, Scored, Stored, index_name

_BATCH = 256  # points written between two chances for a search to run
_LONGEST_LOG = 20_000  # points that a restart may have to replay
_POINTER = "current.json"
_log = logging.getLogger(__name__)


class EmbeddedIndex:
    def __init__(self, folder: Path, build_threshold: int) -> None:
        pointer = json.loads((folder / _POINTER).read_text(encoding="utf-8"))
        self.dimension: int = pointer["dimension"]
        self._folder = folder
        self._build_threshold = build_threshold
        for unfinished in folder.iterdir():
            if unfinished.is_dir() and unfinished.name != pointer["shard"]:
                shutil.rmtree(unfinished, ignore_errors=True)
        self._shard = Shard(folder / pointer["shard"])
        self._writing = threading.Lock()
        self._in_use = threading.Lock()
        self._written_since_copy: set[str] | None = None
        self._unflushed = 0
        self._written: int = pointer.get(
            "written", 0
        )  # since the graph was built; Edge counts a rewritten point as indexed
        self._closing = threading.Event()
        self._keeper = threading.Thread(target=self._maintain, daemon=True)
        self._keeper.start()

    def upsert(self, ids: Sequence[str], rows: Rows, payloads: Sequence[Payload]) -> None:
        with self._writing:
            self._note(ids)
            for start in range(0, len(ids), _BATCH):
                part = slice(start, start + _BATCH)
                self._shard.upsert(ids[part], rows[part].tolist(), payloads[part])
            self._shard.sync_log()

    def delete(self, ids: Sequence[str]) -> None:
        with self._writing:
            self._note(ids)
            self._shard.delete(ids)
            self._shard.sync_log()

    def count(self, where: Sequence[Condition]) -> int:
        with self._in_use:
            return self._shard.count(where)

    def unindexed(self) -> int:
        with self._in_use:
            return max(self._shard.unindexed(), self._written)

    def scroll(
        self, where: Sequence[Condition], start: str | None, limit: int, with_vectors: bool = False
    ) -> tuple[list[Stored], str | None]:
        with self._in_use:
            return self._shard.scroll(where, start, limit, with_vectors)

    def nearest(self, vector: Rows, where: Sequence[Condition], limit: int) -> list[Scored]:
        with self._in_use:
            return self._shard.nearest(vector, where, limit)

    def close(self) -> None:
        self._closing.set()
        self._keeper.join()
        with self._writing, self._in_use:
            _point_to(self._shard.folder, self.dimension, self._written)
            self._shard.close()

    def _note(self, ids: Sequence[str]) -> None:
        self._unflushed += len(ids)
        self._written += len(ids)
        if self._written_since_copy is not None:
            self._written_since_copy.update(ids)

    def _flush(self) -> None:
        self._shard.flush()
        self._unflushed = 0
        _point_to(self._shard.folder, self.dimension, self._written)

    def _maintain(self) -> None:
        lately = deque([0], maxlen=4)
        while not self._closing.wait(1):
            try:
                lately.append(waiting := self.unindexed())
                # A bulk load is left to finish: one build at its end costs far less than many on the way.
                if waiting >= self._build_threshold and waiting - lately[0] < _BATCH:
                    self._build()
                elif self._unflushed >= _LONGEST_LOG or (self._unflushed and waiting == lately[-2]):
                    with self._writing:
                        self._flush()
            except Exception:
                _log.exception("The index could not be flushed or its graph built. Searches go on, but slower.")
                self._closing.wait(300)

    def _build(self) -> None:
        copy = self._folder / _new_name()
        spare = copy
        try:
            with self._writing:
                self._flush()
                shutil.copytree(self._shard.folder, copy)
                self._written_since_copy = set()
            if self._build_in_child(copy):
                spare = self._hand_over(Shard(copy))
        finally:
            self._written_since_copy = None
            shutil.rmtree(spare, ignore_errors=True)

    def _build_in_child(self, copy: Path) -> bool:
        child = multiprocessing.get_context("spawn").Process(target=shard.build_graph, args=(copy,), daemon=True)
        child.start()
        while child.is_alive():
            if self._closing.wait(0.1):
                child.kill()
                child.join()
                return False
        if child.exitcode:
            raise RuntimeError(f"The process that builds the graph ended with code {child.exitcode}.")
        return True

    def _hand_over(self, built: Shard) -> Path:
        """Returns the folder that is no longer needed."""
        with self._writing:
            written = sorted(self._written_since_copy or ())
            for start in range(0, len(written), _BATCH):
                ids = written[start : start + _BATCH]
                kept = self._shard.fetch(ids)
                built.delete(ids)
                built.upsert([p.id for p in kept], [p.vector or [] for p in kept], [p.payload for p in kept])
            built.flush()
            _point_to(built.folder, self.dimension, len(written))
            with self._in_use:
                old, self._shard, self._written = self._shard, built, len(written)
        old.close()
        return old.folder


class EmbeddedStore:
    def __init__(self, data_dir: Path, build_threshold: int) -> None:
        (folder := data_dir / "index").mkdir(parents=True, exist_ok=True)
        # Edge refuses a second process too, but its attempt can break the first one's writes.
        self._ownership = ExitStack()
        self._ownership.enter_context(only_process(data_dir, "search"))
        self._folder = private(folder)
        self._build_threshold = build_threshold
        self._changing = threading.Lock()
        self._indexes = {
            pointer.parent.name: EmbeddedIndex(pointer.parent, build_threshold)
            for pointer in folder.glob(f"*/{_POINTER}")
        }

    def find(self, space: str) -> Index | None:
        return self._indexes.get(index_name(space))

    def find_or_create(self, space: str, dimension: int) -> Index:
        name = index_name(space)
        with self._changing:
            if name not in self._indexes:
                first = self._folder / name / _new_name()
                shard.create(first, dimension)
                _point_to(first, dimension, 0)
                self._indexes[name] = EmbeddedIndex(first.parent, self._build_threshold)
            return self._indexes[name]

    def indexes(self) -> list[Index]:
        return list(self._indexes.values())

    def check(self) -> None:
        """An open folder has nothing that could be out of reach."""

    def close(self) -> None:
        for index in self._indexes.values():
            index.close()
        self._ownership.close()


def _new_name() -> str:
    return uuid.uuid4().hex[:8]


def _point_to(shard_folder: Path, dimension: int, written: int) -> None:
    """One rename, so that a crash leaves either the old shard or the new one in charge."""
    draft = shard_folder.with_name(f"{_POINTER}.draft")
    with draft.open("w", encoding="utf-8") as file:
        json.dump({"shard": shard_folder.name, "dimension": dimension, "written": written}, file)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(shard_folder.with_name(_POINTER))
