"""The two PP-OCR networks, rewritten once to take grey bytes and to stop short of the 18,710-way classifier."""

import importlib.util
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    import onnx

_FOLDER = "pp-ocrv6-small-1"  # the last number counts changes to the rewriting below


@dataclass(frozen=True)
class NetworkFiles:
    detector: Path
    """`pixels` (uint8, batch x 1 x height x width) to `text` (the same shape: how likely each pixel is text)."""
    recogniser: Path
    """`pixels` (uint8, batch x 1 x 48 x width) to `frames` (batch x width/8 x 120 features)."""
    classifier: Path
    """The last layer of the recogniser, with its characters."""


def network_files(model_dir: Path) -> NetworkFiles:
    folder = model_dir / _FOLDER
    files = NetworkFiles(folder / "detector.onnx", folder / "recogniser.onnx", folder / "classifier.npz")
    if not all(file.exists() for file in vars(files).values()):
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder) as scratch:  # another process may be starting too
            _write(NetworkFiles(*(Path(scratch, file.name) for file in vars(files).values())))
            for file in Path(scratch).iterdir():
                if not (folder / file.name).exists():
                    file.replace(folder / file.name)
    return files


def _write(files: NetworkFiles) -> None:
    import onnx

    detector = onnx.load(_original("PP-OCRv6_det_small.onnx"))
    _take_grey_bytes(detector.graph, "height")
    _end_at(detector.graph, detector.graph.output[0].name, "text", ["batch", 1, "height", "width"])
    onnx.save(detector, files.detector)

    recogniser = onnx.load(_original("PP-OCRv6_rec_small.onnx"))
    graph = recogniser.graph
    product, addition = (next(n for n in reversed(graph.node) if n.op_type == op) for op in ("MatMul", "Add"))
    weights, bias = (
        onnx.numpy_helper.to_array(next(tensor for tensor in graph.initializer if tensor.name == node.input[1]))
        for node in (product, addition)
    )
    characters = ["", *recogniser.metadata_props[0].value.split("\n"), " "]
    np.savez(files.classifier, weights=weights, bias=bias, characters=characters)
    _take_grey_bytes(graph, 48)
    _end_at(graph, product.input[0], "frames", ["batch", "frames", len(weights)])
    del recogniser.metadata_props[:]
    onnx.save(recogniser, files.recogniser)


def _original(name: str) -> Path:
    package = importlib.util.find_spec("rapidocr")  # importing it would load a runtime that is not needed
    if package is None or package.origin is None:
        raise ModuleNotFoundError(name="rapidocr")
    return Path(package.origin).parent / "models" / name


def _take_grey_bytes(graph: "onnx.GraphProto", height: int | str) -> None:
    from onnx import TensorProto, helper, numpy_helper

    kernel = next(tensor for tensor in graph.initializer if tensor.name == graph.node[0].input[1])
    kernel.CopyFrom(numpy_helper.from_array(numpy_helper.to_array(kernel).sum(axis=1, keepdims=True), kernel.name))
    graph.initializer.extend(
        numpy_helper.from_array(np.array(value, np.float32), name) for name, value in (("step", 2 / 255), ("one", 1))
    )
    graph.node.insert(0, helper.make_node("Sub", ["scaled", "one"], [graph.input[0].name]))
    graph.node.insert(0, helper.make_node("Mul", ["floats", "step"], ["scaled"]))
    graph.node.insert(0, helper.make_node("Cast", ["pixels"], ["floats"], to=TensorProto.FLOAT))
    graph.input[0].CopyFrom(helper.make_tensor_value_info("pixels", TensorProto.UINT8, ["batch", 1, height, "width"]))


def _end_at(graph: "onnx.GraphProto", tensor: str, name: str, shape: list[int | str]) -> None:
    from onnx import TensorProto, helper

    last = next(index for index, node in enumerate(graph.node) if tensor in node.output)
    del graph.node[last + 1 :]
    del graph.value_info[:]
    graph.node.append(helper.make_node("Identity", [tensor], [name]))
    graph.output[0].CopyFrom(helper.make_tensor_value_info(name, TensorProto.FLOAT, shape))
    used = {source for node in graph.node for source in node.input}
    for unused in [weights for weights in graph.initializer if weights.name not in used]:
        graph.initializer.remove(unused)
