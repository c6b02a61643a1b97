"""ResNet, as `transformers.ResNetModel` computes it."""

import numpy as np
import onnx

from vasculum_embedder.graphs.builder import Checkpoint, Graph


def resnet_graph(checkpoint: Checkpoint, width: int, height: int) -> onnx.ModelProto:
    """`pixels` (batch, height, width, RGB bytes) to `embedding`, the mean of the last feature map."""
    graph, config = Graph(), checkpoint.config

    def convolution(value: str, name: str, stride: int = 1) -> str:
        """With its batch normalisation folded in."""
        norm = f"{name}.normalization"
        scale = checkpoint[f"{norm}.weight"] / np.sqrt(checkpoint[f"{norm}.running_var"] + 1e-5)
        weight = checkpoint[f"{name}.convolution.weight"] * scale[:, None, None, None]
        bias = checkpoint[f"{norm}.bias"] - checkpoint[f"{norm}.running_mean"] * scale
        return graph.op("Conv", value, weight, bias, strides=[stride] * 2, pads=[weight.shape[-1] // 2] * 4)

    def block(value: str, name: str, stride: int) -> str:
        strides = [stride, 1]
        if config["layer_type"] == "bottleneck":
            strides = [stride, 1, 1] if config.get("downsample_in_bottleneck") else [1, stride, 1]
        projected = f"{name}.shortcut.convolution.weight" in checkpoint.tensors
        shortcut = convolution(value, f"{name}.shortcut", stride) if projected else value
        for index, step in enumerate(strides):
            value = convolution(graph.op("Relu", value) if index else value, f"{name}.layer.{index}", step)
        return graph.op("Relu", graph.op("Add", value, shortcut))

    pixels = graph.standardised(graph.input("pixels", np.uint8, [height, width, 3]))
    value = graph.op("Relu", convolution(graph.op("Transpose", pixels, perm=[0, 3, 1, 2]), "embedder.embedder", 2))
    value = graph.op("MaxPool", value, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
    for stage, depth in enumerate(config["depths"]):
        for layer in range(depth):
            halves = layer == 0 and (stage > 0 or config.get("downsample_in_first_stage"))
            value = block(value, f"encoder.stages.{stage}.layers.{layer}", 2 if halves else 1)
    graph.output("embedding", graph.mean(value, 2, 3), [config["hidden_sizes"][-1]])
    return graph.model()
