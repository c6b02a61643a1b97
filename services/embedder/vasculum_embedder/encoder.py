"""An image in, a vector of unit length out."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from vasculum.images import Pixels, SourceImage
from vasculum.runners import Runner
from vasculum.runners.openvino import OpenVinoRunner
from vasculum_embedder.models import Model, find_model, prepared
from vasculum_embedder.preprocessing import WHOLE, Box, decode, fit
from vasculum_embedder.settings import EmbedderSettings


@dataclass(frozen=True)
class Encoder:
    model: Model
    runner: Runner

    def embed(self, image: SourceImage, region: Box = WHOLE) -> NDArray[np.float32]:
        return self.embed_pixels(decode(image, self.model.preprocessing, region))

    def embed_pixels(self, pixels: Pixels) -> NDArray[np.float32]:
        """`pixels` is height x width x RGB, of any size."""
        vector = self.runner.run(fit(pixels, self.model.preprocessing)[None])[0][0]
        return np.asarray(vector / np.linalg.norm(vector), np.float32)


def load_encoder(name: str | None, settings: EmbedderSettings) -> Encoder:
    model = find_model(name or settings.encoder, settings)
    return Encoder(model, OpenVinoRunner(prepared(model.space, model.graph, settings), settings.workers))
