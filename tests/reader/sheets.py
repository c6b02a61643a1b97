"""Draws the parts of a sheet for tests. OpenCV's built-in font is not among those that any model was trained on."""

import io
from functools import cache

import cv2
import numpy as np
import zxingcpp
from PIL import Image, ImageDraw

from vasculum.images import open_image
from vasculum.settings import Settings
from vasculum_reader.reader import Reader

COLLECTOR = (
    "FLORA OF NORWAY",
    "Salix lanata L.",
    "Western shore of the upper lake",
    "Coll. M. Halvorsen No. 1207",
    "14 July 1963",
)
SLIP = ("Salix glauca L.", "Det. T. Eriksen 1988")


@cache
def reader():
    return Reader(Settings(workers=2))


def encoded(image):
    file = io.BytesIO()
    image.save(file, "JPEG", quality=90)
    return file.getvalue()


def scan(image):
    return reader().scanner.scan(open_image(encoded(image), 10**8))


def rows_of(region):
    return tuple(" ".join(line.text for line in row) for row in region.rows)


def write(image, place, text, size=28, ink=30):
    pixels = np.array(image)
    cv2.putText(pixels, text, place, (ink,) * 3, cv2.FontFace("sans"), size, 400)
    image.paste(Image.fromarray(pixels))


def label(lines, tone=250, width=620):
    paper = Image.new("RGB", (width, 46 * len(lines) + 34), (tone,) * 3)
    for row, line in enumerate(lines):
        write(paper, (30, 50 + 46 * row), line)
    return paper


def sheet(*parts):
    """Each part is an image and the place of its top left corner."""
    mount = Image.new("RGB", (1600, 2400), (226, 222, 210))
    for part, place in parts:
        mount.paste(part, place)
    return mount


def barcode(text, form, scale):
    code = zxingcpp.create_barcode(text, getattr(zxingcpp.BarcodeFormat, form))
    bars = Image.fromarray(np.array(zxingcpp.write_barcode_to_image(code, scale=8))).convert("RGB")
    return bars.resize([round(side * scale / 8) for side in bars.size], Image.Resampling.BOX)


def ruler(ground, ink, maker):
    card = Image.new("RGB", (900, 130), (ground,) * 3)
    for millimetre in range(101):
        x = 40 + 8 * millimetre
        ImageDraw.Draw(card).line((x, 0, x, 18 if millimetre % 5 else 32), (ink,) * 3, 2)
        if millimetre % 10 == 0:
            write(card, (x - 8, 64), str(millimetre // 10), ink=ink)
    write(card, (40, 108), f"cm    {maker}", ink=ink)
    return card


def chart():
    card = Image.new("RGB", (380, 260), (15, 15, 15))
    for patch, colour in enumerate(np.random.default_rng(1).integers(40, 256, (24, 3)).tolist()):
        x, y = 16 + 60 * (patch % 6), 16 + 60 * (patch // 6)
        card.paste(tuple(colour), (x, y, x + 48, y + 48))
    return card
