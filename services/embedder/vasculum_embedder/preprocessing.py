"""From an image to the pixels that a network takes."""

import io
import math
from typing import NamedTuple, Self

import cv2
import numpy as np
from PIL import Image

from vasculum.errors import BadInput
from vasculum.images import Pixels, SourceImage
from vasculum_embedder.description import Preprocessing


class Box(NamedTuple):
    """Edges as shares of the upright image."""

    left: float = 0.0
    top: float = 0.0
    right: float = 1.0
    bottom: float = 1.0

    @classmethod
    def parse(cls, text: str) -> Self:
        try:
            left, top, right, bottom = map(float, text.split(","))
        except ValueError as error:
            raise BadInput("A region is four numbers: left,top,right,bottom.") from error
        if not (0 <= left < right <= 1 and 0 <= top < bottom <= 1):
            raise BadInput("A region's edges are shares from 0 to 1, with left before right and top before bottom.")
        return cls(left, top, right, bottom)

    def cut(self, pixels: Pixels) -> Pixels:
        height, width = pixels.shape[:2]
        top, left = min(int(self.top * height), height - 1), min(int(self.left * width), width - 1)
        bottom, right = math.ceil(self.bottom * height), math.ceil(self.right * width)
        return pixels[top : max(bottom, top + 1), left : max(right, left + 1)]


WHOLE = Box()
WORKING_SIZE = 1024
_MOST_DECODED = 6000


def working_size(preprocessing: Preprocessing) -> int:
    return max(WORKING_SIZE, preprocessing.width, preprocessing.height)


def decode(image: SourceImage, preprocessing: Preprocessing, region: Box = WHOLE) -> Pixels:
    """The region, at a resolution that leaves the last step down to the model's own filter."""
    extent = max((region.right - region.left) * image.width, (region.bottom - region.top) * image.height, 1)
    longest = working_size(preprocessing) * max(image.width, image.height) / extent
    return region.cut(image.pixels(min(round(longest), _MOST_DECODED)))


def fit(pixels: Pixels, preprocessing: Preprocessing, size: tuple[int, int] | None = None) -> Pixels:
    """Stretches the pixels to `size` or the model's own, then passes them through JPEG if the model asks for it."""
    resample = Image.Resampling[preprocessing.filter.upper()]
    image = Image.fromarray(pixels).resize(size or (preprocessing.width, preprocessing.height), resample)
    if not preprocessing.jpeg_quality:
        return np.array(image)
    # OpenCV's encoder, because Pillow's takes 4:1:1 to mean 4:2:0.
    sampling = getattr(cv2, f"IMWRITE_JPEG_SAMPLING_FACTOR_{preprocessing.jpeg_subsampling.replace(':', '')}")
    options = [cv2.IMWRITE_JPEG_QUALITY, preprocessing.jpeg_quality, cv2.IMWRITE_JPEG_SAMPLING_FACTOR, sampling]
    return np.array(Image.open(io.BytesIO(cv2.imencode(".jpg", np.asarray(image)[..., ::-1], options)[1].tobytes())))
