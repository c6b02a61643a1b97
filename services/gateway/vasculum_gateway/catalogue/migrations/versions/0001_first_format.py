"""The first catalogue format."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

INTEGER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "collections",
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("settings", sa.JSON(), nullable=False),
        sa.Column("protected_names", sa.JSON(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("name", name=op.f("pk_collections")),
    )
    op.create_table(
        "images",
        sa.Column("sha256", sa.String(), nullable=False),
        sa.Column("media_type", sa.String(), nullable=False),
        sa.Column("width", INTEGER, nullable=False),
        sa.Column("height", INTEGER, nullable=False),
        sa.Column("size", INTEGER, nullable=False),
        sa.Column("location", sa.String(), nullable=True),
        sa.PrimaryKeyConstraint("sha256", name=op.f("pk_images")),
    )
    op.create_table(
        "index_backlog",
        sa.Column("pk", INTEGER, nullable=False),
        sa.Column("collection", sa.String(), nullable=False),
        sa.Column("id", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("pk", name=op.f("pk_index_backlog")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "keys",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("digest", sa.String(), nullable=False),
        sa.Column("holder", sa.String(), nullable=False),
        sa.Column("role", sa.Enum("read", "write", "admin", native_enum=False), nullable=False),
        sa.Column("collections", sa.JSON(), nullable=True),
        sa.Column("revoked", sa.Boolean(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_keys")),
        sa.UniqueConstraint("digest", name=op.f("uq_keys_digest")),
    )
    op.create_table(
        "replicas",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("seen_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_replicas")),
    )
    op.create_table(
        "analyses",
        sa.Column("collection", sa.String(), nullable=False),
        sa.Column("question", sa.String(), nullable=False),
        sa.Column("job_id", sa.String(), nullable=True),
        sa.Column("revision", sa.String(), nullable=True),
        sa.Column("computed_at", sa.DateTime(), nullable=True),
        sa.Column("seconds", sa.Double(), nullable=False),
        sa.Column("answer", sa.LargeBinary(), nullable=True),
        sa.ForeignKeyConstraint(
            ["collection"], ["collections.name"], name=op.f("fk_analyses_collection"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("collection", "question", name=op.f("pk_analyses")),
    )
    op.create_table(
        "batches",
        sa.Column("pk", INTEGER, nullable=False),
        sa.Column("collection", sa.String(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("assignee", sa.String(), nullable=True),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["collection"], ["collections.name"], name=op.f("fk_batches_collection"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("pk", name=op.f("pk_batches")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_batches_collection"), "batches", ["collection"], unique=False)
    op.create_table(
        "dismissals",
        sa.Column("collection", sa.String(), nullable=False),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("key", sa.String(), nullable=False),
        sa.Column("holder", sa.String(), nullable=False),
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["collection"], ["collections.name"], name=op.f("fk_dismissals_collection"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("collection", "kind", "key", name=op.f("pk_dismissals")),
    )
    op.create_table(
        "export_marks",
        sa.Column("collection", sa.String(), nullable=False),
        sa.Column("series", sa.String(), nullable=False),
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["collection"], ["collections.name"], name=op.f("fk_export_marks_collection"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("collection", "series", name=op.f("pk_export_marks")),
    )
    op.create_table(
        "imports",
        sa.Column("pk", INTEGER, nullable=False),
        sa.Column("collection", sa.String(), nullable=False),
        sa.Column("folder", sa.String(), nullable=False),
        sa.Column("plan", sa.JSON(), nullable=True),
        sa.Column("tally", sa.JSON(), nullable=False),
        sa.Column("done", INTEGER, nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["collection"], ["collections.name"], name=op.f("fk_imports_collection"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("pk", name=op.f("pk_imports")),
    )
    op.create_table(
        "indexes",
        sa.Column("collection", sa.String(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("model", sa.String(), nullable=False),
        sa.Column("space", sa.String(), nullable=False),
        sa.Column("is_default", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["collection"], ["collections.name"], name=op.f("fk_indexes_collection"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("collection", "name", name=op.f("pk_indexes")),
    )
    op.create_table(
        "jobs",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("collection", sa.String(), nullable=False),
        sa.Column(
            "status",
            sa.Enum("queued", "running", "succeeded", "failed", "cancelled", native_enum=False),
            nullable=False,
        ),
        sa.Column("done", INTEGER, nullable=False),
        sa.Column("total", INTEGER, nullable=True),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("started_at", sa.DateTime(), nullable=True),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.Column("error", sa.String(), nullable=True),
        sa.Column("arguments", sa.JSON(), nullable=False),
        sa.Column("cursor", sa.JSON(), nullable=True),
        sa.Column("result", sa.JSON(), nullable=True),
        sa.ForeignKeyConstraint(
            ["collection"], ["collections.name"], name=op.f("fk_jobs_collection"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_jobs")),
    )
    op.create_index(op.f("ix_jobs_collection"), "jobs", ["collection"], unique=False)
    op.create_table(
        "specimens",
        sa.Column("pk", INTEGER, nullable=False),
        sa.Column("collection", sa.String(), nullable=False),
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("revision", INTEGER, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.Column("occurrence_id", sa.String(), nullable=False),
        sa.Column("flagged", sa.Boolean(), nullable=False),
        sa.Column("reviewed_by", sa.String(), nullable=True),
        sa.Column("reviewed_at", sa.DateTime(), nullable=True),
        sa.Column("protected", sa.Boolean(), nullable=False),
        sa.Column("doubt", sa.Double(), nullable=False),
        sa.Column("family", sa.String(), nullable=True),
        sa.Column("genus", sa.String(), nullable=True),
        sa.Column("species", sa.String(), nullable=True),
        sa.Column("record", sa.JSON(), nullable=False),
        sa.Column("corrected", sa.JSON(), nullable=False),
        sa.Column("supplied", sa.JSON(), nullable=False),
        sa.Column("supplied_identifications", sa.JSON(), nullable=False),
        sa.Column("supplied_extras", sa.JSON(), nullable=False),
        sa.Column("reading", sa.JSON(), nullable=True),
        sa.ForeignKeyConstraint(["collection"], ["collections.name"], name=op.f("fk_specimens_collection")),
        sa.PrimaryKeyConstraint("pk", name=op.f("pk_specimens")),
        sqlite_autoincrement=True,
    )
    op.create_index(
        op.f("ix_specimens_collection_genus_species"), "specimens", ["collection", "genus", "species"], unique=False
    )
    op.create_index(op.f("ix_specimens_collection_id"), "specimens", ["collection", "id"], unique=True)
    op.create_index(
        op.f("ix_specimens_collection_reviewed_at_doubt"),
        "specimens",
        ["collection", "reviewed_at", "doubt"],
        unique=False,
    )
    op.create_index(op.f("ix_specimens_collection_updated_at"), "specimens", ["collection", "updated_at"], unique=False)
    op.create_table(
        "vectors",
        sa.Column("sha256", sa.String(), nullable=False),
        sa.Column("space", sa.String(), nullable=False),
        sa.Column("values", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["sha256"], ["images.sha256"], name=op.f("fk_vectors_sha256"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("sha256", "space", name=op.f("pk_vectors")),
    )
    op.create_table(
        "batch_members",
        sa.Column("specimen_pk", INTEGER, nullable=False),
        sa.Column("batch_pk", INTEGER, nullable=False),
        sa.Column("sampled", sa.JSON(), nullable=True),
        sa.Column("accepted", sa.JSON(), nullable=True),
        sa.ForeignKeyConstraint(
            ["batch_pk"], ["batches.pk"], name=op.f("fk_batch_members_batch_pk"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["specimen_pk"], ["specimens.pk"], name=op.f("fk_batch_members_specimen_pk"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("specimen_pk", name=op.f("pk_batch_members")),
    )
    op.create_index(op.f("ix_batch_members_batch_pk"), "batch_members", ["batch_pk"], unique=False)
    op.create_table(
        "changes",
        sa.Column("pk", INTEGER, nullable=False),
        sa.Column("specimen_pk", INTEGER, nullable=False),
        sa.Column("revision", INTEGER, nullable=False),
        sa.Column("holder", sa.String(), nullable=False),
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.Column("term", sa.String(), nullable=False),
        sa.Column("old", sa.JSON(), nullable=False),
        sa.Column("new", sa.JSON(), nullable=False),
        sa.Column("old_was_correction", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["specimen_pk"], ["specimens.pk"], name=op.f("fk_changes_specimen_pk"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("pk", name=op.f("pk_changes")),
    )
    op.create_index(op.f("ix_changes_holder"), "changes", ["holder"], unique=False)
    op.create_index(op.f("ix_changes_specimen_pk"), "changes", ["specimen_pk"], unique=False)
    op.create_table(
        "import_chunks",
        sa.Column("import_pk", INTEGER, nullable=False),
        sa.Column("number", INTEGER, nullable=False),
        sa.Column("rows", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["import_pk"], ["imports.pk"], name=op.f("fk_import_chunks_import_pk"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("import_pk", "number", name=op.f("pk_import_chunks")),
    )
    op.create_table(
        "import_items",
        sa.Column("import_pk", INTEGER, nullable=False),
        sa.Column("number", INTEGER, nullable=False),
        sa.Column("source", sa.String(), nullable=False),
        sa.Column(
            "status",
            sa.Enum("pending", "waiting", "created", "updated", "unchanged", "failed", native_enum=False),
            nullable=False,
        ),
        sa.Column("specimen", sa.String(), nullable=True),
        sa.Column("error", sa.String(), nullable=True),
        sa.Column("warnings", sa.JSON(), nullable=True),
        sa.Column("task", sa.JSON(), nullable=True),
        sa.Column("attempts", INTEGER, nullable=False),
        sa.ForeignKeyConstraint(
            ["import_pk"], ["imports.pk"], name=op.f("fk_import_items_import_pk"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("import_pk", "number", name=op.f("pk_import_items")),
        sqlite_with_rowid=False,
    )
    op.create_index(
        op.f("ix_import_items_import_pk_status_number"), "import_items", ["import_pk", "status", "number"], unique=False
    )
    op.create_table(
        "index_builds",
        sa.Column("collection", sa.String(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("job_id", sa.String(), nullable=True),
        sa.ForeignKeyConstraint(
            ["collection", "name"],
            ["indexes.collection", "indexes.name"],
            name=op.f("fk_index_builds_collection"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("collection", "name", name=op.f("pk_index_builds")),
    )
    op.create_table(
        "named_images",
        sa.Column("pk", INTEGER, nullable=False),
        sa.Column("specimen_pk", INTEGER, nullable=False),
        sa.Column("key", sa.String(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("position", INTEGER, nullable=False),
        sa.Column("sha256", sa.String(), nullable=True),
        sa.ForeignKeyConstraint(
            ["specimen_pk"], ["specimens.pk"], name=op.f("fk_named_images_specimen_pk"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("pk", name=op.f("pk_named_images")),
    )
    op.create_index(op.f("ix_named_images_key"), "named_images", ["key"], unique=False)
    op.create_index(op.f("ix_named_images_specimen_pk"), "named_images", ["specimen_pk"], unique=False)
    op.create_table(
        "specimen_images",
        sa.Column("specimen_pk", INTEGER, nullable=False),
        sa.Column("sha256", sa.String(), nullable=False),
        sa.Column("position", INTEGER, nullable=False),
        sa.Column("filename", sa.String(), nullable=True),
        sa.ForeignKeyConstraint(["sha256"], ["images.sha256"], name=op.f("fk_specimen_images_sha256")),
        sa.ForeignKeyConstraint(
            ["specimen_pk"], ["specimens.pk"], name=op.f("fk_specimen_images_specimen_pk"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("specimen_pk", "sha256", name=op.f("pk_specimen_images")),
    )
    op.create_index(op.f("ix_specimen_images_sha256"), "specimen_images", ["sha256"], unique=False)
    op.create_table(
        "specimen_keys",
        sa.Column("specimen_pk", INTEGER, nullable=False),
        sa.Column("key", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(
            ["specimen_pk"], ["specimens.pk"], name=op.f("fk_specimen_keys_specimen_pk"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("specimen_pk", "key", name=op.f("pk_specimen_keys")),
        sqlite_with_rowid=False,
    )
    op.create_index(op.f("ix_specimen_keys_key"), "specimen_keys", ["key"], unique=False)
    op.create_table(
        "specimen_texts",
        sa.Column("specimen_pk", INTEGER, nullable=False),
        sa.Column("words", sa.String(), nullable=False),
        sa.Column("public_words", sa.String(), nullable=True),
        sa.ForeignKeyConstraint(
            ["specimen_pk"], ["specimens.pk"], name=op.f("fk_specimen_texts_specimen_pk"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("specimen_pk", name=op.f("pk_specimen_texts")),
    )
    op.create_table(
        "undone_changes",
        sa.Column("change_pk", INTEGER, nullable=False),
        sa.Column("holder", sa.String(), nullable=False),
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["change_pk"], ["changes.pk"], name=op.f("fk_undone_changes_change_pk"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("change_pk", name=op.f("pk_undone_changes")),
    )
