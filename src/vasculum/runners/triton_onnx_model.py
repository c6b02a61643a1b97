"""Runs the model.onnx beside this file in Triton's Python backend. Needs onnxruntime and numpy<2."""

from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
import triton_python_backend_utils as triton  # type: ignore[import-not-found]


class TritonPythonModel:
    def initialize(self, arguments: dict[str, str]) -> None:
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # other models want the cores
        file = str(Path(__file__).with_name("model.onnx"))
        self.session = onnxruntime.InferenceSession(file, options, providers=["CPUExecutionProvider"])

    def execute(self, requests: list[Any]) -> list[Any]:
        parts = {
            port.name: [triton.get_input_tensor_by_name(request, port.name).as_numpy() for request in requests]
            for port in self.session.get_inputs()
        }
        outputs = self.session.run(None, {name: np.concatenate(tensors) for name, tensors in parts.items()})
        ends = np.cumsum([len(tensor) for tensor in next(iter(parts.values()))])[:-1]
        names = [port.name for port in self.session.get_outputs()]
        return [
            triton.InferenceResponse(list(map(triton.Tensor, names, shares)))
            for shares in zip(*(np.split(output, ends) for output in outputs), strict=True)
        ]
