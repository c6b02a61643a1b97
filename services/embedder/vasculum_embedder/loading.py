"""Gives each model the runner that the settings call for: Triton, CUDA or the CPU."""

import threading
from functools import cached_property

from vasculum.runners import Runner
from vasculum_embedder.encoder import Encoder
from vasculum_embedder.models import Model, Network, find_model, locator_network, prepared
from vasculum_embedder.settings import EmbedderSettings


class Loader:
    """The encoders that it loads share one plant locator."""

    def __init__(self, settings: EmbedderSettings) -> None:
        self._settings = settings
        self._decoding = threading.Semaphore(settings.workers)

    def encoder(self, model: Model) -> Encoder:
        settings = self._settings
        runner, locator = self.runner(model.network), None if model.preprocessing.view == "sheet" else self.locator
        jpeg_runner: Runner | None = None
        if settings.triton_url:
            from vasculum.runners.triton import TritonRunner

            jpeg_runner = TritonRunner(settings.triton_url, jpeg_model_name(model))
        elif settings.uses_cuda:
            from vasculum.runners.batching import Batching
            from vasculum.runners.torch import TorchRunner
            from vasculum_embedder.cuda import JpegRunner

            network = TorchRunner(prepared(*model.network, settings), "cuda")
            jpeg_runner = Batching(JpegRunner(model, network, locator))
        return Encoder(model, runner, locator, jpeg_runner, self._decoding)

    @cached_property
    def locator(self) -> Runner:
        return self.runner(locator_network())

    def runner(self, network: Network) -> Runner:
        settings = self._settings
        if settings.triton_url:
            from vasculum.runners.triton import TritonRunner

            return TritonRunner(settings.triton_url, network.name)
        if settings.uses_cuda:
            from vasculum.runners.batching import Batching
            from vasculum.runners.torch import TorchRunner

            return Batching(TorchRunner(prepared(*network, settings), "cuda"))
        from vasculum.runners.openvino import OpenVinoRunner

        return OpenVinoRunner(prepared(*network, settings), settings.workers)


def jpeg_model_name(model: Model) -> str:
    return f"{model.space}-jpeg"


def load_encoder(name: str | None, settings: EmbedderSettings) -> Encoder:
    return Loader(settings).encoder(find_model(name or settings.encoder, settings))
