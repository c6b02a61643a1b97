"""What people run today. As a command, each prints its result for some images.

python -m benchmarks.baselines {rapidocr,thesis} IMAGE...
"""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np


def rapidocr() -> Callable[[Path], Any]:
    """RapidOCR with its defaults. It gives text, not a record."""
    import onnxruntime
    from rapidocr import RapidOCR

    onnxruntime.disable_telemetry_events()
    engine = RapidOCR(params={"Global.log_level": "error"})
    return lambda file: engine(str(file)).txts


def thesis() -> Callable[[Path], Any]:
    """The recipe of Kadic (2024): Pillow, torch in fp32, and ResNet-50 on the whole sheet at 666x1000."""
    import torch
    import transformers
    from PIL import Image

    from vasculum_embedder.graphs.builder import IMAGENET_MEAN, IMAGENET_SPREAD
    from vasculum_embedder.models import find_model
    from vasculum_embedder.settings import EmbedderSettings

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    model = transformers.ResNetModel.from_pretrained(find_model("resnet-50", EmbedderSettings()).folder())

    @torch.inference_mode()
    def embed(file: Path) -> Any:
        pixels = np.asarray(Image.open(file).convert("RGB").resize((666, 1000), Image.Resampling.LANCZOS))
        batch = torch.from_numpy((pixels - IMAGENET_MEAN) / IMAGENET_SPREAD).permute(2, 0, 1).contiguous()[None]
        return torch.nn.functional.normalize(model(batch).pooler_output.flatten(1))[0].numpy()

    return embed


def exact_scan(vectors: np.ndarray, query: np.ndarray) -> np.ndarray:
    """The ten nearest rows by NumPy, in memory and without their records."""
    return np.argpartition(vectors @ query, -10)[-10:]


def command(name: str) -> list[str]:
    return [sys.executable, "-m", "benchmarks.baselines", name]


if __name__ == "__main__":
    work = {"rapidocr": rapidocr, "thesis": thesis}[sys.argv[1]]()
    for path in sys.argv[2:]:
        print(ascii(work(Path(path))))
