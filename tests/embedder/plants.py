"""Drawn sheets whose plant is known to the pixel."""

import io

import cv2
import numpy as np
from PIL import Image


def drawn_sheet(seed=0, leaf=(70, 40), paper=(240, 236, 226), clutter=True):
    """The pixels and the plant's mask. `leaf` is the length and width of every leaf."""
    generator = np.random.default_rng(seed)
    mask, stem = np.zeros((1000, 666), np.uint8), int(generator.integers(270, 350))
    cv2.line(mask, (stem, 200), (stem, 720), 1, 6)
    for number, y in enumerate(range(220, 640, 70)):
        side, angle = (-1) ** number, generator.uniform(15, 45)
        x, rise = side * leaf[0] * np.cos(np.radians(angle)), leaf[0] * np.sin(np.radians(angle))
        cv2.ellipse(mask, (int(stem + x), int(y - rise)), leaf, -side * angle, 0, 360, 1, -1)
    texture = cv2.GaussianBlur(generator.normal(0, 40, mask.shape), (0, 0), 2)[..., None]
    pixels = np.where(mask[..., None], np.add(texture, (95, 90, 45)), paper).clip(0, 255).astype(np.uint8)
    if clutter:
        for number, colour in enumerate([(200, 30, 40), (30, 60, 180), (240, 220, 30), (20, 20, 20), (30, 160, 200)]):
            cv2.rectangle(pixels, (20 + 50 * number, 10), (66 + 50 * number, 50), colour, -1)
        cv2.rectangle(pixels, (400, 830), (650, 985), (30, 30, 30), 1)
        for number, line in enumerate(["FLORA OF NORWAY", "Salix herbacea L.", "leg. A. Berg 1934"]):
            cv2.putText(pixels, line, (412, 870 + 40 * number), cv2.FONT_HERSHEY_SIMPLEX, 0.6, (20, 20, 20))
    return pixels, mask.astype(bool)


def jpeg(pixels, **options):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "JPEG", quality=92, **options)
    return file.getvalue()
