"""Tables for indexes being built, and for what was found about whole collections."""

from datetime import datetime

from sqlalchemy import ForeignKeyConstraint
from sqlalchemy.orm import Mapped, mapped_column

from vasculum_gateway.catalogue.tables import Row, belongs_to, now


class IndexBuildRow(Row):
    """An index that is not complete yet, and so is not searched."""

    __tablename__ = "index_builds"
    __table_args__ = (
        ForeignKeyConstraint(["collection", "name"], ["indexes.collection", "indexes.name"], ondelete="CASCADE"),
    )

    collection: Mapped[str] = mapped_column(primary_key=True)
    name: Mapped[str] = mapped_column(primary_key=True)
    job_id: Mapped[str | None]


class AnalysisRow(Row):
    """The latest answer to one question about a collection."""

    __tablename__ = "analyses"

    collection: Mapped[str] = mapped_column(belongs_to("collections.name"), primary_key=True)
    question: Mapped[str] = mapped_column(primary_key=True)
    job_id: Mapped[str | None]
    revision: Mapped[str | None]  # of the specimens that `answer` was computed from
    computed_at: Mapped[datetime | None]
    seconds: Mapped[float] = mapped_column(default=0.0)
    answer: Mapped[bytes | None] = mapped_column(deferred=True)


class DismissalRow(Row):
    """A finding that a person has looked at and rejected."""

    __tablename__ = "dismissals"

    collection: Mapped[str] = mapped_column(belongs_to("collections.name"), primary_key=True)
    kind: Mapped[str] = mapped_column(primary_key=True)
    key: Mapped[str] = mapped_column(primary_key=True)
    holder: Mapped[str]
    at: Mapped[datetime] = mapped_column(default=now)
