"""JPEG files to vectors, decoded and resized on the GPU in batches."""

import io
import logging
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, lru_cache

import numpy as np
import torch
from PIL import Image

from vasculum.runners import Runner, Tensor
from vasculum.runners.batching import Batching
from vasculum.runners.torch import TorchRunner
from vasculum_embedder.description import Preprocessing
from vasculum_embedder.encoder import Encoder
from vasculum_embedder.models import Model
from vasculum_embedder.preprocessing import working_size

_DECODED_PIXELS = 256 * 666 * 1000  # at one time
_INPUT_PIXELS = 256 * 224 * 224
log = logging.getLogger(__name__)


class JpegRunner:
    """Takes a column of files and a column of their pixel counts. A file that fails gives a row of NaN."""

    def __init__(self, model: Model, network: TorchRunner, locator: Runner | None) -> None:
        self._model, self._network, self.batched_network = model, network, Batching(network)
        self._encoder, self._threads = Encoder(model, self.batched_network, locator), ThreadPoolExecutor()

    def run(self, *inputs: Tensor) -> list[Tensor]:
        files, areas = (column[:, 0] for column in inputs)
        vectors = np.full((len(files), self._model.dimension), np.nan, np.float32)
        for chunk in _chunks(areas, self._model.preprocessing):
            try:
                images = decode_jpegs(files[chunk], self._network.device)
            except (RuntimeError, OSError) as error:
                log.warning("A batch of JPEG files is left to the CPU: %s", error)
            else:
                vectors[chunk] = self._embed(images)
        return [vectors]

    def ready(self) -> bool:
        return True

    def _embed(self, images: list[torch.Tensor]) -> Tensor:
        preprocessing = self._model.preprocessing
        if preprocessing.view == "sheet" and not preprocessing.jpeg_quality:
            return self._network.on_device(self._fitted(images))[0].float().cpu().numpy()
        return np.stack(list(self._threads.map(self._embed_by_way_of_the_host, images)))

    def _fitted(self, images: list[torch.Tensor]) -> torch.Tensor:
        preprocessing, network = self._model.preprocessing, self._network
        width, height = preprocessing.width, preprocessing.height
        by_shape = defaultdict(list)
        for index, image in enumerate(images):
            by_shape[image.shape].append(index)
        fitted = torch.empty((len(images), height, width, 3), dtype=torch.uint8, device=network.device)
        for indexes in by_shape.values():
            alike = torch.stack([images[index] for index in indexes]).to(network.dtype)
            fitted[indexes] = resized(alike, width, height, preprocessing.filter)
        return fitted

    def _embed_by_way_of_the_host(self, image: torch.Tensor) -> Tensor:
        """Choosing the plant's patches is NumPy's work; the networks still run on the GPU."""
        scale = min(1, working_size(self._model.preprocessing) / max(image.shape))
        height, width = (max(1, round(side * scale)) for side in image.shape[1:])
        pixels = resized(image[None].to(self._network.dtype), width, height, "lanczos")[0]
        return self._encoder.embed_pixels(pixels.contiguous().cpu().numpy())


def decode_jpegs(files: Sequence[bytes] | Tensor, device: torch.device) -> list[torch.Tensor]:
    """Each as RGB x height x width."""
    if device.type != "cuda":
        return [
            torch.tensor(np.asarray(Image.open(io.BytesIO(file)).convert("RGB"))).permute(2, 0, 1) for file in files
        ]
    from torchvision.io import ImageReadMode, decode_jpeg  # type: ignore[import-not-found, unused-ignore]

    encoded = [torch.frombuffer(bytearray(file), dtype=torch.uint8) for file in files]
    with torch.cuda.stream(stream := _decoding_stream(device)):
        images = list(decode_jpeg(encoded, ImageReadMode.RGB, device))
    stream.synchronize()
    return images


@cache
def _decoding_stream(device: torch.device) -> torch.cuda.Stream:
    """nvJPEG writes at once, also into freed memory that a queued kernel has yet to read (pytorch/vision#9606).

    Each stream has memory of its own. This one's held only earlier images, whose vectors have reached the host.
    """
    return torch.cuda.Stream(device)  # type: ignore[no-untyped-call, unused-ignore]


def resized(images: torch.Tensor, width: int, height: int, filter: str) -> torch.Tensor:
    """From batch x RGB x height x width to bytes with RGB last. Two matrix products apply any of Pillow's filters."""
    down = _filter_matrix(images.shape[2], height, filter, images.device, images.dtype)
    across = _filter_matrix(images.shape[3], width, filter, images.device, images.dtype)
    return (down @ (images @ across.T).clamp(0, 255)).round().clamp(0, 255).byte().permute(0, 2, 3, 1)


@lru_cache(64)
def _filter_matrix(before: int, after: int, filter: str, device: torch.device, dtype: torch.dtype) -> torch.Tensor:
    """What Pillow makes of the identity matrix. Pixels further apart than a filter is wide can share a column."""
    step = before / after
    period = math.ceil(6 * max(step, 1)) + 2  # Lanczos, the widest, reaches three steps each way
    comb = Image.fromarray(np.equal.outer(np.arange(before) % period, np.arange(period)).astype(np.float32))
    weights = torch.tensor(np.asarray(comb.resize((period, after), Image.Resampling[filter.upper()])), device=device)
    source, target = torch.arange(before, device=device), torch.arange(after, device=device)[:, None]
    within_reach = (source + 0.5 - (target + 0.5) * step).abs() < period / 2
    return (weights[:, source % period] * within_reach).to(dtype)


def _chunks(areas: Tensor, preprocessing: Preprocessing) -> Iterator[slice]:
    most, start = max(1, _INPUT_PIXELS // (preprocessing.width * preprocessing.height)), 0
    while start < len(areas):
        fitting = int((np.cumsum(areas[start : start + most]) <= _DECODED_PIXELS).sum())
        yield slice(start, start := start + max(1, fitting))
