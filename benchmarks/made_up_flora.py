"""Made-up species and their vectors, for the benchmarks at scale."""

import numpy as np
from numpy.typing import NDArray


class Flora:
    """Vectors shaped like an encoder's: a common direction, a falling spectrum, and taxa that overlap."""

    def __init__(self, species: int, dimension: int, seed: int = 0) -> None:
        self.random = np.random.default_rng(seed)
        self.species = species
        spectrum = (np.arange(dimension) + 5.0) ** -0.5
        rotation = np.linalg.qr(self.random.normal(size=(dimension, dimension)))[0]
        self._shape = (spectrum[:, None] * rotation / np.linalg.norm(spectrum)).astype(np.float32)
        number = np.arange(species)
        levels = [(0.5, number * 0), (0.4, number // 100), (0.4, number // 10), (0.4, number)]
        self._centres = sum(weight * self._draw(group.max() + 1)[group] for weight, group in levels)

    def _draw(self, count: int) -> NDArray[np.float32]:
        return self.random.standard_normal((count, len(self._shape)), np.float32) @ self._shape

    def sheets(self, count: int) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
        species = self.random.integers(self.species, size=count)
        rows = self._centres[species]
        for part in np.array_split(rows, 1 + count // 50_000):
            part += 0.9 * self._draw(len(part))
            part /= np.linalg.norm(part, axis=1, keepdims=True)
        return species, rows


def letters(number: int) -> str:
    return "".join(chr(ord("a") + int(digit)) for digit in f"{number:02}")


def names(species: int) -> dict[str, str]:
    return {
        "family": f"F{letters(species // 100)}aceae",
        "scientificName": f"G{letters(species // 10)} s{letters(species)}",
    }
