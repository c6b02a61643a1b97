"""The tables of review: undone changes, and batches with their samples."""

from datetime import datetime
from typing import Any

from sqlalchemy.orm import Mapped, mapped_column

from vasculum_gateway.catalogue.tables import Row, belongs_to, now


class UndoRow(Row):
    __tablename__ = "undone_changes"

    change_pk: Mapped[int] = mapped_column(belongs_to("changes.pk"), primary_key=True)
    holder: Mapped[str]
    at: Mapped[datetime] = mapped_column(default=now)


class BatchRow(Row):
    __tablename__ = "batches"
    __table_args__ = ({"sqlite_autoincrement": True},)

    pk: Mapped[int] = mapped_column(primary_key=True)
    collection: Mapped[str] = mapped_column(belongs_to("collections.name"), index=True)
    name: Mapped[str]
    assignee: Mapped[str | None]
    created_at: Mapped[datetime] = mapped_column(default=now)


class MemberRow(Row):
    """A specimen is in one batch at most."""

    __tablename__ = "batch_members"

    specimen_pk: Mapped[int] = mapped_column(belongs_to("specimens.pk"), primary_key=True)
    batch_pk: Mapped[int] = mapped_column(belongs_to("batches.pk"), index=True)
    sampled: Mapped[dict[str, Any] | None]  # its sure values when it was drawn for the sample
    accepted: Mapped[dict[str, Any] | None]  # the values accepted unseen
