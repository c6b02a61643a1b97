"""Writes models into a Triton model repository, all with dynamic batching."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeAlias

import onnx
from google.protobuf import text_format
from tritonclient.grpc.model_config_pb2 import ModelConfig
from tritonclient.utils import np_to_triton_dtype

Target: TypeAlias = Literal["python", "onnxruntime", "gpu"]


class Port(NamedTuple):
    """An input or output. `shape` leaves out the batch, and -1 is any size."""

    name: str
    kind: str  # UINT8, INT64, FP32, STRING and so on
    shape: Sequence[int]


def write_onnx_model(repository: Path, name: str, file: Path, target: Target, max_batch: int = 16) -> None:
    """The "python" target serves any Triton build. The others need its onnxruntime backend."""
    graph = onnx.load(file).graph
    inputs, outputs = [_port(each) for each in graph.input], [_port(each) for each in graph.output]
    if target == "python":
        script = Path(__file__).with_name("triton_onnx_model.py").read_text(encoding="utf-8")
        folder = write_python_model(repository, name, script, inputs, outputs, gpu=False, max_batch=max_batch)
    else:
        config = _config(name, "onnxruntime", inputs, outputs, target == "gpu", max_batch)
        # TensorRT builds an engine for each new shape, and the OCR networks meet a new one on most labels.
        if target == "gpu" and all(-1 not in port.shape for port in inputs):
            config.optimization.execution_accelerators.gpu_execution_accelerator.add(
                name="tensorrt", parameters={"precision_mode": "FP16", "max_workspace_size_bytes": str(2**32)}
            )
        folder = _write_config(repository, config)
    shutil.copyfile(file, folder / "model.onnx")


def write_python_model(
    repository: Path,
    name: str,
    script: str,
    inputs: Sequence[Port],
    outputs: Sequence[Port],
    gpu: bool,
    max_batch: int = 16,
) -> Path:
    """Returns the folder that holds `script` as model.py, for the model's other files."""
    folder = _write_config(repository, _config(name, "python", inputs, outputs, gpu, max_batch))
    (folder / "model.py").write_text(script, encoding="utf-8")
    return folder


def _port(value: onnx.ValueInfoProto) -> Port:
    tensor = value.type.tensor_type
    kind = np_to_triton_dtype(onnx.helper.tensor_dtype_to_np_dtype(tensor.elem_type))
    return Port(value.name, kind, [axis.dim_value or -1 for axis in tensor.shape.dim[1:]])


def _config(name: str, backend: str, inputs: Sequence[Port], outputs: Sequence[Port], gpu: bool, max_batch: int) -> Any:
    def declared(ports: Sequence[Port]) -> list[dict[str, object]]:
        return [{"name": port.name, "data_type": f"TYPE_{port.kind}", "dims": port.shape} for port in ports]

    return ModelConfig(
        name=name,
        backend=backend,
        max_batch_size=max_batch,
        input=declared(inputs),
        output=declared(outputs),
        dynamic_batching={"max_queue_delay_microseconds": 2000},
        instance_group=[{"count": 1, "kind": "KIND_GPU" if gpu else "KIND_CPU"}],
    )


def _write_config(repository: Path, config: Any) -> Path:
    version = repository / str(config.name) / "1"
    version.mkdir(parents=True, exist_ok=True)
    (version.parent / "config.pbtxt").write_text(text_format.MessageToString(config), encoding="utf-8")
    return version
