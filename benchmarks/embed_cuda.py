"""666x1000 JPEG bytes to 224 px ResNet-50 vectors on a GPU, beside Pillow and torch in fp32.

python -m benchmarks.embed_cuda [--count 4096] [--device cuda]

The weights are random and the images drawn, so it needs no network.
"""

import argparse
import io
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import torch
import transformers
from PIL import Image

from vasculum.runners import Tensor
from vasculum.runners.torch import TorchRunner
from vasculum.sample import draw_sheet
from vasculum_embedder.cuda import JpegRunner
from vasculum_embedder.graphs.builder import IMAGENET_MEAN, IMAGENET_SPREAD
from vasculum_embedder.models import find_model
from vasculum_embedder.settings import EmbedderSettings

BATCH = 256


def sheet(seed: int) -> bytes:
    draw_sheet(seed).resize((666, 1000)).save(file := io.BytesIO(), "JPEG", quality=90)
    return file.getvalue()


def timed(embed: Callable[[list[bytes]], Tensor], files: list[bytes]) -> tuple[float, Tensor]:
    """Two batches are in flight, so that one is decoded while the other is in the network."""
    batches = [files[start : start + BATCH] for start in range(0, len(files), BATCH)]
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(embed, batches[:2]))
        start = time.perf_counter()
        vectors = np.concatenate(list(pool.map(embed, batches)))
    return len(files) / (time.perf_counter() - start), vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=4096)
    parser.add_argument("--device", default="cuda")
    arguments = parser.parse_args()
    device, drawn = arguments.device, [sheet(seed) for seed in range(min(8, arguments.count))]
    files = [drawn[index % len(drawn)] for index in range(arguments.count)]

    network = transformers.ResNetModel(transformers.ResNetConfig()).to(device).train()
    with torch.no_grad(), tempfile.TemporaryDirectory() as folder:
        for layer in network.modules():
            layer.momentum = 1.0  # statistics from one batch keep random weights within fp16's range
        network(4 * torch.randn(4, 3, 224, 224, device=device))
        network.eval().save_pretrained(folder)
        settings = EmbedderSettings(data_dir=Path(folder))
        model = find_model(folder, settings)
        runner = JpegRunner(model, TorchRunner(model.network.file(settings), device), None)
    mean, spread = (torch.tensor(each, device=device) for each in (IMAGENET_MEAN, IMAGENET_SPREAD))
    decoders = ThreadPoolExecutor()

    def decoded(file: bytes) -> Tensor:
        return np.asarray(Image.open(io.BytesIO(file)).resize((224, 224), Image.Resampling.LANCZOS))

    @torch.inference_mode()
    def plain(batch: list[bytes]) -> Tensor:
        pixels = torch.from_numpy(np.stack(list(decoders.map(decoded, batch)))).to(device)
        return network(((pixels - mean) / spread).permute(0, 3, 1, 2)).pooler_output.flatten(1).cpu().numpy()

    def ours(batch: list[bytes]) -> Tensor:
        return runner.run(np.array(batch, object)[:, None], np.full((len(batch), 1), 666 * 1000))[0]

    (baseline, expected), (rate, vectors) = timed(plain, files), timed(ours, files)
    print(f"{device:20}{'sheets/s':>9}\n{'Pillow, fp32':20}{baseline:9.0f}")
    print(f"{'Vasculum':20}{rate:9.0f}  least cosine {(vectors * expected).sum(1).min():.4f}")


if __name__ == "__main__":
    main()
