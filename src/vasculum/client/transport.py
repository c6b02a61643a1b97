"""Requests to the gateway: its address, the key, retries, and problem documents as exceptions."""

import os
import ssl
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, Self, TypeAlias, TypeVar
from urllib.parse import quote

import httpx
from pydantic import BaseModel, ValidationError
from tenacity import Retrying, retry_if_exception_type, stop_after_attempt, wait_exponential

from vasculum.errors import BadInput, Unauthorized, Unavailable, VasculumError, error_from
from vasculum.folders import shown_name
from vasculum.local import local_gateway

File: TypeAlias = str | os.PathLike[str] | bytes
Reply = TypeVar("Reply", bound=BaseModel)

DEFAULT_URL = "http://127.0.0.1:8000"
_LOOPBACK = ("127.0.0.1", "localhost", "::1")


def collection_path(collection: str) -> str:
    return f"/v1/collections/{quote(collection, safe='')}"


def specimen_path(collection: str, specimen_id: str) -> str:
    return f"{collection_path(collection)}/specimens/{quote(specimen_id, safe='')}"


def job_path(job_id: str) -> str:
    return f"/v1/jobs/{quote(job_id, safe='')}"


class Transport:
    def __init__(
        self, url: str | None = None, key: str | None = None, *, retries: int = 6, timeout: float = 600
    ) -> None:
        """`url` and `key` default to VASCULUM_URL and VASCULUM_KEY. Safe to share between threads.

        With no key at all, it calls what `vasculum serve` is running for this user on this machine.
        """
        key = (key or os.environ.get("VASCULUM_KEY") or os.environ.get("VASCULUM_ADMIN_KEY") or "").strip()
        if not (key.isascii() and key.isprintable()):
            raise BadInput("The key holds a character that no key has. Copy it again.")
        local = None if key else local_gateway()
        self.url = _address(url or os.environ.get("VASCULUM_URL") or (local.url if local else DEFAULT_URL))
        self.retries = retries
        is_here = httpx.URL(self.url).host in _LOOPBACK or (local is not None and _address(local.url) == self.url)
        is_secure = self.url.startswith("https")
        self.http = httpx.Client(
            base_url=self.url,
            headers={"Authorization": f"Bearer {key}"} if key else {},
            auth=None if key else self._with_local_key,
            timeout=httpx.Timeout(timeout, connect=10),
            # A proxy cannot reach this machine's gateway, and must not see its key. HTTPS may need SSL_CERT_FILE.
            trust_env=is_secure or not is_here,
            # Loading the certificates is slow, and plain HTTP needs none.
            verify=is_secure or ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
        )

    def close(self) -> None:
        self.http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def request(
        self,
        method: str,
        path: str,
        *,
        params: dict[str, Any] | None = None,
        json: Any = None,
        form: dict[str, str] | None = None,
        file: File | None = None,
    ) -> httpx.Response:
        """Tries again, with growing pauses, while the gateway is overloaded or out of reach."""

        def attempt() -> httpx.Response:
            with ExitStack() as stack:
                files: Any = None
                if file is not None:
                    content = file if isinstance(file, bytes) else stack.enter_context(Path(file).open("rb"))
                    files = {"file": ("upload" if isinstance(file, bytes) else shown_name(Path(file).name), content)}
                response = stack.enter_context(self._stream(method, path, params, json=json, data=form, files=files))
                response.read()
                return response

        return Retrying(
            retry=retry_if_exception_type(Unavailable),
            stop=stop_after_attempt(self.retries + 1),
            wait=wait_exponential(multiplier=0.25, max=15),
            reraise=True,
        )(attempt)

    def _call(self, reply: type[Reply], method: str, path: str, **request: Any) -> Reply:
        try:
            return reply.model_validate_json(self.request(method, path, **request).content)
        except ValidationError as error:
            raise VasculumError(
                f"The reply of {self.url} is not that of a Vasculum gateway of this version."
            ) from error

    @contextmanager
    def _stream(self, method: str, path: str, params: dict[str, Any] | None, **body: Any) -> Iterator[httpx.Response]:
        query = {name: value for name, value in (params or {}).items() if value is not None}
        try:
            with self.http.stream(method, path, params=query, **body) as response:
                if not response.is_success:
                    response.read()
                    raise self._refusal(response)
                yield response
        except (httpx.ConnectError, httpx.ConnectTimeout) as error:
            raise Unavailable(f"No gateway answers at {self.url} ({error}).") from error
        except httpx.TransportError as error:
            raise Unavailable(f"The reply of {self.url} did not arrive whole ({error}).") from error

    def _refusal(self, response: httpx.Response) -> VasculumError:
        error = error_from(response)
        if response.has_redirect_location:
            return BadInput(f"{self.url} redirects to {response.headers['Location']}. Give the gateway's own address.")
        if "problem+json" not in response.headers.get("Content-Type", ""):
            with suppress(ValueError, LookupError, TypeError):
                if "/compat/" in response.url.path:  # those routes answer in the shape that Symbiota expects
                    return type(error)(response.json()["error"])
            return type(error)(f"{self.url} answered {error}. That came from a proxy or another server, not a gateway.")
        if isinstance(error, Unauthorized) and "Authorization" not in response.request.headers:
            return Unauthorized(f"{self.url} needs a key. Set VASCULUM_KEY, or on its machine its VASCULUM_DATA_DIR.")
        return error

    def _with_local_key(self, request: httpx.Request) -> httpx.Request:
        """Read each time, because a restart changes it. It goes to no other address."""
        if (local := local_gateway()) and str(request.url).startswith(f"{_address(local.url)}/"):
            request.headers["Authorization"] = f"Bearer {local.key}"
        return request


def _address(given: str) -> str:
    """The link that signs in to the web app will do. Its key stays out of messages."""
    text = given.strip().partition("#")[0]
    with suppress(httpx.InvalidURL):
        if (url := httpx.URL(text)).scheme in ("http", "https") and url.host and (url.port or 0) < 2**16:
            return str(url).rstrip("/")
    raise BadInput(f"{text!r} is not a gateway's address. Write it like {DEFAULT_URL}.")
