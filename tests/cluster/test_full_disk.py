import subprocess
from contextlib import suppress

import pytest

from tests.stack import Stack, eventually, sheet

pytestmark = pytest.mark.cluster


@pytest.fixture
def small_disk(tmp_path):
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=1g", "tmpfs", tmp_path]).returncode:
        pytest.skip("mounting a small disk needs root")
    yield tmp_path
    subprocess.run(["umount", "--lazy", tmp_path], check=True)


def test_a_full_disk_loses_nothing(small_disk):
    with Stack(small_disk / "data") as stack:
        stack.client.put_collection("main")
        first = stack.client.put_specimen("main", "0", sheet(0))
        with suppress(OSError), (small_disk / "filler").open("wb", buffering=0) as filler:
            while filler.write(bytes(2**20)):
                pass
        refusal = stack.http.put("/v1/collections/main/specimens/1", files={"file": sheet(1)})
        assert refusal.status_code == 503
        assert "full" in refusal.json()["detail"] or "No space" in refusal.json()["detail"]
        assert stack.client.specimen("main", "0") == first
        (small_disk / "filler").unlink()
        eventually(lambda: stack.http.put("/v1/collections/main/specimens/1", files={"file": sheet(1)}).is_success)
        assert [hit.id for hit in stack.client.similar("main", "0")] == ["1"]
        assert [stack.client.image("main", str(seed)) for seed in (0, 1)] == [sheet(0), sheet(1)]
