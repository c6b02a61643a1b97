"""The plant on a sheet: its box, its outline, and the patches that show it."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import cv2
import numpy as np
from numpy.typing import NDArray

from vasculum.images import Pixels
from vasculum.runners import Runner, Tensor
from vasculum_embedder.description import Preprocessing
from vasculum_embedder.graphs import locator
from vasculum_embedder.graphs.dinov2 import PATCH, PLACES
from vasculum_embedder.preprocessing import WHOLE, Box, fit

PLANT_VERSION = 1  # part of the space: raise it with any change here that moves a vector
_LEAST_PLANT = 0.0005  # share of the image, below which nothing was found
_FIELD_PHOTO = 0.7  # share of the image, above which there is no paper to speak of
_MOST_ZOOM = 3.2  # the finest grid has this many times the patches that are kept


class Patches(NamedTuple):
    pixels: Pixels
    places: NDArray[np.int32]
    weights: NDArray[np.float32]


@dataclass(frozen=True)
class Plant:
    pixels: Pixels
    cells: Tensor  # the probability of plant, on a coarse grid over the pixels

    @classmethod
    def locate(cls, pixels: Pixels, runner: Runner) -> Self:
        return cls(pixels, runner.run(_resized(pixels, locator.WIDTH, locator.HEIGHT)[None])[0][0])

    @property
    def found(self) -> bool:
        return bool((self.cells > 0.5).mean() >= _LEAST_PLANT)

    def box(self) -> Box:
        """Stray specks are left outside. Without a plant, the whole image."""
        if not self.found:
            return WHOLE
        plant = (self.cells > 0.3).astype(np.uint8)
        _, parts = cv2.connectedComponents(cv2.dilate(plant, np.ones((5, 5))))
        areas = np.bincount(parts.ravel(), plant.ravel())
        x, y, width, height = cv2.boundingRect((areas >= 0.03 * areas.max())[parts].astype(np.uint8))
        rows, columns = plant.shape
        return Box(x / columns, y / rows, (x + width) / columns, (y + height) / rows)

    def mask(self) -> NDArray[np.bool_]:
        """Near the plant, each pixel is judged by whether it is more like the plant or the paper around it."""
        cells, size = self.cells, self.pixels.shape[1::-1]
        colours = _resized(self.pixels, *cells.shape[::-1]).astype(np.float32)

        def local_colour(certainty: Tensor) -> Tensor:
            weight = certainty**4 + 1e-6
            return cv2.resize(_blurred(colours * weight[..., None], 8) / _blurred(weight, 8)[..., None], size)

        paper = local_colour(1 - cells)
        towards_plant = local_colour(cells) - paper
        likeness = ((self.pixels - paper) * towards_plant).sum(2) / ((towards_plant**2).sum(2) + 300)
        near = cv2.resize(_blurred(cv2.dilate(cells, np.ones((3, 3))), 0.7), size)
        inside = cv2.resize(cv2.erode(cells, np.ones((3, 3))), size)
        vote = 0.7 * likeness.clip(0, 1) + 0.3 * cv2.resize(cells, size)
        return np.asarray(vote * np.minimum(1, 2 * near) + 0.3 * inside > 0.5)

    def picture(self, view: str) -> Pixels:
        """The plant's box, with everything else in it black if the view is "blanked"."""
        blank = view == "blanked" and self.found
        return self.box().cut(self.pixels * self.mask()[..., None] if blank else self.pixels)

    def patches(self, preprocessing: Preprocessing) -> Patches:
        """The sheet is enlarged as far as the plant still fits in the model's patches; the rest is dropped."""
        count = preprocessing.patches
        shares = self._shares(count)
        rows, columns = shares.shape
        distance = cv2.distanceTransform((shares < min(0.1, shares.max())).astype(np.uint8), cv2.DIST_L2, 5)
        row, column = np.divmod(np.sort(np.argsort(distance - shares, axis=None, kind="stable")[:count]), columns)
        enlarged = fit(self._on_white_paper, preprocessing, (columns * PATCH, rows * PATCH))
        weights = shares[row, column] + np.float32(1e-3)
        say = 1.01 - float(self.cells.mean())  # in a field photo the mean of all patches is mostly soil and weeds
        return Patches(
            enlarged.reshape(rows, PATCH, columns, PATCH, 3)[row, :, column].reshape(count, PATCH * PATCH, 3),
            _spread(row) * PLACES + _spread(column),
            weights / weights.sum() * say,
        )

    def _shares(self, count: int) -> Tensor:
        """How much of each patch is plant, on the finest grid at which `count` patches hold it all."""
        plant = np.where(self.cells > 0.3, self.cells, 0) if self.found else np.ones_like(self.cells)
        aspect = float(np.clip(self.pixels.shape[0] / self.pixels.shape[1], 1 / 4, 4))
        for area in np.geomspace(_MOST_ZOOM * count, count, 16):
            rows = math.ceil(math.sqrt(area * aspect))
            shares = _resized(plant, math.ceil(area / rows), rows)
            if (shares > 0.01).sum() <= count:
                break
        return shares

    @cached_property
    def _on_white_paper(self) -> Pixels:
        """The paper beside the plant serves as a white card, which takes out the light's colour and strength."""
        beside = (cv2.dilate(self.cells, np.ones((11, 11))) > 0.5) & (self.cells < 0.3)
        if self.cells.mean() > _FIELD_PHOTO or not beside.any():
            return self.pixels
        paper = np.median(_resized(self.pixels, *self.cells.shape[::-1])[beside], axis=0)
        if paper.max() < 100:  # a black cloth says nothing about the light
            return self.pixels
        return np.asarray(cv2.transform(self.pixels, np.diag(240 / np.maximum(paper, 60))), np.uint8)


def _spread(indexes: Tensor) -> NDArray[np.int32]:
    """The kept patches span all positions, as if the image had been cropped to them."""
    return np.asarray((indexes - indexes.min() + 0.5) / (np.ptp(indexes) + 1) * PLACES, np.int32)


def _resized(values: Tensor, width: int, height: int) -> Tensor:
    return cv2.resize(values, (width, height), interpolation=cv2.INTER_AREA)


def _blurred(values: Tensor, sigma: float) -> Tensor:
    return cv2.GaussianBlur(values, (0, 0), sigma)
