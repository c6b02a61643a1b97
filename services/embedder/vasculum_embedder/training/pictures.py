"""The pictures that training sees: each sheet as the model's view shows it, then varied at random."""

import hashlib
import math
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image, ImageEnhance, ImageFilter

from vasculum.drafts import draft_of
from vasculum.images import Pixels, open_image
from vasculum.runners import Runner
from vasculum_embedder.description import Preprocessing
from vasculum_embedder.plant import Plant
from vasculum_embedder.preprocessing import decode, fit
from vasculum_embedder.sheets import Sheet


@dataclass(frozen=True)
class PictureStore:
    """Keeps each sheet at the model's size, so that an archival scan is decoded once and not in every epoch."""

    folder: Path
    preprocessing: Preprocessing
    locator: Runner | None
    max_pixels: int

    def add(self, sheet: Sheet) -> Path:
        identity = f"{sheet.name} {sheet.version} {self.preprocessing.model_dump_json()}"
        path = self.folder / f"{hashlib.sha256(identity.encode()).hexdigest()[:24]}.png"
        if not path.exists():
            pixels = decode(open_image(sheet.source(), self.max_pixels), self.preprocessing)
            if self.locator:
                pixels = Plant.locate(pixels, self.locator).picture(self.preprocessing.view)
            with draft_of(path) as draft:
                Image.fromarray(fit(pixels, self.preprocessing)).save(draft, compress_level=1)
        return path


def as_served(picture: Image.Image) -> Pixels:
    return np.array(picture)


def lightly_varied(picture: Image.Image) -> Pixels:
    return np.array(
        _recoloured(_cropped(picture, random.uniform(0.8, 1), picture.width / picture.height, picture.size), 0.2)
    )


@dataclass(frozen=True)
class ContrastiveCrop:
    """SimCLR's augmentations, on a crop of a fixed share of the sheet."""

    share: float
    size: int

    def __call__(self, picture: Image.Image) -> Pixels:
        crop = _cropped(picture, self.share, (4 / 3) ** random.uniform(-1, 1), (self.size, self.size))
        if random.random() < 0.8:
            crop = _recoloured(crop, 0.5)
        if random.random() < 0.2:
            crop = crop.convert("L").convert("RGB")
        return np.array(crop.filter(ImageFilter.GaussianBlur(random.uniform(0.1, 2) * self.size / 224)))


@dataclass(frozen=True)
class Examples:
    """An example is a stack of pictures, chosen by `companions` for one sheet, and that sheet's class."""

    files: Sequence[Path]
    classes: Sequence[int]
    sheets: Sequence[int]
    companions: Callable[[int], Sequence[int]]
    vary: Callable[[Image.Image], Pixels]

    def __len__(self) -> int:
        return len(self.sheets)

    def __getitem__(self, position: int) -> tuple[Pixels, int]:
        chosen = self.companions(self.sheets[position])
        pictures = {index: Image.open(self.files[index]).convert("RGB") for index in set(chosen)}
        return np.stack([self.vary(pictures[index]) for index in chosen]), self.classes[chosen[0]]


def _cropped(picture: Image.Image, share: float, aspect: float, size: tuple[int, int]) -> Image.Image:
    area = share * picture.width * picture.height
    width, height = min(math.sqrt(area * aspect), picture.width), min(math.sqrt(area / aspect), picture.height)
    left, top = random.uniform(0, picture.width - width), random.uniform(0, picture.height - height)
    crop = picture.resize(size, Image.Resampling.BILINEAR, (left, top, left + width, top + height))
    return crop.transpose(Image.Transpose.FLIP_LEFT_RIGHT) if random.random() < 0.5 else crop


def _recoloured(picture: Image.Image, strength: float) -> Image.Image:
    for enhancer in random.sample([ImageEnhance.Brightness, ImageEnhance.Contrast, ImageEnhance.Color], 3):
        picture = enhancer(picture).enhance(1 + random.uniform(-strength, strength))
    turn = round(256 * random.uniform(-strength, strength) / 5)
    hue, *others = picture.convert("HSV").split()
    return Image.merge("HSV", [hue.point(lambda value: (value + turn) % 256), *others]).convert("RGB")
