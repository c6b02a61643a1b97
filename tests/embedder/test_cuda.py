"""The CUDA path, on the GPU if there is one, and otherwise with Pillow in the place of nvJPEG."""

import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
import torch
from PIL import ExifTags, Image

from tests.embedder.plants import drawn_sheet, jpeg
from vasculum.errors import BadInput
from vasculum.images import open_image
from vasculum.runners.batching import Batching
from vasculum.runners.torch import TorchRunner
from vasculum_embedder.cuda import JpegRunner, resized
from vasculum_embedder.jpeg import plain_jpeg
from vasculum_embedder.loading import load_encoder
from vasculum_embedder.models import locator_network
from vasculum_embedder.settings import EmbedderSettings

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
PIXELS = drawn_sheet()[0]


def encoders(name):
    """The CPU's, and one that can only take the GPU's route."""
    settings = EmbedderSettings(device="cpu")
    plain = load_encoder(name, settings)
    locator = plain.locator and Batching(TorchRunner(locator_network().file(settings), DEVICE))
    network = TorchRunner(plain.model.network.file(settings), DEVICE)
    return plain, replace(plain, runner=None, jpeg_runner=Batching(JpegRunner(plain.model, network, locator)))


def test_the_default_encoder_agrees_with_the_cpu():
    plain, fast = encoders("plant")
    image = open_image(jpeg(PIXELS), 10**8)
    assert plain.embed(image) @ fast.embed(image) > 0.99


def test_a_batch_of_mixed_sizes_keeps_its_order_and_a_damaged_file_is_named(tiny):
    plain, fast = encoders(str(tiny["bottleneck"]))
    files = [jpeg(each) for each in (PIXELS, 255 - PIXELS[:300], PIXELS[..., ::-1] // 2, PIXELS[:500, :, 0])]
    (vectors,) = fast.jpeg_runner.run(np.array(files, object)[:, None], np.array([[10**5], [10**9], [1], [1]]))
    expected = np.stack([plain.embed(open_image(file, 10**8)) for file in files])
    likeness = vectors / np.linalg.norm(vectors, axis=1, keepdims=True) @ expected.T
    assert likeness.argmax(1).tolist() == [0, 1, 2, 3] and likeness.diagonal().min() > 0.999
    assert np.isnan(fast.jpeg_runner.run(np.array([[files[0][:100]]], object), np.array([[1]]))[0]).all()
    with pytest.raises(BadInput, match="truncated"):
        fast.embed(open_image(files[0][:9000], 10**8))


@pytest.mark.parametrize("filter", ["lanczos", "bilinear", "nearest"])
@pytest.mark.parametrize("size", [(224, 200), (31, 2500)])
def test_resizing_matches_pillow(filter, size):
    tall = np.vstack([PIXELS, PIXELS])
    ours = resized(torch.tensor(tall).permute(2, 0, 1)[None].float(), *size, filter)[0].numpy()
    pillows = np.asarray(Image.fromarray(tall).resize(size, Image.Resampling[filter.upper()]))
    assert np.abs(ours.astype(int) - pillows).mean() < 0.1


def test_a_rotated_photo_is_left_to_the_cpu():
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    assert plain_jpeg(open_image(jpeg(PIXELS, exif=exif), 10**8)) is None


def test_calls_that_arrive_during_a_batch_form_the_next():
    sizes, release = [], threading.Event()

    class Doubler:
        def run(self, values):
            release.wait()
            sizes.append(len(values))
            return [2 * values]

    runner = Batching(Doubler())
    with ThreadPoolExecutor(8) as pool:
        replies = [pool.submit(runner.run, np.full(2, n)) for n in range(8)]
        threading.Timer(1, release.set).start()
        assert [reply.result()[0].tolist() for reply in replies] == [[2 * n] * 2 for n in range(8)]
    assert len(sizes) < 8
