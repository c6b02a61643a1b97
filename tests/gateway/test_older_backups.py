"""A backup outlives the catalogue format that it was made in."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from tests.stack import sheet
from vasculum.errors import Conflict
from vasculum_gateway import backup
from vasculum_gateway.catalogue import database
from vasculum_gateway.catalogue.tables import Row
from vasculum_gateway.settings import GatewaySettings

LATER = """
from alembic import op

revision, down_revision = "later", "{present}"


def upgrade():
    op.execute("UPDATE changes SET holder = 'renamed'")
"""


def rows(data_dir, query):
    with closing(sqlite3.connect(data_dir / "catalogue.sqlite")) as catalogue:
        return catalogue.execute(query).fetchall()


def test_a_later_version_restores_it_whole_and_an_earlier_one_refuses(stack, collection, tmp_path, monkeypatch):
    stack.client.put_specimen(collection, "a", sheet(0, 100))
    stack.client.put_specimen(collection, "b", record={"locality": "Tromsø"})
    stack.client.correct(collection, "b", {"habitat": "Fen"}, reviewed=True)
    same, later, earlier = (GatewaySettings(data_dir=tmp_path / name) for name in ("same", "later", "earlier"))
    backup.back_up(GatewaySettings(data_dir=stack.data_dir), tmp_path / "old")
    backup.restore(same, tmp_path / "old")

    migrations = shutil.copytree(database.MIGRATIONS, tmp_path / "migrations")
    [(present,)] = rows(same.data_dir, "SELECT version_num FROM alembic_version")
    (migrations / "versions" / "later.py").write_text(LATER.format(present=present), encoding="utf-8")
    with monkeypatch.context() as patch:
        patch.setattr(database, "MIGRATIONS", migrations)
        backup.restore(later, tmp_path / "old")
        backup.back_up(later, tmp_path / "new")
    assert rows(later.data_dir, "SELECT DISTINCT holder FROM changes") == [("renamed",)]
    for table in Row.metadata.tables.keys() - {"changes"}:
        assert rows(later.data_dir, f"SELECT * FROM {table}") == rows(same.data_dir, f"SELECT * FROM {table}")
    with pytest.raises(Conflict, match="later version"):
        backup.restore(earlier, tmp_path / "new")
