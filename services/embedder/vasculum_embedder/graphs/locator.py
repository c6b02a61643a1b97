"""Where the plant is: a light head on the patches of DINOv2-small's first layers."""

from collections.abc import Mapping

import numpy as np
import onnx

from vasculum.runners import Tensor
from vasculum_embedder.graphs.builder import Checkpoint
from vasculum_embedder.graphs.dinov2 import PATCH, Transformer

ROWS, COLUMNS = 28, 20
WIDTH, HEIGHT = COLUMNS * PATCH, ROWS * PATCH
CELLS = 7  # the head answers for 7x7 cells in each patch
_LAYERS = (1, 5)  # the early layer knows where the edges are, the later one what they belong to


def patch_features(network: Transformer) -> str:
    graph, tokens, taken = network.graph, network.image_tokens(WIDTH, HEIGHT), []
    for index in range(_LAYERS[-1] + 1):
        tokens = network.layer(tokens, index)
        if index in _LAYERS:
            taken.append(graph.op("LayerNormalization", graph.slice(tokens, 1, 1), np.ones(network.channels)))
    return graph.op("Concat", *taken, axis=2)


def locator_graph(checkpoint: Checkpoint, head: Mapping[str, Tensor]) -> onnx.ModelProto:
    """`pixels` to `plant`, the probability of plant in each cell of the image."""
    network = Transformer(checkpoint)
    graph = network.graph
    hidden = graph.op("Relu", graph.linear(patch_features(network), head["0.weight"], head["0.bias"]))
    cells = graph.op("Sigmoid", graph.linear(hidden, head["2.weight"], head["2.bias"]))
    in_place = graph.op("Transpose", graph.reshape(cells, 0, ROWS, COLUMNS, CELLS, CELLS), perm=[0, 1, 3, 2, 4])
    graph.output("plant", graph.reshape(in_place, 0, ROWS * CELLS, COLUMNS * CELLS), [ROWS * CELLS, COLUMNS * CELLS])
    return graph.model()
