"""Runs an encoder's ONNX graph with torch: in fp16 on CUDA, in fp32 elsewhere."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import onnx
import torch
from torch.nn import functional

from vasculum.errors import BadInput
from vasculum.runners import Tensor

# Only the forms that the encoders' graphs use. Shapes and axes arrive as lists, attributes by name.
_OPERATIONS: dict[str, Callable[..., torch.Tensor]] = {
    "Add": torch.add,
    "Concat": lambda *parts, axis: torch.cat(parts, axis),
    "Conv": lambda x, weight, bias, strides, pads: functional.conv2d(x, weight, bias, strides, pads[:2]),
    "Div": torch.div,
    "Gather": lambda table, indexes: table[indexes],
    "Gelu": functional.gelu,
    "Identity": lambda x: x,
    "LayerNormalization": lambda x, scale, shift=None, epsilon=1e-5: functional.layer_norm(
        x, scale.shape, scale, shift, epsilon
    ),
    "MatMul": torch.matmul,
    "MaxPool": lambda x, kernel_shape, strides, pads: functional.max_pool2d(x, kernel_shape, strides, pads[:2]),
    "Mul": torch.mul,
    "ReduceL2": lambda x, axes: torch.linalg.vector_norm(x, dim=axes, keepdim=True),
    "ReduceMean": lambda x, axes, keepdims: x.mean(axes, keepdim=bool(keepdims)),
    "ReduceSum": lambda x, axes: x.sum(axes, keepdim=True),
    "Relu": torch.relu,
    "Reshape": lambda x, shape: x.reshape([size or x.shape[axis] for axis, size in enumerate(shape)]),
    "Sigmoid": torch.sigmoid,
    "Slice": lambda x, start, end, axis: x[(slice(None),) * axis[0] + (slice(start[0], end[0]),)],
    "Softmax": lambda x, axis: x.softmax(axis),
    "Sub": torch.sub,
    "Transpose": lambda x, perm: x.permute(perm),
}


class TorchRunner:
    def __init__(self, model: Path, device: str, dtype: torch.dtype | None = None) -> None:
        self.device = torch.device(device)
        if self.device.type == "cuda" and not torch.cuda.is_available():
            raise BadInput("CUDA was asked for, but torch finds no GPU.")
        self.dtype = dtype or (torch.float16 if self.device.type == "cuda" else torch.float32)
        graph = onnx.load(model).graph
        operations = {**_OPERATIONS, "Cast": lambda x, to: x.to(self.dtype)}
        self._inputs, self._outputs = [each.name for each in graph.input], [each.name for each in graph.output]
        self._constants = {each.name: self._constant(onnx.numpy_helper.to_array(each)) for each in graph.initializer}
        last_use = {name: node.output[0] for node in graph.node for name in node.input}
        self._steps = [
            (
                partial(
                    operations[node.op_type], **{a.name: onnx.helper.get_attribute_value(a) for a in node.attribute}
                ),
                list(node.input),
                node.output[0],
                {name for name in node.input if last_use[name] == node.output[0]},
            )
            for node in graph.node
        ]

    def run(self, *inputs: Tensor) -> list[Tensor]:
        return [output.float().cpu().numpy() for output in self.on_device(*map(self._tensor, inputs))]

    def on_device(self, *inputs: torch.Tensor) -> list[torch.Tensor]:
        values = self._constants | dict(zip(self._inputs, inputs, strict=True))
        for operation, operands, result, spent in self._steps:
            values[result] = operation(*(values[name] for name in operands))
            for name in spent:
                del values[name]
        return [values[name] for name in self._outputs]

    def ready(self) -> bool:
        return True

    def _tensor(self, array: Tensor) -> torch.Tensor:
        return torch.tensor(array, device=self.device, dtype=self.dtype if array.dtype.kind == "f" else None)

    def _constant(self, array: Tensor) -> Any:
        if array.dtype.kind != "f":
            return array.tolist()
        tensor = self._tensor(array)
        return tensor.contiguous(memory_format=torch.channels_last) if tensor.ndim == 4 else tensor
