"""The two PP-OCR networks, rewritten once to take grey bytes and to score only Latin characters out of 18,710."""

import importlib.util
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from vasculum.runners import Tensor

if TYPE_CHECKING:
    import onnx

_SIGNS = "–—‘’“”′″…♀♂√•"
_FOLDER = "pp-ocrv6-small-2"  # the last number counts changes to the rewriting below


@dataclass(frozen=True)
class NetworkFiles:
    detector: Path
    """`pixels` (uint8, batch x 1 x height x width) to `text` (the same shape: how likely each pixel is text)."""
    recogniser: Path
    """`pixels` (uint8, batch x 1 x 48 x width) to `scores` and `features`, both batch x width/8 x something."""
    classifier: Path
    """The recogniser's whole last layer, its characters, and which of them `scores` holds."""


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
    _end_at(detector.graph, text=(detector.graph.output[0].name, ["batch", 1, "height", "width"]))
    onnx.save(detector, files.detector)

    recogniser = onnx.load(_original("PP-OCRv6_rec_small.onnx"))
    graph, characters = recogniser.graph, ["", *recogniser.metadata_props.pop().value.split("\n"), " "]
    latin = [index for index, character in enumerate(characters) if character < "ɐ" or character in _SIGNS]
    product, addition = (next(n for n in reversed(graph.node) if n.op_type == op) for op in ("MatMul", "Add"))
    weights, bias = (_change(graph, node.input[1], lambda array: array[..., latin]) for node in (product, addition))
    np.savez(files.classifier, weights=weights, bias=bias, characters=characters, latin=latin)
    _take_grey_bytes(graph, 48)
    _end_at(
        graph,
        scores=(addition.output[0], ["batch", "frames", len(latin)]),
        features=(product.input[0], ["batch", "frames", len(weights)]),
    )
    onnx.save(recogniser, files.recogniser)


def _original(name: str) -> Path:
    package = importlib.util.find_spec("rapidocr")  # importing it would load a runtime that is not needed
    if package is None or package.origin is None:
        raise ModuleNotFoundError(name="rapidocr")
    return Path(package.origin).parent / "models" / name


def _change(graph: "onnx.GraphProto", name: str, change: Callable[[Tensor], Tensor]) -> Tensor:
    """Replaces stored weights, and returns the old ones."""
    from onnx import numpy_helper

    stored = next(tensor for tensor in graph.initializer if tensor.name == name)
    old = numpy_helper.to_array(stored)
    stored.CopyFrom(numpy_helper.from_array(change(old), name))
    return old


def _take_grey_bytes(graph: "onnx.GraphProto", height: int | str) -> None:
    from onnx import TensorProto, helper, numpy_helper

    _change(graph, graph.node[0].input[1], lambda kernel: kernel.sum(axis=1, keepdims=True))
    graph.initializer.extend(
        numpy_helper.from_array(np.array(value, np.float32), name) for name, value in (("step", 2 / 255), ("one", 1))
    )
    graph.node.insert(0, helper.make_node("Sub", ["scaled", "one"], [graph.input[0].name]))
    graph.node.insert(0, helper.make_node("Mul", ["floats", "step"], ["scaled"]))
    graph.node.insert(0, helper.make_node("Cast", ["pixels"], ["floats"], to=TensorProto.FLOAT))
    graph.input[0].CopyFrom(helper.make_tensor_value_info("pixels", TensorProto.UINT8, ["batch", 1, height, "width"]))


def _end_at(graph: "onnx.GraphProto", **outputs: tuple[str, list[int | str]]) -> None:
    """Each output is an inner tensor's name and its shape. The first is computed last."""
    from onnx import TensorProto, helper

    last, _ = next(iter(outputs.values()))
    del graph.node[next(index for index, node in enumerate(graph.node) if last in node.output) + 1 :]
    del graph.value_info[:], graph.output[:]
    for name, (tensor, shape) in outputs.items():
        graph.node.append(helper.make_node("Identity", [tensor], [name]))
        graph.output.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, shape))
