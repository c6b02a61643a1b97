"""Reads one strip of text, keeping each character's probability and place."""

import math
from collections.abc import Iterable
from concurrent.futures import Executor
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from vasculum.images import Pixels
from vasculum.runners import Runner, Tensor
from vasculum_reader.page import Line
from vasculum_reader.sheet.decoding import Glyph, decode
from vasculum_reader.sheet.geometry import Canvas, Strip
from vasculum_reader.sheet.letters import LetterModel
from vasculum_reader.sheet.scripts import Script, ScriptProbe, is_han, product, softmax
from vasculum_reader.sheet.spelling import Likelihoods, SymbolSums

_FRAME = 8  # pixels of width for each step of the network's output
_HEIGHT = 48
_WIDTHS = (64, 128, 192, 256, 320, 384, 448, 512, 576, 640, 768, 896, 1024, 1152, 1280, 1536, 2048, 3072)
_TRIM = 0.1  # of a strip's height, at the top and the bottom: mostly margin and the neighbouring lines
_FADE = 1.45


@dataclass(frozen=True, eq=False)
class Run:
    """A strip and what it says."""

    strip: Strip
    glyphs: list[Glyph]
    symbols: Tensor
    """Each frame's probabilities, for `Likelihoods`."""
    foreign: Tensor
    """How likely each frame is to lie in a script that could not be read."""

    @property
    def text(self) -> str:
        return "".join(glyph.character for glyph in self.glyphs)

    @property
    def certainty(self) -> float:
        return sum(glyph.certainty for glyph in self.glyphs) / max(len(self.glyphs), 1)

    @property
    def legibility(self) -> float:
        """Roughly how many letters and digits were read beyond doubt."""
        return sum(glyph.certainty**4 for glyph in self.glyphs if glyph.character.isalnum())

    def line(self, canvas: Canvas) -> Line:
        return Line(
            self.text,
            canvas.box(self.strip.bounds),
            certainties=[glyph.certainty for glyph in self.glyphs],
            offsets=[min((glyph.frame + 0.5) * _FRAME / _width(self.strip), 1) for glyph in self.glyphs],
            likelihoods=Likelihoods(self.symbols, [glyph.frame for glyph in self.glyphs]),
        )


class Recogniser:
    def __init__(self, runner: Runner, classifier: Path, pool: Executor) -> None:
        self._runner, self._pool = runner, pool
        self._letters, self._scripts = LetterModel(), ScriptProbe()
        with np.load(classifier) as stored:
            characters, latin = stored["characters"], stored["latin"]
            with_han = np.union1d(latin, np.flatnonzero((characters >= "⺀") & (characters < "\ua000")))
            self._han_layer = np.ascontiguousarray(stored["weights"][:, with_han]), stored["bias"][with_han]
        self._latin, self._with_han = characters[latin].tolist(), characters[with_han].tolist()
        self._symbols = SymbolSums(self._latin)

    def read_all(self, canvas: Canvas, strips: Iterable[Strip]) -> list[Run]:
        return list(self._pool.map(lambda strip: self.read(canvas, strip), strips))

    def read(self, canvas: Canvas, strip: Strip) -> Run:
        scores, features = frames_of(self._runner, canvas, strip)
        latin, scripts = softmax(scores), self._scripts.chances(features)
        if (scripts[:, Script.HAN] > 0.5).sum() >= 5:
            weights, bias = self._han_layer
            glyphs = decode(softmax(product(features, weights) + bias), self._with_han, self._letters)
            han = [glyph.certainty for glyph in glyphs if is_han(glyph)]
            if len(han) >= 2 and np.mean(han) > 0.8:
                return Run(strip, glyphs, self._symbols(latin), scripts[:, Script.UNREADABLE])
        glyphs = decode(latin, self._latin, self._letters)
        return Run(strip, glyphs, self._symbols(latin), 1 - scripts[:, Script.LATIN])


def frames_of(runner: Runner, canvas: Canvas, strip: Strip) -> list[Tensor]:
    """The network's scores and features for each step along the strip."""
    width = _width(strip)
    pixels = np.full((1, 1, _HEIGHT, next(w for w in _WIDTHS if w >= width)), 128, np.uint8)
    pixels[0, 0, :, :width] = _clean(canvas.cut(strip.grown(0, -_TRIM * strip.height), width, _HEIGHT))
    return [output[0, : math.ceil(width / _FRAME) + 1] for output in runner.run(pixels)]


def _width(strip: Strip) -> int:
    return min(max(round(_HEIGHT * strip.length / strip.height), _FRAME), _WIDTHS[-1])


def _clean(cut: Pixels) -> Pixels:
    """Black on white, with whatever is fainter than the writing faded further: dotted lines, stains, show-through."""
    below = cv2.calcHist([cut], [0], None, [256], [0, 256]).cumsum() / cut.size
    darkest, middle, paper, lightest = below.searchsorted((0.01, 0.5, 0.8, 0.99))
    if lightest - middle > 2 * (middle - darkest) + 20:  # light lettering
        cut, darkest, paper = 255 - cut, 255 - lightest, 255 - below.searchsorted(0.2)
    ink = np.clip((paper - np.arange(256)) / max(paper - darkest, 20), 0, 1)
    return np.asarray(cv2.LUT(cut, (245 - 230 * ink**_FADE).astype(np.uint8)), np.uint8)
