"""The catalogue's core tables. A change here needs a migration."""

from datetime import UTC, datetime
from typing import Any, ClassVar

from sqlalchemy import JSON, BigInteger, DateTime, Dialect, ForeignKey, Index, Integer, MetaData, TypeDecorator, text
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column, relationship

from vasculum.api.jobs import JobStatus
from vasculum.api.keys import Role

_WAITING = text("reviewed_at IS NULL AND reading IS NOT NULL")


def now() -> datetime:
    return datetime.now(UTC)


class UtcTime(TypeDecorator[datetime]):
    """SQLite forgets the time zone."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


class Row(DeclarativeBase):
    """JSON columns notice assignment only: never change their values in place."""

    metadata = MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
        }
    )
    type_annotation_map: ClassVar[dict[Any, Any]] = {
        int: BigInteger().with_variant(Integer(), "sqlite"),
        datetime: UtcTime,
        dict[str, Any]: JSON(none_as_null=True),
        list[Any]: JSON(none_as_null=True),
    }


def belongs_to(column: str) -> ForeignKey:
    return ForeignKey(column, ondelete="CASCADE")


class KeyRow(Row):
    __tablename__ = "keys"

    id: Mapped[str] = mapped_column(primary_key=True)
    digest: Mapped[str] = mapped_column(unique=True)
    holder: Mapped[str]
    role: Mapped[Role]
    collections: Mapped[list[Any] | None]
    revoked: Mapped[bool] = mapped_column(default=False)
    created_at: Mapped[datetime] = mapped_column(default=now)


class CollectionRow(Row):
    __tablename__ = "collections"

    name: Mapped[str] = mapped_column(primary_key=True)
    settings: Mapped[dict[str, Any]]
    protected_names: Mapped[list[Any]] = mapped_column(default=list)
    created_at: Mapped[datetime] = mapped_column(default=now)


class ImageRow(Row):
    __tablename__ = "images"

    sha256: Mapped[str] = mapped_column(primary_key=True)
    media_type: Mapped[str]
    width: Mapped[int]
    height: Mapped[int]
    size: Mapped[int]
    location: Mapped[str | None]  # set where the original is only referred to


class SpecimenImageRow(Row):
    __tablename__ = "specimen_images"

    specimen_pk: Mapped[int] = mapped_column(belongs_to("specimens.pk"), primary_key=True)
    sha256: Mapped[str] = mapped_column(ForeignKey("images.sha256"), primary_key=True, index=True)
    position: Mapped[int]
    filename: Mapped[str | None]
    image: Mapped[ImageRow] = relationship(lazy="joined")


class SpecimenRow(Row):
    __tablename__ = "specimens"
    __table_args__ = (
        Index(None, "collection", "id", unique=True),
        Index(None, "collection", "genus", "species"),
        Index(None, "collection", "updated_at"),
        Index("ix_specimens_waiting", "collection", "doubt", "id", sqlite_where=_WAITING, postgresql_where=_WAITING),
        {"sqlite_autoincrement": True},
    )

    pk: Mapped[int] = mapped_column(primary_key=True)
    collection: Mapped[str] = mapped_column(ForeignKey("collections.name"))
    id: Mapped[str]
    revision: Mapped[int]
    created_at: Mapped[datetime]
    updated_at: Mapped[datetime]
    occurrence_id: Mapped[str]  # made here; the record shows it unless the herbarium supplies its own
    flagged: Mapped[bool]
    reviewed_by: Mapped[str | None]
    reviewed_at: Mapped[datetime | None]

    # Derived from the layers on every write.
    protected: Mapped[bool]
    doubt: Mapped[float]
    family: Mapped[str | None]
    genus: Mapped[str | None]
    species: Mapped[str | None]
    record: Mapped[dict[str, Any]]

    corrected: Mapped[dict[str, Any]]
    supplied: Mapped[dict[str, Any]]
    supplied_identifications: Mapped[list[Any]]
    supplied_extras: Mapped[dict[str, Any]]  # the herbarium's columns that are no Darwin Core term
    reading: Mapped[dict[str, Any] | None]

    images: Mapped[list[SpecimenImageRow]] = relationship(
        order_by=SpecimenImageRow.position, cascade="all, delete-orphan", lazy="selectin"
    )
    text: Mapped["SpecimenTextRow"] = relationship(cascade="all, delete-orphan")


class SpecimenTextRow(Row):
    """What a text search or a filter finds the specimen by. Its full-text index is made by a migration."""

    __tablename__ = "specimen_texts"

    specimen_pk: Mapped[int] = mapped_column(belongs_to("specimens.pk"), primary_key=True)
    words: Mapped[str]


class ChangeRow(Row):
    """One term, changed by one person."""

    __tablename__ = "changes"

    pk: Mapped[int] = mapped_column(primary_key=True)
    specimen_pk: Mapped[int] = mapped_column(belongs_to("specimens.pk"), index=True)
    revision: Mapped[int]
    holder: Mapped[str] = mapped_column(index=True)
    at: Mapped[datetime] = mapped_column(default=now)
    term: Mapped[str]
    old: Mapped[Any] = mapped_column(JSON)
    new: Mapped[Any] = mapped_column(JSON)
    old_was_correction: Mapped[bool]


class VectorRow(Row):
    __tablename__ = "vectors"

    sha256: Mapped[str] = mapped_column(belongs_to("images.sha256"), primary_key=True)
    space: Mapped[str] = mapped_column(primary_key=True)
    values: Mapped[bytes]


class IndexRow(Row):
    """A space in which a collection is searched."""

    __tablename__ = "indexes"

    collection: Mapped[str] = mapped_column(belongs_to("collections.name"), primary_key=True)
    name: Mapped[str] = mapped_column(primary_key=True)
    model: Mapped[str]
    space: Mapped[str]
    is_default: Mapped[bool]


class BacklogRow(Row):
    """A specimen whose index entry is behind. Written in the transaction that changes it."""

    __tablename__ = "index_backlog"
    __table_args__ = ({"sqlite_autoincrement": True},)

    pk: Mapped[int] = mapped_column(primary_key=True)
    collection: Mapped[str]
    id: Mapped[str]


class JobRow(Row):
    __tablename__ = "jobs"

    id: Mapped[str] = mapped_column(primary_key=True)
    kind: Mapped[str]
    collection: Mapped[str] = mapped_column(belongs_to("collections.name"), index=True)
    status: Mapped[JobStatus] = mapped_column(default="queued")
    done: Mapped[int] = mapped_column(default=0)
    total: Mapped[int | None]
    created_at: Mapped[datetime] = mapped_column(default=now)
    started_at: Mapped[datetime | None]
    updated_at: Mapped[datetime] = mapped_column(default=now, onupdate=now)
    error: Mapped[str | None]
    arguments: Mapped[dict[str, Any]]
    cursor: Mapped[dict[str, Any] | None]
    result: Mapped[dict[str, Any] | None]


class ReplicaRow(Row):
    """A gateway process that may hold jobs."""

    __tablename__ = "replicas"

    id: Mapped[str] = mapped_column(primary_key=True)
    seen_at: Mapped[float]
