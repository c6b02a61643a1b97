"""A DINOv2 over tiles. A tile's features are its class token and the mean of its patches."""

import onnx

from vasculum_embedder.graphs.builder import Checkpoint
from vasculum_embedder.graphs.dinov2 import PATCH, Transformer

GLOBAL_EVERY = {"global": 1, "hybrid": 3, "window": 0}
"""Every so many layers attend to the whole photo, and the others to their own window."""


def tile_graph(checkpoint: Checkpoint, side: int, windows: int = 1, global_every: int = 0) -> onnx.ModelProto:
    """With several windows a side, the batch is one photo's windows, row by row.

    Windows lie along the batch axis, so window attention costs no more than tiles and needs no mask. Each keeps a class
    token of its own, which the paper averages; that is what tells where a species was seen.
    """
    network, patches = Transformer(checkpoint), side // PATCH
    graph, count = network.graph, patches**2
    positions = network.positions(windows * patches, windows * patches).reshape(windows, patches, windows, patches, -1)
    tokens = network.image_tokens(side, side, positions.swapaxes(1, 2).reshape(windows**2, count, -1))
    for layer in range(network.depth):
        if global_every and (layer + 1) % global_every == 0:
            joined = network.layer(graph.reshape(tokens, 1, -1, network.channels), layer)
            tokens = graph.reshape(joined, -1, count + 1, network.channels)
        else:
            tokens = network.layer(tokens, layer)
    tokens = network.norm(tokens)
    parts = (graph.mean(graph.slice(tokens, 1, 0, 1), 1), graph.mean(graph.slice(tokens, 1, 1), 1))
    graph.output("features", graph.op("Concat", *parts, axis=1), [2 * network.channels])
    return graph.model()
