"""Requests to addresses that users name: bounded in size and time, polite, and kept out of private networks."""

import asyncio
import ipaddress
import socket
import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from email.utils import parsedate_to_datetime
from functools import cache
from importlib.metadata import version
from pathlib import Path
from ssl import SSLContext
from time import sleep

import httpx

from vasculum.errors import BadInput, Forbidden, TooLarge

ATTEMPTS = 4
MAX_REDIRECTS = 5
LONGEST_PAUSE = 120
_FAILURES_BEFORE_REST, _REST_SECONDS = 3, 60
_PASSING_STATUSES = {408, 425, 429, 500, 502, 503, 504}
_NAT64 = ipaddress.ip_network("64:ff9b::/96")


def is_public(address: str) -> bool:
    ip = ipaddress.ip_address(address)
    if isinstance(ip, ipaddress.IPv6Address):
        inner = ip.ipv4_mapped or ip.sixtofour or (ipaddress.IPv4Address(int(ip) % 2**32) if ip in _NAT64 else None)
        if inner:
            return is_public(str(inner))
        if ip.is_site_local:
            return False
    return ip.is_global and not ip.is_multicast and not ip.is_reserved


def is_allowed(host: str, port: int, address: str, allowed: Sequence[str]) -> bool:
    """An entry of `allowed` is a host, a host with its port, an address or a network."""
    if is_public(address) or {host, f"{host}:{port}"} & {entry.lower() for entry in allowed}:
        return True
    for entry in allowed:
        with suppress(ValueError):
            if ipaddress.ip_address(address) in ipaddress.ip_network(entry, strict=False):
                return True
    return False


def checked_url(text: str) -> httpx.URL:
    with suppress(httpx.InvalidURL, ValueError):
        url = httpx.URL(text)
        if url.userinfo:
            raise BadInput("A URL must not hold a user name or password.")
        if url.scheme in ("http", "https") and url.host and (url.port or 0) < 2**16:
            return url
    raise BadInput(f"{text[:200]!r} is not an http or https URL.")


def resolve(host: str) -> list[str]:
    return [str(found[4][0]) for found in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]


class _Passing(Exception):
    def __init__(self, cause: str, pause: float | None = None) -> None:
        super().__init__(cause)
        self.pause = pause


