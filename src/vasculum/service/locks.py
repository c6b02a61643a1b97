from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from vasculum.errors import Conflict


@contextmanager
def only_process(data_dir: Path, name: str) -> Iterator[None]:
    """An embedded store serves one process. The operating system frees the lock if that process is killed."""
    lock = FileLock(data_dir / f"{name}.lock", blocking=False, thread_local=False)
    try:
        lock.acquire()
    except Timeout:
        raise Conflict(f"Another Vasculum {name} is already running on {data_dir}.") from None
    try:
        yield
    finally:
        lock.release()
