"""The catalogue in a zip: a member for each table, with the names of its columns and then a line for each row."""

import base64
import importlib
import pkgutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from alembic.util import CommandError
from pydantic_core import from_json, to_json
from sqlalchemy import (
    JSON,
    URL,
    Column,
    Connection,
    DateTime,
    LargeBinary,
    MetaData,
    NullPool,
    Table,
    create_engine,
    delete,
    func,
    insert,
    select,
    text,
)

from vasculum.errors import Conflict
from vasculum_gateway import catalogue
from vasculum_gateway.catalogue.database import migrate
from vasculum_gateway.catalogue.tables import KeyRow, ReplicaRow, Row, UtcTime

_PAGE = 1000


def revision_of(connection: Connection) -> str:
    return str(connection.scalar(text("SELECT version_num FROM alembic_version")))


def dump(connection: Connection, packed: ZipFile) -> dict[str, int]:
    """Returns the number of rows in each table."""
    return {table.name: _dump(connection, table, packed) for table in _tables()}


def load(connection: Connection, packed: ZipFile) -> None:
    for table in _tables():
        _load(connection, table, packed)


@contextmanager
def upgraded(packed: ZipFile, revision: str) -> Iterator[ZipFile]:
    """An older version's tables in today's format: they pass through a database that the migrations then change."""
    with tempfile.TemporaryDirectory() as folder:
        engine = create_engine(URL.create("sqlite", database=str(Path(folder, "old.sqlite"))), poolclass=NullPool)
        with engine.begin() as connection, ZipFile(Path(folder, "new.zip"), "w") as repacked:
            try:
                migrate(connection, revision)
            except CommandError as error:
                raise Conflict("This backup was made by a later version of Vasculum. Upgrade first.") from error
            for table in _reflected(connection, packed):
                _load(connection, table, packed)
            migrate(connection)
            dump(connection, repacked)
        with ZipFile(Path(folder, "new.zip")) as repacked:
            yield repacked


def _tables() -> list[Table]:
    """Parents before children. Running processes are no part of a backup."""
    for module in pkgutil.iter_modules(catalogue.__path__):
        if not module.ispkg:
            importlib.import_module(f"{catalogue.__name__}.{module.name}")
    return [table for table in Row.metadata.sorted_tables if table is not ReplicaRow.__table__]


def _reflected(connection: Connection, packed: ZipFile) -> list[Table]:
    found = MetaData()
    found.reflect(connection, only=lambda name, _: f"{name}.jsonl" in packed.namelist())
    for column in (column for table in found.sorted_tables for column in table.columns):
        if isinstance(column.type, JSON):
            column.type = JSON(none_as_null=bool(column.nullable))
        elif isinstance(column.type, DateTime):
            column.type = UtcTime()
    return found.sorted_tables


def _dump(connection: Connection, table: Table, packed: ZipFile) -> int:
    count = 0
    query = select(table).order_by(*table.primary_key).execution_options(yield_per=_PAGE // 10)
    with packed.open(f"{table.name}.jsonl", "w", force_zip64=True) as member:
        member.write(to_json(table.columns.keys()) + b"\n")
        for rows in connection.execute(query).partitions():
            member.write(b"".join(to_json(tuple(row), bytes_mode="base64") + b"\n" for row in rows))
            count += len(rows)
    return count


def _load(connection: Connection, table: Table, packed: ZipFile) -> None:
    with packed.open(f"{table.name}.jsonl") as member:
        names = from_json(next(member))
        decoders = {name: decode for name in names if (decode := _decoder(table.columns[name]))}
        while rows := [dict(zip(names, from_json(line), strict=True)) for line in islice(member, _PAGE)]:
            for row in rows:
                row.update({name: decode(row[name]) for name, decode in decoders.items() if row[name] is not None})
            if table is KeyRow.__table__:  # a first start has made a key of its own
                ids, digests = ([row[name] for row in rows] for name in ("id", "digest"))
                connection.execute(delete(KeyRow).where(KeyRow.id.in_(ids) | KeyRow.digest.in_(digests)))
            connection.execute(insert(table), rows)
    if connection.dialect.name == "postgresql" and (counter := table.autoincrement_column) is not None:
        sequence = func.pg_get_serial_sequence(table.name, counter.name)
        connection.execute(select(func.setval(sequence, func.coalesce(func.max(counter), 0) + 1, False)))


def _decoder(column: Column[Any]) -> Callable[[str], Any] | None:
    if isinstance(column.type, LargeBinary):
        return base64.urlsafe_b64decode
    return datetime.fromisoformat if isinstance(column.type, UtcTime) else None
