import os
from pathlib import Path

import pytest
from hypothesis import settings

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
