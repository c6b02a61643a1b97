"""Plot photos with a known species list, pieced together from photos of single plants."""

import random
from collections.abc import Sequence
from pathlib import Path

from PIL import Image, ImageOps

SIDE = 1400


def mosaic(photos: Sequence[tuple[Path, str]], seed: int) -> tuple[Image.Image, set[str]]:
    """Three to nine photos in cells of uneven size, so that their edges follow no grid of tiles."""
    chance = random.Random(seed)
    chosen = chance.sample(photos, 3 + seed % 7)
    cells = [(0, 0, SIDE, SIDE)]
    while len(cells) < len(chosen):
        cells.sort(key=lambda cell: (cell[2] - cell[0]) * (cell[3] - cell[1]))
        left, top, right, bottom = cells.pop()
        share = chance.uniform(0.35, 0.65)
        if right - left >= bottom - top:
            cut = left + round(share * (right - left))
            cells += [(left, top, cut, bottom), (cut, top, right, bottom)]
        else:
            cut = top + round(share * (bottom - top))
            cells += [(left, top, right, cut), (left, cut, right, bottom)]
    canvas = Image.new("RGB", (SIDE, SIDE))
    for (left, top, right, bottom), (file, _) in zip(cells, chosen, strict=True):
        with Image.open(file) as photo:
            canvas.paste(ImageOps.fit(photo.convert("RGB"), (right - left, bottom - top)), (left, top))
    return canvas, {name for _, name in chosen}
