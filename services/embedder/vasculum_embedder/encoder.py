"""An image in, a vector of unit length out."""

import threading
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from vasculum.errors import VasculumError
from vasculum.images import Pixels, SourceImage
from vasculum.runners import Runner, Tensor
from vasculum_embedder.jpeg import plain_jpeg
from vasculum_embedder.models import Model
from vasculum_embedder.plant import Plant
from vasculum_embedder.preprocessing import WHOLE, Box, decode, fit


@dataclass(frozen=True)
class Encoder:
    """Safe to call from several threads."""

    model: Model
    runner: Runner
    locator: Runner | None = None  # for every view but the whole sheet
    jpeg_runner: Runner | None = None  # decodes on a GPU as well
    decoding: threading.Semaphore = field(default_factory=threading.Semaphore)  # bounds the memory of large images

    def embed(self, image: SourceImage, region: Box = WHOLE) -> NDArray[np.float32]:
        if self.jpeg_runner and region == WHOLE and self.jpeg_runner.ready() and (jpeg := plain_jpeg(image)):
            area = np.array([[image.width * image.height]], np.int64)
            vector = self.jpeg_runner.run(np.array([[jpeg]], object), area)[0][0]
            if np.isfinite(vector).all():  # else the decoder below either copes or names the fault
                return self._unit(vector)
        with self.decoding:
            pixels = decode(image, self.model.preprocessing, region)
        return self.embed_pixels(pixels)

    def embed_pixels(self, pixels: Pixels) -> NDArray[np.float32]:
        """`pixels` is height x width x RGB, of any size."""
        return self._unit(self.runner.run(*(part[None] for part in self._inputs(pixels)))[0][0])

    def ready(self) -> bool:
        return self.runner.ready() and (not self.locator or self.locator.ready())

    def _inputs(self, pixels: Pixels) -> tuple[Tensor, ...]:
        preprocessing = self.model.preprocessing
        if not self.locator:
            return (fit(pixels, preprocessing),)
        plant = Plant.locate(pixels, self.locator)
        if preprocessing.view == "patches":
            partner = self.model.partner
            return (*plant.patches(preprocessing), *(plant.patches(partner.preprocessing) if partner else ()))
        return (fit(plant.picture(preprocessing.view), preprocessing),)

    def _unit(self, vector: Tensor) -> NDArray[np.float32]:
        length = np.linalg.norm(vector)
        if not 0 < length < np.inf:
            raise VasculumError(f"The encoder {self.model.name} gave a vector that is zero or not finite.")
        return np.asarray(vector / length, np.float32)
