"""Failures whose message is meant for the user. The HTTP edge and the command line both show them as they are."""

import errno
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Protocol

if TYPE_CHECKING:
    import httpx


class VasculumError(Exception):
    status = 500
    title = "Internal error"


class Unauthorized(VasculumError):
    status = 401
    title = "Key missing or not valid"


class Forbidden(VasculumError):
    status = 403
    title = "Not allowed"


class NotFound(VasculumError):
    status = 404
    title = "Not found"


class Conflict(VasculumError):
    status = 409
    title = "Conflict"


class TooLarge(VasculumError):
    status = 413
    title = "Too large"


class UnsupportedMedia(VasculumError):
    status = 415
    title = "Unsupported file type"


class BadInput(VasculumError):
    status = 422
    title = "Bad input"


class Unavailable(VasculumError):
    """Passing: the same request may succeed later."""

    status = 503
    title = "Temporarily unavailable"


class _Invalid(Protocol):
    def errors(self) -> Sequence[Any]: ...


def faults(error: _Invalid, name: Callable[[str], str] = str) -> str:
    """A pydantic error in one line. `name` turns a field's path into what the user typed, such as an option."""
    found = [(".".join(map(str, each["loc"]))[:200], each["msg"]) for each in error.errors()[:10]]
    worded = (f"{name(path)}: " * bool(path) + cause.removeprefix("Value error, ") for path, cause in found)
    return "; ".join(worded)


def is_disk_full(error: Exception) -> bool:
    return isinstance(error, OSError) and error.errno == errno.ENOSPC


def error_from(response: "httpx.Response") -> VasculumError:
    """The error that a service raised, rebuilt from its reply."""
    status = response.status_code
    is_problem = "problem+json" in response.headers.get("content-type", "")
    kinds = {kind.status: kind for kind in VasculumError.__subclasses__()} | dict.fromkeys((429, 502, 504), Unavailable)
    kind = kinds.get(status, BadInput if status < 500 else VasculumError)
    return kind(response.json()["detail"] if is_problem else f"{status} {response.reason_phrase}")
