"""Gives each model the runner that the settings call for: Triton, CUDA or the CPU."""

import threading
from functools import cached_property

from vasculum.runners import Runner
from vasculum_embedder.encoder import Encoder
from vasculum_embedder.models import Model, Network, find_model, locator_network
from vasculum_embedder.settings import EmbedderSettings


class Loader:
    """The encoders that it loads share one plant locator."""

    def __init__(self, settings: EmbedderSettings) -> None:
        self._settings = settings
        self._decoding = threading.Semaphore(settings.workers)

    def encoder(self, model: Model) -> Encoder:
        settings, locator = self._settings, None if model.preprocessing.view == "sheet" else self.locator
        if settings.triton_url:
            from vasculum.runners.triton import TritonRunner

            jpeg_runner = TritonRunner(settings.triton_url, jpeg_model_name(model))
            return Encoder(model, self._runner(model.network), locator, jpeg_runner, self._decoding)
        if settings.uses_cuda:
            from vasculum.runners.batching import Batching
            from vasculum.runners.torch import TorchRunner
            from vasculum_embedder.cuda import JpegRunner

            on_gpu = JpegRunner(model, TorchRunner(model.network.file(settings), "cuda"), locator)
            return Encoder(model, on_gpu.batched_network, locator, Batching(on_gpu), self._decoding)
        return Encoder(model, self._runner(model.network), locator, None, self._decoding)

    @cached_property
    def locator(self) -> Runner:
        return self._runner(locator_network())

    def _runner(self, network: Network) -> Runner:
        settings = self._settings
        if settings.triton_url:
            from vasculum.runners.triton import TritonRunner

            return TritonRunner(settings.triton_url, network.name)
        if settings.uses_cuda:
            from vasculum.runners.batching import Batching
            from vasculum.runners.torch import TorchRunner

            return Batching(TorchRunner(network.file(settings), "cuda"))
        from vasculum.runners.openvino import OpenVinoRunner

        return OpenVinoRunner(network.file(settings), settings.workers)


def jpeg_model_name(model: Model) -> str:
    return f"{model.space}-jpeg"


def load_encoder(name: str | None, settings: EmbedderSettings) -> Encoder:
    return Loader(settings).encoder(find_model(name or settings.encoder, settings))
