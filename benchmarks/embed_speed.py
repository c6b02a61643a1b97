"""Files to vectors on the CPU, beside the thesis's recipe: Pillow, torch in fp32, ResNet-50 on the 666x1000 sheet.

python -m benchmarks.embed_speed IMAGE_FOLDER [--count 48]
"""

import argparse
import os
import socket
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import httpx
import numpy as np
import psutil
import torch

from benchmarks import baselines
from benchmarks.gauge import PeakMemory
from vasculum.images import open_image
from vasculum.runners import Tensor
from vasculum.wire import Vectors
from vasculum_embedder.loading import load_encoder
from vasculum_embedder.settings import EmbedderSettings

SETTINGS = EmbedderSettings(device="cpu", triton_url=None)


def timed(embed: Callable[[Path], Tensor], files: list[Path], threads: int) -> tuple[float, Tensor]:
    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(embed, files[:threads]))
        start = time.perf_counter()
        vectors = np.stack(list(pool.map(embed, files)))
    return len(files) / (time.perf_counter() - start), vectors


def thesis(files: list[Path]) -> tuple[float, Tensor]:
    """The better of one image on all cores and one image on each."""
    embed, runs = baselines.thesis(), []
    for threads in {1, SETTINGS.workers}:
        torch.set_num_threads(SETTINGS.workers // threads)
        runs.append(timed(embed, files, threads))
    return max(runs, key=lambda run: run[0])


def in_process(name: str, files: list[Path]) -> tuple[float, Tensor]:
    encoder = load_encoder(name, SETTINGS)
    return timed(lambda file: encoder.embed(open_image(file, SETTINGS.max_pixels)), files, SETTINGS.workers)


def over_http(files: list[Path]) -> tuple[float, float]:
    """Sheets a second with eight callers, and the service's largest resident size in GB."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [sys.executable, "-m", "vasculum_cli", "serve", "embedder", "--port", str(port)]
    variables = os.environ | {"VASCULUM_CLUSTER_TOKEN": (token := os.urandom(16).hex()), "VASCULUM_DEVICE": "cpu"}
    headers = {"X-API-Key": token, "Content-Type": "application/octet-stream"}
    client = httpx.Client(base_url=f"http://127.0.0.1:{port}", headers=headers, timeout=300)

    def embed(file: Path) -> Tensor:
        reply = client.post("/v1/embed", content=file.read_bytes()).raise_for_status()
        return Vectors.decode(reply.content).rows[0]

    server = psutil.Popen(command, env=variables, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        with PeakMemory(server) as memory:
            while server.poll() is None:
                with suppress(httpx.TransportError):
                    client.get("/readyz")
                    return timed(embed, files, 8)[0], memory.gigabytes
                time.sleep(0.05)
        sys.exit("The embedder did not start.")
    finally:
        server.kill()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("images", type=Path)
    parser.add_argument("--count", type=int, default=48)
    arguments = parser.parse_args()
    files = sorted(arguments.images.rglob("*.jpg"))[: arguments.count]
    few = files[: max(2, len(files) // 3)]

    baseline, expected = thesis(few)
    resnet, vectors = in_process("resnet-50", files)
    default = in_process(SETTINGS.encoder, files)[0]
    served, gigabytes = over_http(files)
    rows = [
        ("thesis's recipe", baseline, ""),
        ("resnet-50", resnet, f"least cosine to the recipe {(vectors[: len(few)] * expected).sum(1).min():.4f}"),
        (SETTINGS.encoder, default, ""),
        (f"{SETTINGS.encoder} over HTTP", served, f"{served / default:.0%} of the batch rate, {gigabytes:.2f} GB"),
    ]
    print(f"{f'{SETTINGS.workers} cores':20}{'sheets/s':>9}{'times':>7}")
    for name, rate, note in rows:
        print(f"{name:20}{rate:9.2f}{rate / baseline:7.1f}  {note}")


if __name__ == "__main__":
    main()
