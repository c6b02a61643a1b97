import os
import uuid
from pathlib import Path

import pytest
from hypothesis import settings

from tests.stack import Stack

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of real sheets, names and scorers that lies beside a maintainer's checkout."""
    folder = Path(__file__).parents[2] / "shared"
    if not (folder / "data").is_dir():
        pytest.skip("no ../shared/data beside the checkout")
    return folder


@pytest.fixture(scope="session", autouse=True)
def _own_data_dir(tmp_path_factory):
    """No test sees the developer's installation."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("VASCULUM_") and "_TEST_" not in name]:
            patch.delenv(name)
        patch.setenv("VASCULUM_DATA_DIR", str(tmp_path_factory.mktemp("data")))
        yield


@pytest.fixture(scope="session")
def stack(tmp_path_factory, _own_data_dir):
    """The four services, shared by all tests that need not restart them."""
    with Stack(tmp_path_factory.mktemp("stack"), fetch_allowed_hosts="127.0.0.1") as running:
        yield running


@pytest.fixture
def collection(stack):
    """The name of a new, empty collection."""
    return stack.client.put_collection(f"c{uuid.uuid4().hex[:8]}").name
