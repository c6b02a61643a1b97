import base64
import io
import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from fastapi.testclient import TestClient
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from tests.embedder.plants import drawn_sheet, jpeg
from vasculum.errors import BadInput
from vasculum.wire import Vectors
from vasculum_embedder.app import create_app
from vasculum_embedder.models import fetch_default
from vasculum_embedder.preprocessing import Box
from vasculum_embedder.settings import EmbedderSettings

PIXELS, PLANT = drawn_sheet()


@pytest.fixture(scope="module")
def client(tiny):
    settings = EmbedderSettings(cluster_token="token", workers=2)
    shutil.copytree(tiny["basic"], settings.encoder_dir / "ours", dirs_exist_ok=True)
    with TestClient(create_app(settings), headers={"X-API-Key": "token"}) as client:
        yield client


def vector(client, pixels, **params):
    return Vectors.decode(
        client.post("/v1/embed", params=params, content=jpeg(pixels)).raise_for_status().content
    ).rows[0]


def test_the_vector_is_of_unit_length_in_the_stated_space(client):
    vectors = Vectors.decode(client.post("/v1/embed", content=jpeg(PIXELS)).content)
    assert client.get("/v1/space").json() == {"model": "plant", "space": vectors.space, "dimension": vectors.rows.size}
    assert np.linalg.norm(vectors.rows) == pytest.approx(1)


def test_the_plant_decides_similarity_and_not_the_paper_or_the_label(client):
    bare_and_dim = drawn_sheet(clutter=False, paper=(225, 230, 240))[0] * 0.8
    same_plant, other_plant = bare_and_dim.astype(np.uint8), drawn_sheet(leaf=(110, 9))[0]
    query = vector(client, PIXELS)
    assert query @ vector(client, same_plant) > 0.95 > 0.85 > query @ vector(client, other_plant)


@pytest.mark.parametrize("shape", [(900, 600), (1, 1), (2, 3000)])
def test_an_image_without_a_plant_still_has_a_vector(client, shape):
    assert np.linalg.norm(vector(client, np.full((*shape, 3), 235, np.uint8))) == pytest.approx(1)


def test_the_mask_and_box_are_the_plants(client):
    reply = client.post("/v1/mask", content=jpeg(PIXELS)).json()
    mask = np.asarray(Image.open(io.BytesIO(base64.b64decode(reply["mask"]))))
    assert (mask & PLANT).sum() / (mask | PLANT).sum() > 0.9
    assert reply["coverage"] == pytest.approx(PLANT.mean(), rel=0.1)
    boxed = Box(*reply["box"]).cut(PLANT)
    assert boxed.sum() > 0.98 * PLANT.sum() and boxed.size < PLANT.size / 4


def test_blank_paper_has_an_empty_mask(client):
    reply = client.post("/v1/mask", content=jpeg(np.full((900, 600, 3), 235, np.uint8))).json()
    assert (reply["coverage"], reply["box"]) == (0, [0, 0, 1, 1])


def test_a_region_is_embedded_like_the_same_crop(client):
    part = vector(client, PIXELS, model="ours", region="0.5,0.2,1,0.5")
    assert np.linalg.norm(part - vector(client, PIXELS[200:500, 333:], model="ours")) < 0.3 * np.linalg.norm(
        part - vector(client, PIXELS, model="ours")
    )


def test_concurrent_requests_get_their_own_vectors(client):
    images = [np.full((50, 50, 3), (20 * n, 255 - 20 * n, 90), np.uint8) for n in range(12)]
    alone = [vector(client, image, model="ours") for image in images]
    with ThreadPoolExecutor(6) as pool:
        assert np.allclose(list(pool.map(lambda image: vector(client, image, model="ours"), images)), alone, atol=1e-5)


def test_a_caller_may_name_only_the_listed_encoders(client, tiny):
    assert {"plant", "resnet-50", "ours"} <= set(client.get("/v1/models").json()["models"])
    for name in (str(tiny["basic"]), "../encoders/ours", "."):
        assert client.get("/v1/space", params={"model": name}).status_code == 404


@pytest.mark.parametrize(
    ("query", "body", "status", "cause"),
    [
        ("", b"", 422, "empty"),
        ("", b"plain text", 415, "not a JPEG"),
        ("", jpeg(PIXELS)[:9000], 422, "truncated"),
        ("region=0,0,1", jpeg(PIXELS), 422, "four numbers"),
        ("region=0,0,nan,1", jpeg(PIXELS), 422, "from 0 to 1"),
    ],
    ids=["empty", "text", "truncated", "short region", "nan region"],
)
def test_bad_input_names_its_cause(client, query, body, status, cause):
    reply = client.post(f"/v1/embed?{query}", content=body)
    assert (reply.status_code, cause in reply.json()["detail"]) == (status, True)


@given(st.lists(st.floats(0, 1) | st.floats(), min_size=4, max_size=4))
def test_a_region_is_refused_or_holds_a_pixel(edges):
    try:
        box = Box.parse(",".join(map(str, edges)))
    except BadInput:
        return
    assert box.cut(PIXELS).size


def test_once_prepared_nothing_is_fetched(client, monkeypatch):
    monkeypatch.setattr("vasculum_embedder.models.download", pytest.fail)
    fetch_default()


def test_the_command_gives_the_services_vector_and_goes_on_past_a_bad_file(client, cli, capsys, tmp_path):
    (tmp_path / "a.jpg").write_bytes(b"")
    (tmp_path / "b.jpg").write_bytes(jpeg(PIXELS))
    with pytest.raises(SystemExit, match="1 of 2 files failed"):
        cli("embed", tmp_path, "--model", "ours")
    line = json.loads(capsys.readouterr().out)
    assert line["source"] == str(tmp_path / "b.jpg")
    assert np.allclose(line["embedding"], vector(client, PIXELS, model="ours"), atol=1e-3)
