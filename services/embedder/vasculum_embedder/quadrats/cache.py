"""Tile features on disk, so that another head, pooling or threshold costs no second pass."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np

from vasculum.drafts import draft_of
from vasculum.runners import Tensor

_WRITES_BETWEEN_PRUNINGS = 200


class FeatureCache:
    def __init__(self, folder: Path, most_bytes: int) -> None:
        self._folder, self._most_bytes, self._writes = folder, most_bytes, 0

    def get(self, identity: str, compute: Callable[[], Tensor]) -> Tensor:
        path = self._folder / f"{hashlib.sha256(identity.encode()).hexdigest()[:32]}.npy"
        with suppress(OSError, ValueError, EOFError):
            return np.asarray(np.load(path))
        features = compute()
        with suppress(OSError):  # a full or read-only disk costs only time
            self._put(path, features)
        return features

    def _put(self, path: Path, features: Tensor) -> None:
        with draft_of(path) as draft:
            np.save(draft, features)
        if self._writes % _WRITES_BETWEEN_PRUNINGS == 0:
            self._prune()
        self._writes += 1

    def _prune(self) -> None:
        room = self._most_bytes
        files = [(path.stat(), path) for path in self._folder.glob("*.npy")]
        for status, path in sorted(files, key=lambda each: -each[0].st_mtime):
            if (room := room - status.st_size) < 0:
                path.unlink(missing_ok=True)
