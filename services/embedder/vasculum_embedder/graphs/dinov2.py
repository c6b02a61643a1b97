"""DINOv2, as `transformers.Dinov2Model` computes it."""

import math

import cv2
import numpy as np
import onnx

from vasculum.errors import BadInput
from vasculum.runners import Tensor
from vasculum_embedder.graphs.builder import Checkpoint, Graph

PATCH = 14
PLACES = 74  # a chosen patch takes the nearest position on a grid of this many rows and columns


class Transformer:
    """The network's parts, which a caller strings together in `graph`. Token 0 is the class token."""

    def __init__(self, checkpoint: Checkpoint, graph: Graph | None = None) -> None:
        self.graph, self._weights, self._config = graph or Graph(), checkpoint, checkpoint.config
        self.channels: int = self._config["hidden_size"]
        self.depth: int = self._config["num_hidden_layers"]
        if self._config["patch_size"] != PATCH:
            raise BadInput(f"Only DINOv2 models with patches of {PATCH} pixels are supported.")

    def positions(self, rows: int, columns: int) -> Tensor:
        """The learnt position vectors, stretched over a grid and listed row by row."""
        learnt = self._weights["embeddings.position_embeddings"][0, 1:]
        side = math.isqrt(len(learnt))
        planes = [cv2.resize(p.reshape(side, side), (columns, rows), interpolation=cv2.INTER_CUBIC) for p in learnt.T]
        return np.stack(planes, axis=-1).reshape(rows * columns, -1)

    def image_tokens(self, width: int, height: int, positions: Tensor | None = None) -> str:
        """Declares the input `pixels`."""
        if width % PATCH or height % PATCH:
            raise BadInput(f"DINOv2 needs a width and a height that are multiples of {PATCH}, not {width}x{height}.")
        graph, rows, columns = self.graph, height // PATCH, width // PATCH
        pixels = graph.standardised(graph.input("pixels", np.uint8, [height, width, 3]))
        cut = graph.op("Transpose", graph.reshape(pixels, 0, rows, PATCH, columns, PATCH * 3), perm=[0, 1, 3, 2, 4])
        return self.tokens(cut, rows * columns, self.positions(rows, columns) if positions is None else positions)

    def tokens(self, patches: str, count: int, positions: str | Tensor) -> str:
        graph, weights = self.graph, self._weights
        projection = weights["embeddings.patch_embeddings.projection.weight"].transpose(0, 2, 3, 1)
        projected = graph.linear(
            graph.reshape(patches, 0, count, PATCH * PATCH * 3),
            projection.reshape(self.channels, -1),
            weights["embeddings.patch_embeddings.projection.bias"],
        )
        placed = graph.op("Add", projected, positions)
        start = weights["embeddings.cls_token"] + weights["embeddings.position_embeddings"][:, :1]
        zero_for_each_image = graph.op("Mul", graph.slice(placed, 1, 0, 1), np.zeros(1))
        return graph.op("Concat", graph.op("Add", zero_for_each_image, start), placed, axis=1)

    def encoded(self, tokens: str) -> str:
        for index in range(self.depth):
            tokens = self.layer(tokens, index)
        return self.norm(tokens)

    def layer(self, tokens: str, index: int) -> str:
        graph, name = self.graph, f"encoder.layer.{index}"
        attended = self._attention(self.norm(tokens, f"{name}.norm1"), f"{name}.attention.attention")
        change = self._linear(attended, f"{name}.attention.output.dense", self._weights[f"{name}.layer_scale1.lambda1"])
        tokens = graph.op("Add", tokens, change)
        hidden = graph.op("Gelu", self._linear(self.norm(tokens, f"{name}.norm2"), f"{name}.mlp.fc1"))
        change = self._linear(hidden, f"{name}.mlp.fc2", self._weights[f"{name}.layer_scale2.lambda1"])
        return graph.op("Add", tokens, change)

    def norm(self, tokens: str, name: str = "layernorm") -> str:
        scale, shift = self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]
        return self.graph.op("LayerNormalization", tokens, scale, shift, epsilon=self._config["layer_norm_eps"])

    def _linear(self, value: str, name: str, scale: Tensor | float = 1.0) -> str:
        weight, bias = self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]
        return self.graph.linear(value, (weight.T * scale).T, bias * scale)

    def _attention(self, tokens: str, name: str) -> str:
        graph, heads = self.graph, self._config["num_attention_heads"]
        size = self.channels // heads

        def per_head(part: str, order: list[int], scale: float = 1.0) -> str:
            projected = self._linear(tokens, f"{name}.{part}", scale)
            return graph.op("Transpose", graph.reshape(projected, 0, 0, heads, size), perm=order)

        scores = graph.op("MatMul", per_head("query", [0, 2, 1, 3], size**-0.5), per_head("key", [0, 2, 3, 1]))
        shares = graph.op("Softmax", scores, axis=-1)
        mixed = graph.op("MatMul", shares, per_head("value", [0, 2, 1, 3]))
        return graph.reshape(graph.op("Transpose", mixed, perm=[0, 2, 1, 3]), 0, 0, self.channels)


def dinov2_graph(checkpoint: Checkpoint, width: int, height: int) -> onnx.ModelProto:
    """`pixels` (batch, height, width, RGB bytes) to `embedding`, the class token."""
    network = Transformer(checkpoint)
    graph, tokens = network.graph, network.encoded(network.image_tokens(width, height))
    graph.output("embedding", graph.reshape(graph.slice(tokens, 1, 0, 1), 0, network.channels), [network.channels])
    return graph.model()


def chosen_patches_graph(
    checkpoint: Checkpoint, count: int, partner: tuple[Checkpoint, int] | None = None
) -> onnx.ModelProto:
    """`count` of an image's patches, with their places and weights, to `embedding`.

    A partner, a network some times as wide, takes patches of its own, and the two vectors are added.
    """
    network = Transformer(checkpoint)
    graph, channels = network.graph, network.channels
    embedding = _embed_chosen(network, count, "")
    if partner:
        wider = Transformer(partner[0], graph)
        repeated = graph.unit(graph.op("Concat", *[embedding] * (wider.channels // channels), axis=1))
        embedding = graph.op("Add", repeated, graph.unit(_embed_chosen(wider, partner[1], "partner_")))
        channels = wider.channels
    graph.output("embedding", embedding, [channels])
    return graph.model()


def _embed_chosen(network: Transformer, count: int, prefix: str) -> str:
    """The class token at length 1, plus the patches' weighted mean at the length of the weights' sum."""
    graph = network.graph
    pixels = graph.standardised(graph.input(f"{prefix}pixels", np.uint8, [count, PATCH * PATCH, 3]))
    places = graph.input(f"{prefix}places", np.int32, [count])
    weights = graph.reshape(graph.input(f"{prefix}weights", np.float32, [count]), 0, 1, count)
    tokens = network.encoded(
        network.tokens(pixels, count, graph.op("Gather", network.positions(PLACES, PLACES), places))
    )
    mean = graph.unit(graph.op("MatMul", weights, graph.slice(tokens, 1, 1)))
    mean = graph.op("Mul", mean, graph.op("ReduceSum", weights, np.array([2], np.int64)))
    return graph.reshape(graph.op("Add", graph.unit(graph.slice(tokens, 1, 0, 1)), mean), 0, network.channels)
