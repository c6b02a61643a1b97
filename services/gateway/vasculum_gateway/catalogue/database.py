"""Opens the catalogue, brings its schema up to date, and hands out transactions."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import alembic.command
import alembic.config
from pydantic_core import from_json, to_json
from sqlalchemy import URL, Connection, create_engine, event, make_url, text
from sqlalchemy.exc import OperationalError
from sqlalchemy.orm import Session

from vasculum.errors import Unavailable
from vasculum.local import private
from vasculum_gateway.settings import GatewaySettings

MIGRATIONS = Path(__file__).with_name("migrations")
_FILE = "catalogue.sqlite"
_ADVISORY_LOCK = 0x76617363


def lacks_catalogue(settings: GatewaySettings) -> bool:
    """Opening one would then make it, empty."""
    return not settings.database_url and not (settings.data_dir / _FILE).exists()


def database_url(settings: GatewaySettings, local_file: str) -> URL:
    if settings.database_url:
        return make_url(settings.database_url.get_secret_value())
    (file := settings.make_data_dir() / local_file).touch(0o600)
    return URL.create("sqlite", database=str(private(file)))


class Catalogue:
    def __init__(self, settings: GatewaySettings) -> None:
        self.engine = create_engine(
            database_url(settings, _FILE),
            pool_size=8,
            max_overflow=-1,  # the guard bounds the requests in progress
            pool_pre_ping=bool(settings.database_url),
            hide_parameters=True,  # errors get logged, and label text must not
            json_serializer=lambda value: to_json(value).decode(),
            json_deserializer=from_json,
        )
        self.is_embedded = self.engine.name == "sqlite"
        self._writer = threading.Lock()
        if self.is_embedded:
            event.listen(self.engine, "connect", _configure_sqlite)
        with self.writing() as session:
            migrate(session.connection())

    @contextmanager
    def reading(self) -> Iterator[Session]:
        try:
            with Session(self.engine, expire_on_commit=False) as session:
                yield session
        except OperationalError as error:
            raise Unavailable(f"The catalogue's database is not available: {error.orig}") from error

    @contextmanager
    def writing(self) -> Iterator[Session]:
        """One writer at a time on either database, so what was read inside still holds at the commit."""
        lock = "BEGIN IMMEDIATE" if self.is_embedded else f"SELECT pg_advisory_xact_lock({_ADVISORY_LOCK})"
        with self._writer, self.reading() as session, session.begin():
            session.execute(text(lock))
            yield session


def migrate(connection: Connection, revision: str = "head") -> None:
    config = alembic.config.Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    alembic.command.upgrade(config, revision)


def _configure_sqlite(connection: sqlite3.Connection, _: Any) -> None:
    connection.isolation_level = None
    for pragma in ("busy_timeout=60000", "journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON"):
        connection.execute(f"PRAGMA {pragma}")
