"""Requests to the gateway: the key, retries, and problem documents as exceptions."""

import os
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Self, TypeAlias, TypeVar
from urllib.parse import quote

import httpx
from pydantic import BaseModel
from tenacity import Retrying, retry_if_exception_type, stop_after_attempt, wait_exponential

from vasculum.errors import Unavailable, error_from

File: TypeAlias = str | os.PathLike[str] | bytes
Reply = TypeVar("Reply", bound=BaseModel)

DEFAULT_URL = "http://127.0.0.1:8000"


def collection_path(collection: str) -> str:
    return f"/v1/collections/{quote(collection, safe='')}"


def specimen_path(collection: str, specimen_id: str) -> str:
    return f"{collection_path(collection)}/specimens/{quote(specimen_id, safe='')}"


class Transport:
    def __init__(
        self, url: str | None = None, key: str | None = None, *, retries: int = 6, timeout: float = 600
    ) -> None:
        """`url` and `key` default to VASCULUM_URL and VASCULUM_KEY. Safe to share between threads."""
        key = key or os.environ.get("VASCULUM_KEY") or os.environ.get("VASCULUM_ADMIN_KEY")
        self.http = httpx.Client(
            base_url=url or os.environ.get("VASCULUM_URL") or DEFAULT_URL,
            headers={"Authorization": f"Bearer {key}"} if key else {},
            timeout=httpx.Timeout(timeout, connect=10),
        )
        self._retrying = Retrying(
            retry=retry_if_exception_type(Unavailable),
            stop=stop_after_attempt(retries + 1),
            wait=wait_exponential(multiplier=0.25, max=15),
            reraise=True,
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
        query = {name: value for name, value in (params or {}).items() if value is not None}

        def attempt() -> httpx.Response:
            with ExitStack() as stack:
                files: Any = None
                if file is not None:
                    content = file if isinstance(file, bytes) else stack.enter_context(Path(file).open("rb"))
                    files = {"file": ("upload" if isinstance(file, bytes) else Path(file).name, content)}
                try:
                    response = self.http.request(method, path, params=query, json=json, data=form, files=files)
                except httpx.TransportError as error:
                    raise Unavailable(f"No gateway answers at {self.http.base_url}: {error}") from error
            if response.is_error:
                raise error_from(response)
            return response

        return self._retrying.copy()(attempt)

    def _call(self, reply: type[Reply], method: str, path: str, **request: Any) -> Reply:
        return reply.model_validate_json(self.request(method, path, **request).content)
