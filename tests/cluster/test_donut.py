"""A Donut trained from scratch, exported, run by a real Triton, and served through the gateway."""

from concurrent.futures import ThreadPoolExecutor

import pytest

import vasculum_cli.commands.models  # noqa: F401
from tests.cluster.triton import Triton
from tests.reader.engines.tiny_donut import train_tiny_donut, vasculum
from tests.stack import Stack
from vasculum.errors import Unavailable
from vasculum.images import open_image
from vasculum.reading import Reading
from vasculum_reader.engines.donut.engine import DonutEngine
from vasculum_reader.engines.settings import EngineSettings
from vasculum_reader.evaluation.scores import compare
from vasculum_reader.evaluation.truth import read_collection, read_truth
from vasculum_reader.page import Page

pytestmark = pytest.mark.cluster
TERMS = ["verbatimIdentification", "locality", "recordedBy"]


def test_triton_serves_the_small_checkpoint(tmp_path):
    checkpoint, sheets = train_tiny_donut(tmp_path) / "trained", read_truth(tmp_path / "unseen")
    settings = {"data_dir": tmp_path / "data", "donut_checkpoint": checkpoint, "encoder": "plant-fast"}
    vasculum("models", "export", tmp_path / "models", **settings)

    def fields(engine):
        def transcribe(sheet):
            (label,) = engine.transcribe(open_image(sheet.image(), 10**8), Page([]), Reading()).labels
            return {term: line.text for term, line in label.items()}

        with ThreadPoolExecutor(8) as pool:
            return list(pool.map(transcribe, sheets))

    with Triton(tmp_path / "models") as triton:
        remote = DonutEngine(str(checkpoint), EngineSettings(triton_url=triton.url))
        assert fields(remote) == fields(DonutEngine(str(checkpoint), EngineSettings()))
        pictures, batches = triton.counts("donut")
        assert batches < pictures == len(sheets)
        with Stack(**settings, triton_url=triton.url, engine="donut") as stack:
            scores = [compare(sheet, stack.client.read(sheet.image()), TERMS).ted for sheet in sheets]
            stack.client.put_collection("ours")
            stack.client.put_specimen("ours", "typed", sheets[0].image(), {"locality": "Alta"})
            stack.client.put_specimen("ours", "only-read", sheets[1].image())
            (stored,) = read_collection(stack.client, "ours")
            assert (stored.record, stored.image()) == ({"locality": "Alta"}, sheets[0].image().read_bytes())
        assert sum(scores) / len(scores) >= 0.9
    assert not remote.ready()
    with pytest.raises(Unavailable):
        fields(remote)