@dataclass
class Fetcher:
    allowed_hosts: Sequence[str]
    max_bytes: int
    max_seconds: float
    first_pause: float = 0.5
    resolve: Callable[[str], list[str]] = resolve
    _not_before: dict[bytes, float] = field(default_factory=dict)
    _failures: Counter[bytes] = field(default_factory=Counter)

    def download(self, url: str, file: Path, max_bytes: int | None = None) -> None:
        self._retrying(checked_url(url), "GET", {}, None, file, min(max_bytes or self.max_bytes, self.max_bytes))

    def post(self, url: str, body: bytes, headers: Mapping[str, str]) -> None:
        self._retrying(checked_url(url), "POST", headers, body, None, 0)

    def check(self, url: str) -> None:
        """Refuses now what would be refused later. A name that does not resolve yet may still do so then."""
        with suppress(_Passing):
            self._addresses(checked_url(url))

    def forget_failures(self) -> None:
        self._failures.clear()

    def _retrying(
        self, url: httpx.URL, method: str, headers: Mapping[str, str], body: bytes | None, file: Path | None, limit: int
    ) -> None:
        """A pause holds for every request to the host. One that stays out of reach is left alone for a while."""
        host = url.netloc
        for attempt in range(ATTEMPTS):
            pause = self._not_before.get(host, 0) - time.monotonic()
            if pause > LONGEST_PAUSE:
                raise BadInput(f"{url.host} has asked for a pause of {pause:.0f} more seconds. Retry after that.")
            if pause > 0 and self._failures[host] >= _FAILURES_BEFORE_REST:
                raise BadInput(f"{url.host} has been out of reach for the last few requests. Retry later.")
            sleep(max(0, pause))
            try:
                asyncio.run(self._following_redirects(url, method, headers, body, file, limit))
            except _Passing as passing:
                failure = passing
                wait = max(passing.pause or 0, self.first_pause * 2**attempt)
                self._not_before[host] = max(self._not_before.get(host, 0), time.monotonic() + wait)
            else:
                self._failures.pop(host, None)
                return
        if failure.pause is None:
            self._failures[host] += 1
            if self._failures[host] >= _FAILURES_BEFORE_REST:
                self._not_before[host] = time.monotonic() + _REST_SECONDS
        raise BadInput(f"{url.host} {failure}, in {ATTEMPTS} tries.")

    async def _following_redirects(
        self, url: httpx.URL, method: str, headers: Mapping[str, str], body: bytes | None, file: Path | None, limit: int
    ) -> None:
        agent = {"User-Agent": _agent(), "Accept-Encoding": "identity", **headers}
        timeout = httpx.Timeout(60, connect=10)
        try:
            async with asyncio.timeout(self.max_seconds):
                for _ in range(MAX_REDIRECTS + 1):
                    # A client for each host, so that no connection outlives the name it was verified for.
                    async with httpx.AsyncClient(
                        verify=_tls(), trust_env=False, timeout=timeout, headers=agent
                    ) as http:
                        response = await self._send(http, method, url, body)
                        if not (file and response.has_redirect_location):
                            _check_status(url, response)
                            return await _save(url, response, file, limit) if file else None
                        url = checked_url(str(url.join(response.headers["location"])))
        except TimeoutError:
            raise BadInput(f"{url.host} took longer than the limit of {self.max_seconds:g} seconds.") from None
        except (httpx.DecodingError, httpx.InvalidURL) as error:
            raise BadInput(f"{url.host} sent a reply that cannot be read.") from error
        except httpx.TransportError as error:
            raise _Passing(f"did not answer ({str(error) or type(error).__name__})") from error
        raise BadInput(f"{url.host} redirects more than {MAX_REDIRECTS} times.")

    async def _send(self, http: httpx.AsyncClient, method: str, url: httpx.URL, body: bytes | None) -> httpx.Response:
        """Connects to the very address that was checked, so that a second DNS answer has no say."""
        named = {"headers": {"Host": url.netloc.decode()}, "extensions": {"sni_hostname": url.raw_host.decode()}}
        *others, last = (
            http.build_request(method, url.copy_with(host=address), content=body, **named)  # type: ignore[arg-type]
            for address in self._addresses(url)
        )
        for request in others:
            with suppress(httpx.ConnectError, httpx.ConnectTimeout):
                return await http.send(request, stream=True)
        return await http.send(last, stream=True)

    def _addresses(self, url: httpx.URL) -> list[str]:
        try:
            addresses = list(dict.fromkeys(self.resolve(url.raw_host.decode())))
        except (OSError, UnicodeError) as error:
            raise _Passing("was not found by name") from error
        port = url.port or (443 if url.scheme == "https" else 80)
        if not all(is_allowed(url.host, port, address, self.allowed_hosts) for address in addresses):
            raise Forbidden(
                f"{url.host} is a private or local address. The operator can list it in VASCULUM_FETCH_ALLOWED_HOSTS."
            )
        return addresses


def _check_status(url: httpx.URL, response: httpx.Response) -> None:
    answer = f"answered {response.status_code} {httpx.codes.get_reason_phrase(response.status_code)}"
    if response.status_code in _PASSING_STATUSES:
        raise _Passing(answer, retry_after(response.headers.get("retry-after", "")))
    if not response.is_success:
        raise BadInput(f"{url.host} {answer}.")


def retry_after(header: str) -> float:
    """Seconds, from a number or a date."""
    with suppress(ValueError, OverflowError):
        return float(min(int(header), 86_400) if header.isdecimal() else _seconds_until(header))
    return 0


def _seconds_until(date: str) -> float:
    return min(max(0, parsedate_to_datetime(date).timestamp() - time.time()), 86_400)


async def _save(url: httpx.URL, response: httpx.Response, file: Path, limit: int) -> None:
    too_large = TooLarge(f"The file at {url.host} is larger than the limit of {limit:,} bytes.")
    if int(response.headers.get("content-length", 0)) > limit:
        raise too_large
    with file.open("wb") as out:
        async for chunk in response.aiter_bytes():
            if out.tell() + len(chunk) > limit:
                raise too_large
            out.write(chunk)


@cache
def _tls() -> SSLContext:
    return httpx.create_ssl_context()


@cache
def _agent() -> str:
    return f"Vasculum/{version('vasculum')}"
