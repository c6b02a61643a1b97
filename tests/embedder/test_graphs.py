import numpy as np
import onnx
import onnxruntime
import pytest
import torch
import transformers

from tests.embedder.plants import drawn_sheet
from vasculum.runners.torch import TorchRunner
from vasculum_embedder.graphs.builder import IMAGENET_MEAN, IMAGENET_SPREAD, Checkpoint
from vasculum_embedder.graphs.dinov2 import chosen_patches_graph, dinov2_graph
from vasculum_embedder.graphs.resnet import resnet_graph
from vasculum_embedder.loading import load_encoder
from vasculum_embedder.preprocessing import fit
from vasculum_embedder.settings import EmbedderSettings


def noise(height, width, count=2):
    return np.random.default_rng(0).integers(0, 256, (count, height, width, 3), np.uint8)


def reference(folder, pixels):
    with torch.no_grad():
        standardised = torch.tensor((pixels - IMAGENET_MEAN) / IMAGENET_SPREAD).permute(0, 3, 1, 2)
        return transformers.AutoModel.from_pretrained(folder)(standardised)


@pytest.fixture(params=["onnxruntime", "torch"])
def run(request, tmp_path):
    def run(graph, *inputs):
        onnx.checker.check_model(graph, full_check=True)
        onnx.save(graph, file := tmp_path / "graph.onnx")
        if request.param == "torch":
            return TorchRunner(file, "cpu").run(*inputs)
        names = [each.name for each in graph.graph.input]
        return onnxruntime.InferenceSession(file).run(None, dict(zip(names, inputs, strict=True)))

    return run


@pytest.mark.parametrize("name", ["basic", "bottleneck", "dinov2"])
def test_a_graph_computes_what_transformers_does(tiny, run, name):
    build, pixels = dinov2_graph if name == "dinov2" else resnet_graph, noise(126, 70)
    (embedding,) = run(build(Checkpoint.read(tiny[name]), 70, 126), pixels)
    assert np.allclose(embedding, reference(tiny[name], pixels).pooler_output.flatten(1), rtol=1e-3, atol=1e-3)


def test_choosing_every_patch_in_any_order_is_the_whole_image(tiny, run, monkeypatch):
    monkeypatch.setattr(f"{chosen_patches_graph.__module__}.PLACES", 3)
    pixels, order = noise(42, 42, 1), np.random.default_rng(0).permutation(9).astype(np.int32)
    patches = pixels.reshape(3, 14, 3, 14, 3).transpose(0, 2, 1, 3, 4).reshape(9, 196, 3)[order]
    weights = 0.5 * (order == 4).astype(np.float32)
    graph = chosen_patches_graph(Checkpoint.read(tiny["dinov2"]), 9)
    (embedding,) = run(graph, patches[None], order[None], weights[None])
    tokens = torch.nn.functional.normalize(reference(tiny["dinov2"], pixels).last_hidden_state[0])
    assert np.allclose(embedding[0], tokens[0] + 0.5 * tokens[1 + 4], atol=1e-3)


def test_the_published_weights_give_the_vector_that_transformers_does():
    """Through the CPU runner, with large matrices stored in fp16."""
    encoder = load_encoder("dinov2-small", EmbedderSettings(device="cpu"))
    pixels = fit(drawn_sheet()[0], encoder.model.preprocessing)
    expected = torch.nn.functional.normalize(reference(encoder.model.folder(), pixels[None]).pooler_output)
    assert encoder.embed_pixels(pixels) @ expected[0].numpy() > 0.995
