from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from fastapi.testclient import TestClient

from tests.cluster.triton import Triton
from tests.embedder.plants import drawn_sheet, jpeg
from tests.stack import eventually, sheet
from vasculum.errors import Unavailable
from vasculum.images import open_image
from vasculum.settings import Settings
from vasculum.wire import Vectors
from vasculum_cli.commands.models import export
from vasculum_embedder.app import create_app
from vasculum_embedder.export import export_encoder
from vasculum_embedder.loading import jpeg_model_name, load_encoder
from vasculum_embedder.models import find_model
from vasculum_embedder.settings import EmbedderSettings
from vasculum_reader.reader import Reader

pytestmark = pytest.mark.cluster

FILES = [jpeg(drawn_sheet(seed, leaf=(70, 8 + 3 * seed))[0]) for seed in range(16)]


@pytest.fixture(scope="module")
def triton(tmp_path_factory):
    repository = tmp_path_factory.mktemp("triton") / "repository"
    export(repository, ["plant", "resnet-18"])
    with Triton(repository) as server:
        yield server


@pytest.fixture(scope="module")
def embedder(triton, tmp_path_factory):
    settings = EmbedderSettings(triton_url=triton.url, cluster_token="t", data_dir=tmp_path_factory.mktemp("empty"))
    with TestClient(create_app(settings), headers={"X-API-Key": "t"}) as client:
        yield client
    assert not settings.model_dir.exists()


def served(embedder, model, file):
    reply = embedder.post("/v1/embed", params={"model": model}, content=file)
    return Vectors.decode(reply.raise_for_status().content)


def local(model, files):
    encoder = load_encoder(model, EmbedderSettings())
    return np.stack([encoder.embed(open_image(file, 10**8)) for file in files])


def test_the_default_encoder_gives_the_same_vector_in_the_same_space(embedder):
    vectors = served(embedder, "plant", FILES[0])
    assert vectors.space == find_model("plant", EmbedderSettings()).space
    assert vectors.rows[0] @ local("plant", FILES[:1])[0] > 0.99


def test_concurrent_requests_are_batched_and_each_gets_its_own_vector(triton, embedder):
    with ThreadPoolExecutor(len(FILES)) as pool:
        replies = list(pool.map(lambda file: served(embedder, "resnet-18", file), FILES * 3))
    likeness = np.concatenate([reply.rows for reply in replies]) @ local("resnet-18", FILES).T
    assert likeness.argmax(1).tolist() == list(range(len(FILES))) * 3
    assert likeness.max(1).min() > 0.99
    items, batches = triton.counts(replies[0].space)
    assert batches < items


def test_the_reader_reads_the_same_through_triton(triton):
    remote = Reader(Settings(triton_url=triton.url)).read(sheet())
    expected = Reader(Settings()).read(sheet())
    terms = ("scientificName", "eventDate", "recordedBy")
    assert [remote.record[term] for term in terms] == [expected.record[term] for term in terms]


def test_an_encoder_that_was_not_exported_is_named(embedder):
    reply = embedder.post("/v1/embed?model=resnet-50", content=FILES[0])
    assert reply.status_code == 503
    assert find_model("resnet-50", EmbedderSettings()).space in reply.json()["detail"]


def test_a_restart_gives_503_and_then_recovery(triton, embedder):
    before, reader = served(embedder, "resnet-18", FILES[0]), Reader(Settings(triton_url=triton.url))
    triton.stop()
    refused = embedder.post("/v1/embed", content=FILES[0])
    assert (refused.status_code, embedder.get("/readyz").status_code) == (503, 503)
    assert "retry-after" in refused.headers
    with pytest.raises(Unavailable):
        reader.read(sheet())
    triton.start()
    eventually(lambda: embedder.get("/readyz").is_success)
    assert served(embedder, "resnet-18", FILES[0]).rows[0] @ before.rows[0] > 0.9999


def test_the_gpu_repository_takes_encoded_images(tmp_path):
    """The model that decodes is moved to the CPU. The others, which need TensorRT, only lend it their graphs."""
    settings, repository = EmbedderSettings(), tmp_path / "repository"
    model = find_model("resnet-18", settings)
    export_encoder(model, repository, "gpu", settings)
    export_encoder(model, repository, "python", settings)
    config = repository / jpeg_model_name(model) / "config.pbtxt"
    config.write_text(config.read_text(encoding="utf-8").replace("KIND_GPU", "KIND_CPU"), encoding="utf-8")
    with Triton(repository) as triton:
        encoder = load_encoder("resnet-18", EmbedderSettings(triton_url=triton.url))
        vectors = np.stack([encoder.embed(open_image(file, 10**8)) for file in FILES[:3]])
        assert (triton.counts(jpeg_model_name(model))[0], triton.counts(model.space)[0]) == (3, 0)
    assert (vectors * local("resnet-18", FILES[:3])).sum(1).min() > 0.99
