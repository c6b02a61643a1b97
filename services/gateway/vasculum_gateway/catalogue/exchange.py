"""Tables of imports and exports, and the keys by which a row or an image finds its specimen."""

from datetime import datetime
from typing import Any

from sqlalchemy import Index
from sqlalchemy.orm import Mapped, mapped_column

from vasculum.api.imports import ItemStatus
from vasculum_gateway.catalogue.tables import Row, belongs_to, now


class SpecimenKeyRow(Row):
    __tablename__ = "specimen_keys"
    __table_args__ = ({"sqlite_with_rowid": False},)

    specimen_pk: Mapped[int] = mapped_column(belongs_to("specimens.pk"), primary_key=True)
    key: Mapped[str] = mapped_column(primary_key=True, index=True)


class NamedImageRow(Row):
    """A file name or URL that a record gives for one of its images."""

    __tablename__ = "named_images"

    pk: Mapped[int] = mapped_column(primary_key=True)
    specimen_pk: Mapped[int] = mapped_column(belongs_to("specimens.pk"), index=True)
    key: Mapped[str] = mapped_column(index=True)
    name: Mapped[str]
    position: Mapped[int]
    sha256: Mapped[str | None]  # None until the image has arrived


class ImportRow(Row):
    __tablename__ = "imports"

    pk: Mapped[int] = mapped_column(primary_key=True)
    collection: Mapped[str] = mapped_column(belongs_to("collections.name"))
    folder: Mapped[str]  # in the image store, for images that came in a zip
    plan: Mapped[dict[str, Any] | None]  # None until every item is staged
    tally: Mapped[dict[str, Any]]
    done: Mapped[int] = mapped_column(default=0)
    updated_at: Mapped[datetime] = mapped_column(default=now, onupdate=now)


class ImportChunkRow(Row):
    """Rows of a table that wait to be stored. Deleted in the transaction that stores them."""

    __tablename__ = "import_chunks"

    import_pk: Mapped[int] = mapped_column(belongs_to("imports.pk"), primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    rows: Mapped[bytes]


class ImportItemRow(Row):
    __tablename__ = "import_items"
    __table_args__ = (Index(None, "import_pk", "status", "number"), {"sqlite_with_rowid": False})

    import_pk: Mapped[int] = mapped_column(belongs_to("imports.pk"), primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    source: Mapped[str]
    status: Mapped[ItemStatus]
    specimen: Mapped[str | None]
    error: Mapped[str | None]
    warnings: Mapped[list[Any] | None]
    task: Mapped[dict[str, Any] | None]  # what is to be fetched and read; None for a row
    attempts: Mapped[int] = mapped_column(default=0)


class ExportMarkRow(Row):
    """When a key's holder last exported a collection with certain options."""

    __tablename__ = "export_marks"

    collection: Mapped[str] = mapped_column(belongs_to("collections.name"), primary_key=True)
    series: Mapped[str] = mapped_column(primary_key=True)
    at: Mapped[datetime]
