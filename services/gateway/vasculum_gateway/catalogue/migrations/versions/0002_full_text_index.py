"""A full-text index for words and facets, an index for the review queue, and doubt without the whole text's."""

import sqlalchemy as sa
from alembic import op

from vasculum_gateway.doubt import doubt_of
from vasculum_gateway.layers import merge
from vasculum_gateway.text_search import entry_of

revision = "0002"
down_revision = "0001"

_ADD = "INSERT INTO full_text(rowid, words) VALUES (new.specimen_pk, new.words);"
_REMOVE = "INSERT INTO full_text(full_text, rowid, words) VALUES ('delete', old.specimen_pk, old.words);"
_FULL_TEXT = {
    "sqlite": (
        "CREATE VIRTUAL TABLE full_text USING fts5(words, content=specimen_texts, content_rowid=specimen_pk, "
        "detail=none, columnsize=0, tokenize=\"ascii tokenchars '_'\")",
        "INSERT INTO full_text(full_text) VALUES ('rebuild')",
        f"CREATE TRIGGER full_text_insert AFTER INSERT ON specimen_texts BEGIN {_ADD} END",
        f"CREATE TRIGGER full_text_delete AFTER DELETE ON specimen_texts BEGIN {_REMOVE} END",
        f"CREATE TRIGGER full_text_update AFTER UPDATE ON specimen_texts BEGIN {_REMOVE} {_ADD} END",
    ),
    # A tsvector holds at most a megabyte.
    "postgresql": (
        "CREATE INDEX full_text ON specimen_texts "
        "USING gin (array_to_tsvector(string_to_array(btrim(left(words, 200000)), ' ')))",
    ),
}


def upgrade() -> None:
    op.execute("DELETE FROM specimen_texts")
    op.drop_column("specimen_texts", "public_words")
    _derive_again(op.get_bind())
    for statement in _FULL_TEXT[op.get_bind().dialect.name]:
        op.execute(statement)
    op.drop_index("ix_specimens_collection_reviewed_at_doubt")
    waiting = sa.text("reviewed_at IS NULL AND reading IS NOT NULL")
    op.create_index(
        "ix_specimens_waiting",
        "specimens",
        ["collection", "doubt", "id"],
        sqlite_where=waiting,
        postgresql_where=waiting,
    )


def _derive_again(connection: sa.Connection) -> None:
    layers = (sa.column(name, sa.JSON) for name in ("record", "reading", "supplied", "corrected"))
    specimens = sa.table("specimens", *map(sa.column, ("pk", "id", "protected", "doubt")), *layers)
    texts = sa.table("specimen_texts", sa.column("specimen_pk"), sa.column("words"))
    set_doubt = specimens.update().where(specimens.c.pk == sa.bindparam("key"))
    page, after = specimens.select().order_by(specimens.c.pk).limit(500), 0
    while rows := connection.execute(page.where(specimens.c.pk > after)).all():
        entries, doubts, after = [], [], rows[-1].pk
        for row in rows:
            reading = row.reading or {}
            words = entry_of(row.id, reading.get("text", ""), row.record, row.protected)
            entries.append({"specimen_pk": row.pk, "words": words})
            if "verbatimLabel" in reading.get("confidence", {}):
                merged = merge(reading["record"], row.supplied, row.corrected)
                doubts.append({"key": row.pk, "doubt": doubt_of(merged, reading, row.supplied, row.corrected)})
        connection.execute(texts.insert(), entries)
        if doubts:
            connection.execute(set_doubt, doubts)
