"""Guards for reading a zip or gzip that somebody else made."""

import errno
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from lzma import LZMAError
from zipfile import BadZipFile

from vasculum.errors import BadInput, TooLarge

_GREATEST_EXPANSION, _ALWAYS_UNPACKED = 100, 2**28


@contextmanager
def unpacking(name: str) -> Iterator[None]:
    """Around the reading of a zip, whose damage shows as any of many errors."""
    try:
        yield
    except (BadZipFile, zlib.error, LZMAError, EOFError, RuntimeError, ValueError, OSError) as error:
        if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):  # the disk's fault
            raise
        raise BadInput(f"{name} is damaged, encrypted or packed in a way that cannot be read.") from error


def check_expansion(unpacked_bytes: int, packed_bytes: int) -> None:
    if unpacked_bytes > max(_ALWAYS_UNPACKED, _GREATEST_EXPANSION * packed_bytes):
        raise TooLarge(f"The file unpacks to more than {_GREATEST_EXPANSION} times its size.")
