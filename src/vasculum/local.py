"""This machine's installation: its data folder, and the file there that leads its owner's commands to the gateway."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import platformdirs

_FILE = "gateway.json"


class LocalGateway(NamedTuple):
    url: str
    key: str


def default_data_dir() -> Path:
    return platformdirs.user_data_path("vasculum", appauthor=False)


def private(store: Path) -> Path:
    """Closes a file or folder to other users, who may be able to enter the data folder. Not every disk can."""
    with suppress(OSError):
        store.chmod(0o700 if store.is_dir() else 0o600)
    return store


def local_gateway() -> LocalGateway | None:
    """The one that `vasculum serve` is running on this user's data folder."""
    file = Path(os.environ.get("VASCULUM_DATA_DIR") or default_data_dir(), _FILE)
    try:
        return LocalGateway(**json.loads(file.read_bytes()))
    except (OSError, ValueError):
        return None


@contextmanager
def announced(data_dir: Path, gateway: LocalGateway) -> Iterator[None]:
    """Only the folder's owner can read the key, and they could make one with `vasculum keys` anyway."""
    file = data_dir / _FILE
    file.unlink(missing_ok=True)
    file.touch(mode=0o600, exist_ok=False)
    try:
        file.write_text(json.dumps(gateway._asdict()), encoding="utf-8")
        yield
    finally:
        file.unlink(missing_ok=True)
