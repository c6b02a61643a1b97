"""Runs inside Triton's Python backend: JPEG files in, vectors out. The graphs are those of its neighbours."""

from pathlib import Path
from typing import Any

import numpy as np
import triton_python_backend_utils as triton  # type: ignore[import-not-found]
from pydantic import TypeAdapter

from vasculum.runners.batching import Batching
from vasculum.runners.torch import TorchRunner
from vasculum_embedder.cuda import JpegRunner
from vasculum_embedder.models import Model, locator_network


class TritonPythonModel:
    def initialize(self, arguments: dict[str, str]) -> None:
        folder = Path(arguments["model_repository"])
        device = f"cuda:{arguments['model_instance_device_id']}" if arguments["model_instance_kind"] == "GPU" else "cpu"

        def network(name: str) -> TorchRunner:
            return TorchRunner(folder.parent / name / "1" / "model.onnx", device)

        model = TypeAdapter(Model).validate_json((folder / "1" / "encoder.json").read_bytes())
        locator = None if model.preprocessing.view == "sheet" else Batching(network(locator_network().name))
        self._runner = JpegRunner(model, network(model.space), locator)

    def execute(self, requests: list[Any]) -> list[Any]:
        files, areas = (
            [triton.get_input_tensor_by_name(request, name).as_numpy() for request in requests]
            for name in ("jpeg", "area")
        )
        vectors = self._runner.run(np.concatenate(files), np.concatenate(areas))[0]
        shares = np.split(vectors, np.cumsum([len(each) for each in files])[:-1])
        return [triton.InferenceResponse([triton.Tensor("embedding", share)]) for share in shares]
