"""A checkpoint as arrays, and a terse way to write ONNX nodes."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self, TypeAlias

import numpy as np
import onnx
from onnx import helper, numpy_helper
from safetensors import SafetensorError
from safetensors.numpy import load_file

from vasculum.errors import BadInput
from vasculum.runners import Tensor

Shape: TypeAlias = Sequence[int | str]

_LARGE = 100_000
IMAGENET_MEAN = 255 * np.array([0.485, 0.456, 0.406], np.float32)
IMAGENET_SPREAD = 255 * np.array([0.229, 0.224, 0.225], np.float32)


@dataclass(frozen=True)
class Checkpoint:
    config: Mapping[str, Any]
    tensors: Mapping[str, Tensor]

    @classmethod
    def read(cls, folder: Path) -> Self:
        config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
        try:
            stored = load_file(folder / "model.safetensors")
        except SafetensorError as error:
            raise BadInput(f"{folder / 'model.safetensors'} is damaged: {error}") from error
        prefix = f"{config['model_type']}."  # a checkpoint with a classifier nests its backbone
        return cls(config, {name.removeprefix(prefix): tensor for name, tensor in stored.items()})

    def __getitem__(self, name: str) -> Tensor:
        if name not in self.tensors:
            raise BadInput(f"The weights do not match config.json: they lack {name}.")
        return self.tensors[name].astype(np.float32, copy=False)


class Graph:
    """Values are named by strings. An array given as an operand becomes a constant."""

    def __init__(self) -> None:
        self._model = helper.make_model(
            helper.make_graph([], "encoder", [], []), opset_imports=[helper.make_opsetid("", 20)], ir_version=9
        )
        self._graph = self._model.graph

    def input(self, name: str, dtype: type[np.generic], shape: Shape) -> str:
        """`shape` leaves out the batch."""
        kind = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        self._graph.input.append(helper.make_tensor_value_info(name, kind, ["batch", *shape]))
        return name

    def output(self, name: str, value: str, shape: Shape) -> None:
        self._graph.node.append(helper.make_node("Identity", [value], [name]))
        self._graph.output.append(helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, ["batch", *shape]))

    def op(self, kind: str, *operands: str | Tensor, **attributes: Any) -> str:
        names = [operand if isinstance(operand, str) else self.constant(operand) for operand in operands]
        result = f"{kind}_{len(self._graph.node)}"
        self._graph.node.append(helper.make_node(kind, names, [result], **attributes))
        return result

    def constant(self, value: Tensor) -> str:
        name = f"constant_{len(self._graph.initializer)}"
        narrow = value.astype(np.float32) if value.dtype == np.float64 else value
        self._graph.initializer.append(numpy_helper.from_array(narrow, name))
        return name

    def reshape(self, value: str, *shape: int) -> str:
        """A 0 keeps the size that the axis has."""
        return self.op("Reshape", value, np.array(shape, np.int64))

    def slice(self, value: str, axis: int, start: int, end: int = 2**31 - 1) -> str:
        return self.op("Slice", value, *(np.array([bound], np.int64) for bound in (start, end, axis)))

    def mean(self, value: str, *axes: int) -> str:
        return self.op("ReduceMean", value, np.array(axes, np.int64), keepdims=0)

    def linear(self, value: str, weight: Tensor, bias: Tensor) -> str:
        matrix: str | Tensor = weight.T
        if weight.size > _LARGE:  # stored in fp16 and untransposed, it takes OpenVINO far less memory to load
            matrix = self.op(
                "Transpose", self.op("Cast", weight.astype(np.float16), to=onnx.TensorProto.FLOAT), perm=[1, 0]
            )
        return self.op("Add", self.op("MatMul", value, matrix), bias)

    def unit(self, value: str) -> str:
        return self.op("Div", value, self.op("ReduceL2", value, np.array([-1], np.int64)))

    def standardised(self, pixels: str) -> str:
        """Bytes with RGB on the last axis, scaled as the pretrained networks expect."""
        floats = self.op("Cast", pixels, to=onnx.TensorProto.FLOAT)
        return self.op("Mul", self.op("Sub", floats, IMAGENET_MEAN), 1 / IMAGENET_SPREAD)

    def model(self) -> onnx.ModelProto:
        return self._model
