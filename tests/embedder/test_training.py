import json
import math
import subprocess
import sys

import numpy as np
import pytest
import torch
from safetensors.numpy import load_file

from tests.embedder.plants import drawn_sheet, jpeg
from vasculum_embedder.models import find_model
from vasculum_embedder.settings import EmbedderSettings
from vasculum_embedder.training.objectives import TripletChooser, nt_xent

SMALL = ["--width", 48, "--height", 64, "--crop-size", 32, "--batch-size", 6, "--learning-rate", 0.01]


@pytest.fixture(scope="module")
def sheets(tmp_path_factory):
    root = tmp_path_factory.mktemp("sheets")
    for taxon, leaf in {"Salix_alba": (90, 10), "Tilia_cordata": (70, 60)}.items():
        (root / taxon).mkdir()
        for seed in range(6):
            paper = np.random.default_rng([seed, leaf[0]]).integers(150, 255, 3)
            (root / taxon / f"{seed}.jpg").write_bytes(jpeg(drawn_sheet(seed, leaf, paper)[0][::5, ::5]))
    (root / "Salix_alba" / "empty.jpg").touch()
    return root


def losses(folder):
    return json.loads((folder / "training" / "history.json").read_text(encoding="utf-8"))["losses"]


@pytest.mark.parametrize("method", ["simclr", "triplet", "autoencoder", "classifier"])
def test_each_method_learns_and_writes_a_model_that_embeds(cli, tiny, sheets, tmp_path, method):
    log = cli("train", method, sheets, "--out", tmp_path, "--from", tiny["basic"], "--epochs", 6, *SMALL).err
    assert "empty.jpg: The file is empty" in log
    assert np.mean(losses(tmp_path)[-4:]) < np.mean(losses(tmp_path)[:2])
    before, after = (
        json.loads(cli("embed", sheets / "Salix_alba" / "0.jpg", "--model", model).out)
        for model in (tiny["basic"], tmp_path)
    )
    assert before["space"] != after["space"] and len(after["embedding"]) == 64


def test_simclr_takes_its_batch_statistics_from_whole_sheets(cli, tiny, sheets, tmp_path):
    def first_layer_mean(crop_share):
        options = [*SMALL, "--epochs", 1, "--learning-rate", 1e-9, "--crop-share", crop_share]
        cli("train", "simclr", sheets, "--out", tmp_path / str(crop_share), "--from", tiny["basic"], *options)
        weights = load_file(tmp_path / str(crop_share) / "model.safetensors")
        return weights["embedder.embedder.normalization.running_mean"]

    assert first_layer_mean(0.05) == pytest.approx(first_layer_mean(0.9), abs=1e-4)


def test_a_classifier_starts_from_simclr_keeps_its_preprocessing_and_resumes(cli, tiny, sheets, tmp_path):
    first, second = tmp_path / "first", tmp_path / "second"
    cli("train", "simclr", sheets, "--out", first, "--from", tiny["basic"], "--epochs", 1, "--jpeg-quality", 80, *SMALL)
    command = ["train", "classifier", sheets, "--out", second, "--from", first, "--validation", 0.25]
    assert "validation" in cli(*command, "--epochs", 1).err
    assert "Resuming after step 1 of 2" in cli(*command, "--epochs", 2).err
    preprocessing = find_model(str(second), EmbedderSettings()).preprocessing
    assert (preprocessing.width, preprocessing.jpeg_quality) == (48, 80)
    assert json.loads((second / "classes.json").read_text(encoding="utf-8")) == ["Salix alba", "Tilia cordata"]


def test_a_stored_collection_is_trained_on(cli, tiny, sheets, stack, collection, tmp_path, monkeypatch):
    for genus, file in {"Salix": "Salix_alba/0.jpg", "Tilia": "Tilia_cordata/0.jpg"}.items():
        stack.client.put_specimen(collection, f"B/10 {genus}", sheets / file, {"scientificName": f"{genus} sp."})
    stack.client.put_specimen(collection, "not imaged", record={"genus": "Poa"})
    monkeypatch.setenv("VASCULUM_URL", stack.url)
    monkeypatch.setenv("VASCULUM_KEY", stack.key)
    options = ["--from", tiny["basic"], "--label", "genus", "--view", "blanked", "--epochs", 1, *SMALL]
    cli("train", "classifier", "--collection", collection, "--out", tmp_path, *options)
    assert json.loads((tmp_path / "classes.json").read_text(encoding="utf-8")) == ["Salix", "Tilia"]


def test_training_refuses_to_overwrite_a_model_or_to_learn_from_one_class(cli, tiny, sheets, tmp_path):
    start = ["--from", tiny["basic"]]
    with pytest.raises(SystemExit, match="already holds a model"):
        cli("train", "simclr", sheets, "--out", tiny["bottleneck"], *start)
    with pytest.raises(SystemExit, match="at least two images with a genus"):
        cli("train", "triplet", sheets / "Tilia_cordata", "--out", tmp_path, *start)
    with pytest.raises(SystemExit, match="--jpeg-quality"):
        cli("train", "simclr", sheets, "--out", tmp_path, "--jpeg-quality", 101, *start)


@pytest.mark.skipif(sys.platform != "linux", reason="gloo needs a network set up for it elsewhere")
def test_two_processes_share_the_work_and_their_negatives(tiny, sheets, tmp_path, monkeypatch):
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    torchrun = "torch.distributed.run --nproc-per-node=2 --rdzv-backend=c10d --rdzv-endpoint=127.0.0.1:0"
    options = ["--out", tmp_path, "--from", tiny["basic"], "--epochs", 2, "--temperature", 1000, *SMALL]
    command = [*torchrun.split(), "--local-addr=127.0.0.1", "-m", "vasculum_cli", "train", "simclr", sheets, *options]
    subprocess.run([sys.executable, "-m", *map(str, command)], check=True)
    assert losses(tmp_path) == pytest.approx([math.log(2 * 12 - 1)] * 2, abs=0.01)
    assert (tmp_path / "model.safetensors").exists()


def test_nt_xent_by_hand():
    pairs = torch.eye(2)[:, None].repeat(1, 2, 1)
    assert nt_xent(pairs, 0.5).item() == pytest.approx(-math.log(math.exp(2) / (math.exp(2) + 2)))


def test_a_triplet_is_kin_and_stranger_from_the_training_sheets():
    choose = TripletChooser([0, 0, 1, 1, 0], candidates=[0, 1, 2])
    assert {tuple(choose(0)) for _ in range(20)} == {(0, 1, 2)}
    assert choose(2)[:2] == [2, 2]
