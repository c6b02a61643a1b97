"""Reads one strip of text, keeping each character's probability and place."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from vasculum.runners import Runner, Tensor
from vasculum_reader.sheet.geometry import Canvas, Strip
from vasculum_reader.sheet.spelling import Likelihoods, symbol_matrix

_HEIGHT = 48
_FRAME = 8  # pixels of width for each step of the network's output
_WIDTHS = (64, 128, 192, 256, 320, 384, 448, 512, 640, 768, 896, 1024, 1280, 1536, 2048, 3072)
_SIGNS = "–—‘’“”′″…×±°º№♀♂√•"


@dataclass(frozen=True)
class Run:
    """A strip and what it says."""

    strip: Strip
    text: str
    certainties: list[float]
    offsets: list[float]
    likelihoods: Likelihoods

    @property
    def certainty(self) -> float:
        return sum(self.certainties) / max(len(self.certainties), 1)


class Recogniser:
    def __init__(self, runner: Runner, classifier: Path) -> None:
        self._runner = runner
        with np.load(classifier) as stored:
            weights, bias, characters = stored["weights"], stored["bias"], stored["characters"].tolist()
        latin = [index for index, character in enumerate(characters) if character < "ɐ" or character in _SIGNS]
        self._weights, self._bias = np.ascontiguousarray(weights[:, latin]), bias[latin]
        self._characters = [characters[index] for index in latin]
        self._symbols = symbol_matrix(self._characters)

    def read(self, canvas: Canvas, strip: Strip) -> Run:
        width = int(np.clip(round(_HEIGHT * strip.length / strip.height), _FRAME, _WIDTHS[-1]))
        pixels = np.full((1, 1, _HEIGHT, next(w for w in _WIDTHS if w >= width)), 128, np.uint8)
        pixels[0, 0, :, :width] = canvas.cut(strip, width, _HEIGHT)
        features = self._runner.run(pixels)[0][0, : math.ceil(width / _FRAME) + 1]
        probabilities = _softmax(features @ self._weights + self._bias)
        best = probabilities.argmax(axis=1)
        starts = np.flatnonzero(np.diff(best, prepend=-1))
        peaks = np.maximum.reduceat(probabilities.max(axis=1), starts)
        read = [(self._characters[best[f]], int(f), float(p)) for f, p in zip(starts, peaks, strict=True) if best[f]]
        while read and read[-1][0] == " ":
            read.pop()
        while read and read[0][0] == " ":
            read.pop(0)
        frames = [frame for _, frame, _ in read]
        return Run(
            strip,
            "".join(character for character, _, _ in read),
            [certainty for _, _, certainty in read],
            [min((frame + 0.5) * _FRAME / width, 1) for frame in frames],
            Likelihoods(probabilities @ self._symbols, frames),
        )


def _softmax(scores: Tensor) -> Tensor:
    raised = np.exp(scores - scores.max(axis=1, keepdims=True))
    return np.asarray(raised / raised.sum(axis=1, keepdims=True))
