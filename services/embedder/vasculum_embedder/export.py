"""An encoder as models of a Triton repository."""

from pathlib import Path

from pydantic import TypeAdapter

from vasculum.runners.triton_repository import Port, Target, write_onnx_model, write_python_model
from vasculum.settings import Settings
from vasculum_embedder.loading import jpeg_model_name
from vasculum_embedder.models import Model, locator_network

_JPEG_SCRIPT = "from vasculum_embedder.triton_model import TritonPythonModel\n"


def export_encoder(model: Model, repository: Path, target: Target, settings: Settings) -> None:
    """With the plant locator, which masks need whatever the encoder."""
    for network in (model.network, locator_network()):
        write_onnx_model(repository, network.name, network.file(settings), target)
    if target == "gpu":
        inputs = [Port("jpeg", "STRING", [1]), Port("area", "INT64", [1])]
        outputs = [Port("embedding", "FP32", [model.dimension])]
        folder = write_python_model(repository, jpeg_model_name(model), _JPEG_SCRIPT, inputs, outputs, True, 256)
        (folder / "encoder.json").write_bytes(TypeAdapter(Model).dump_json(model, indent=2))
