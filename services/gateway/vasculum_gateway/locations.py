"""Files outside the gateway's own store: on the web, or in the folders and buckets that the operator allows."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated
from urllib.parse import quote

from obstore.exceptions import BaseError
from obstore.store import ObjectStore, from_url
from pydantic import BeforeValidator, PositiveFloat, PositiveInt
from pydantic_settings import NoDecode

from vasculum.drafts import scratch_file
from vasculum.errors import BadInput, Forbidden, NotFound, TooLarge
from vasculum.files import is_url, path_parts
from vasculum.settings import Settings
from vasculum_gateway.fetching import Fetcher


def _split(value: str | list[str]) -> list[str]:
    return [each.strip() for each in value.split(",") if each.strip()] if isinstance(value, str) else value


Listed = Annotated[list[str], NoDecode, BeforeValidator(_split)]


class SourceSettings(Settings):
    fetch_allowed_hosts: Listed = []  # noqa: RUF012
    fetch_seconds: PositiveFloat = 600
    import_roots: Listed = []  # noqa: RUF012
    import_workers: PositiveInt | None = None
    jacq_url: str = "https://api.jacq.org/v1"
    symbiota_url: str | None = None


def below(base: str, name: str) -> str:
    path = "/".join(path_parts(name))
    return base.rstrip("/") + "/" + (quote(path) if is_url(base) else path)


class Locations:
    def __init__(self, settings: SourceSettings) -> None:
        self.settings = settings
        self.fetcher = Fetcher(settings.fetch_allowed_hosts, settings.max_upload_bytes, settings.fetch_seconds)
        self._folders = [Path(root).resolve() for root in settings.import_roots if "://" not in root]
        self._buckets: dict[str, ObjectStore] = {
            root.rstrip("/") + "/": from_url(root, retry_config={"max_retries": 2})
            for root in settings.import_roots
            if "://" in root
        }

    def check(self, location: str) -> None:
        if is_url(location):
            self.fetcher.check(location)
        elif "://" in location:
            self._object(location)
        else:
            self._path(location)

    @contextmanager
    def open(self, location: str, max_bytes: int | None = None) -> Iterator[Path]:
        """A file on this machine, to read and not to change."""
        if "://" not in location:
            if not (path := self._path(location)).is_file():
                raise NotFound(f"There is no file {path.name!r} where it should lie.")
            yield path
            return
        with scratch_file() as path:
            if is_url(location):
                self.fetcher.download(location, path, max_bytes)
            else:
                self._download(location, path)
            yield path

    def names_below(self, location: str) -> list[str] | None:
        """The files in a folder at any depth, or None if it is no folder."""
        if is_url(location):
            return None
        if "://" not in location:
            folder = self._path(location)
            files = (file.relative_to(folder).as_posix() for file in folder.rglob("*") if file.is_file())
            return sorted(files) if folder.is_dir() else None
        store, key = self._object(location)
        with _from_bucket():
            paths = [each["path"] for page in store.list(key or None) for each in page if each["path"] != key]
        return sorted(path.removeprefix(key).lstrip("/") for path in paths) or None

    def _path(self, location: str) -> Path:
        """Checked as written before the disk is asked, and again once links are followed."""
        roots = [*self._folders, *map(Path, self.settings.import_roots)]
        path = Path(location)
        if "\0" not in location and any(map(path.is_relative_to, roots)):
            with suppress(OSError, RuntimeError):  # too long a name, or a loop of links
                path = path.resolve()
                if any(map(path.is_relative_to, self._folders)) and (not path.exists() or os.access(path, os.R_OK)):
                    return path
        raise _not_allowed(location)

    def _object(self, location: str) -> tuple[ObjectStore, str]:
        for root, store in self._buckets.items():
            if f"{location}/".startswith(root) and ".." not in location.split("/"):
                return store, location[len(root) :].strip("/")
        raise _not_allowed(location)

    def _download(self, location: str, path: Path) -> None:
        store, key = self._object(location)
        with _from_bucket(), path.open("wb") as file:
            found = store.get(key)
            if found.meta["size"] > self.settings.max_upload_bytes:
                raise TooLarge(f"The file is larger than the limit of {self.settings.max_upload_bytes:,} bytes.")
            file.writelines(found.stream())


def _not_allowed(location: str) -> Forbidden:
    return Forbidden(
        f"{location[:200]!r} is not in a folder or bucket that the gateway may read. "
        "Upload it, or have the operator list it in VASCULUM_IMPORT_ROOTS."
    )


@contextmanager
def _from_bucket() -> Iterator[None]:
    try:
        yield
    except FileNotFoundError as error:
        raise NotFound("The bucket has no such file.") from error
    except (BaseError, ValueError) as error:
        raise BadInput(f"The bucket cannot be read: {str(error).splitlines()[0]}") from error
