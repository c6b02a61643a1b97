"""Outlines on a sheet what the reader took each region for."""

import os
from collections.abc import Sequence
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from vasculum.images import SourceImage
from vasculum.reading import Box, Reading

_LONGEST = 2400
_COLOURS = {"collector": "#00795c", "determination": "#0061a8", "type": "#c2410c", "barcode": "#8b3fa8"}


def draw_regions(image: SourceImage, reading: Reading) -> Image.Image:
    sheet = Image.fromarray(image.pixels(_LONGEST))
    pen, size = ImageDraw.Draw(sheet), max(11, max(sheet.size) // 90)
    font = ImageFont.load_default(size)

    def outline(box: Box, caption: str, colour: str) -> None:
        left, top, right, bottom = (share * side for share, side in zip(box, sheet.size * 2, strict=True))
        pen.rectangle((left, top, right, bottom), outline=colour, width=max(1, size // 8))
        corner = (left, max(0, top - size - 2))
        pen.rectangle(pen.textbbox(corner, f" {caption} ", font), fill=colour)
        pen.text(corner, f" {caption} ", "white", font)

    for position, label in enumerate(reading.labels):
        if label.box:
            turned = f", turned {label.rotation}°" if label.rotation else ""
            outline(label.box, f"{position} {label.kind}{turned}", _COLOURS.get(label.kind, "#6b6b6b"))
    for barcode in reading.barcodes:
        outline(barcode.box, barcode.format, _COLOURS["barcode"])
    return sheet


def drawing_paths(files: Sequence[Path], folder: Path) -> dict[Path, Path]:
    """The drawings repeat the images' folders and whole names, so that none replaces another, or an image."""
    full = {file: Path(os.path.abspath(file)) for file in files}  # noqa: PTH100 - a link keeps its own name
    one_drive = len({path.anchor for path in full.values()}) == 1
    shared = len(Path(os.path.commonpath([path.parent for path in full.values()])).parts) if one_drive else 1
    return {file: folder.joinpath(*path.parts[shared:-1], f"{path.name}.regions.jpg") for file, path in full.items()}
