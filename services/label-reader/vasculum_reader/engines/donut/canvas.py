"""Fits a picture to a checkpoint's input size, as transformers' Donut processor does."""

import numpy as np
from PIL import Image, ImageOps

from vasculum.images import Pixels
from vasculum_reader.engines.donut.network.layout import Layout


def fit(picture: Pixels, layout: Layout) -> Pixels:
    """Scaled to touch the edges, centred on black."""
    height, width = picture.shape[:2]
    if layout.align_long_axis and (width - height) * (layout.width - layout.height) < 0:
        picture, width, height = np.rot90(picture, -1), height, width
    scale = min(layout.width / width, layout.height / height)
    size = (max(1, round(width * scale)), max(1, round(height * scale)))
    scaled = Image.fromarray(picture).resize(size, Image.Resampling.BILINEAR)
    across, down = layout.width - size[0], layout.height - size[1]
    return np.asarray(ImageOps.expand(scaled, (across // 2, down // 2, across - across // 2, down - down // 2)))
