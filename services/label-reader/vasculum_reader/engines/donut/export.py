"""Writes a checkpoint as a model for Triton's Python backend, whose Python needs torch and transformers."""

import shutil
from pathlib import Path

from vasculum.runners.triton_repository import Port, write_python_model
from vasculum_reader.engines.donut.checkpoint import FILES, find_checkpoint, loading
from vasculum_reader.engines.donut.engine import TRITON_MODEL
from vasculum_reader.engines.donut.network.layout import read_layout

_SCRIPT = '''"""Serves the Donut checkpoint that lies beside this file."""

import sys
from pathlib import Path

import triton_python_backend_utils as triton

HERE = Path(__file__).parent
sys.path.insert(0, str(HERE))

from donut_network.answer import pack
from donut_network.model import Donut


class TritonPythonModel:
    def initialize(self, args):
        on_gpu = args["model_instance_kind"] == "GPU"
        self.donut = Donut.load(HERE / "checkpoint", f"cuda:{args['model_instance_device_id']}" if on_gpu else "cpu")

    def execute(self, requests):
        groups = [triton.get_input_tensor_by_name(request, "pixels").as_numpy() for request in requests]
        answers = iter(self.donut.read([picture for group in groups for picture in group]))
        packed = [pack([next(answers) for _ in group]) for group in groups]
        return [triton.InferenceResponse([triton.Tensor("fields", each)]) for each in packed]
'''


def export_donut(checkpoint: str | Path, repository: Path, gpu: bool) -> None:
    source = find_checkpoint(str(checkpoint))
    with loading(checkpoint):
        layout = read_layout(source)
    pixels, fields = Port("pixels", "UINT8", [layout.height, layout.width, 3]), Port("fields", "UINT8", [-1])
    folder = write_python_model(repository, TRITON_MODEL, _SCRIPT, [pixels], [fields], gpu, max_batch=32)
    copies = {
        "checkpoint": [file for pattern in FILES for file in source.glob(pattern)],
        "donut_network": list(Path(__file__).with_name("network").glob("*.py")),
    }
    for name, files in copies.items():
        (folder / name).mkdir(exist_ok=True)
        for stale in set((folder / name).glob("*.*")) - {folder / name / file.name for file in files}:
            stale.unlink()
        for file in files:
            shutil.copyfile(file, folder / name / file.name)
