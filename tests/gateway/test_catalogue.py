from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from vasculum_gateway.app import create_app
from vasculum_gateway.catalogue.database import Catalogue
from vasculum_gateway.catalogue.tables import Row
from vasculum_gateway.settings import GatewaySettings


def test_the_migrations_give_the_tables_that_the_code_uses(tmp_path):
    create_app()  # imports every table
    with Catalogue(GatewaySettings(data_dir=tmp_path)).engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), Row.metadata) == []
