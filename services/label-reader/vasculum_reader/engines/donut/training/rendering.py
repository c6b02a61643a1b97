"""Draws label text as a label: typed, printed or in script, on aged paper, sometimes stamped."""

import os
import random
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal, TypeAlias

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from vasculum.errors import BadInput
from vasculum.images import Pixels

Style: TypeAlias = Literal["typewriter", "print", "script"]
Font: TypeAlias = ImageFont.FreeTypeFont

_SIZE = 24
_LONGEST_LINE, _MOST_LINES = 80, 60
_SYSTEM_FOLDERS = (
    *("/usr/share/fonts", "~/.local/share/fonts", "/System/Library/Fonts", "/Library/Fonts"),
    os.path.expandvars("$WINDIR/Fonts"),
)
_SCRIPT_WORDS = ("script", "hand", "cursive", "chancery", "italic", "oblique", "dancing", "kristi")
_NOT_TEXT_WORDS = ("math", "symbol", "dingbat", "wingding", "webding", "emoji", "barcode", "ornament", "extralight")
_INKS = ((20, 20, 20), (45, 40, 38), (25, 35, 95), (75, 50, 30))
_STAMP_INKS = ((90, 50, 150), (170, 45, 45), (40, 70, 150))
_STAMP_WORDS = ("HERBARIUM", "IMAGED", "MOUNTED", "DATABASED", "EX HERB.")


@dataclass(frozen=True)
class Typeface:
    file: Path | None
    """None is the font built into Pillow."""
    style: Style


def find_typefaces(folder: Path | None = None) -> list[Typeface]:
    """Those in `folder`, or else the system's and Pillow's own."""
    folders = [folder] if folder else [Path(name).expanduser() for name in _SYSTEM_FOLDERS]
    files = sorted(file for each in folders for file in each.rglob("*") if file.suffix.lower() in (".ttf", ".otf"))
    found = [Typeface(file, style) for file in files if (style := _style(file))]
    if folder and not found:
        raise BadInput(f"{folder} holds no TrueType or OpenType text font.")
    return found if folder else [Typeface(None, "print"), *found]


def can_render(text: str, typefaces: Sequence[Typeface]) -> bool:
    """It must fit a label, and a typeface have all its letters: drawn as boxes, they would teach inventing."""
    lines = _lines(text)
    return 0 < len(lines) <= _MOST_LINES and any(_covers(typeface, text) for typeface in typefaces)


def render_label(text: str, typefaces: Sequence[Typeface], chance: random.Random) -> Pixels:
    ink = _write(_lines(text), _choose_typeface(text, typefaces, chance), chance)
    paper = _paper(ink.shape, chance)
    if chance.random() < 0.2:
        paper = _apply(paper, _stamp(ink.shape, chance), chance.choice(_STAMP_INKS), chance.uniform(0.3, 0.6))
    label = _apply(paper, ink, chance.choice(_INKS), chance.uniform(0.7, 1.0))
    return np.asarray(cv2.GaussianBlur(label, (3, 3), chance.uniform(0.3, 0.9)), np.uint8)


@lru_cache(256)
def _font(file: Path | None) -> Font:
    if file:
        return ImageFont.truetype(file, _SIZE, layout_engine=ImageFont.Layout.BASIC)
    built_in = ImageFont.load_default(_SIZE)
    assert isinstance(built_in, ImageFont.FreeTypeFont)
    return built_in


def _style(file: Path) -> Style | None:
    try:
        font = _font(file)
    except OSError:
        return None
    name = " ".join(part or "" for part in font.getname()).lower()
    if any(word in name for word in _NOT_TEXT_WORDS) or not _has_letter(file, "a"):
        return None
    if font.getlength("i") == font.getlength("m"):
        return "typewriter"
    return "script" if any(word in name for word in _SCRIPT_WORDS) else "print"


@cache
def _has_letter(file: Path | None, letter: str) -> bool:
    return letter.isspace() or not np.array_equal(_glyph(file, letter), _glyph(file, "\U0010fffd"))


@lru_cache(20_000)
def _glyph(file: Path | None, letter: str) -> Pixels:
    """The letter on a square twice its size, with the pen at a quarter of the width."""
    cell = Image.new("L", (2 * _SIZE, 2 * _SIZE))
    ImageDraw.Draw(cell).text((_SIZE // 2, 4 * _SIZE // 3), letter, 255, _font(file), anchor="ls")
    return np.asarray(cell)


@lru_cache(20_000)
def _advance(file: Path | None, letter: str) -> float:
    return _font(file).getlength(letter)


def _choose_typeface(text: str, typefaces: Sequence[Typeface], chance: random.Random) -> Typeface:
    """Each style is as likely as the next, however many fonts it has."""
    style = chance.choice(sorted({typeface.style for typeface in typefaces}))
    order = sorted(typefaces, key=lambda typeface: (typeface.style != style, chance.random()))
    return next(typeface for typeface in order if _covers(typeface, text))


def _covers(typeface: Typeface, text: str) -> bool:
    return all(_has_letter(typeface.file, letter) for letter in set(text))


def _lines(text: str) -> list[str]:
    return [part for line in text.splitlines() for part in (textwrap.wrap(line, _LONGEST_LINE) or [""])]


def _write(lines: Sequence[str], typeface: Typeface, chance: random.Random) -> Pixels:
    """How much ink lies on each pixel. A typewriter strikes unevenly, and a hand drifts off the line."""
    widths = [sum(_advance(typeface.file, letter) for letter in line) for line in lines]
    leading, margin, cell = round(_SIZE * chance.uniform(1.25, 1.5)), chance.randint(0, _SIZE // 2), 2 * _SIZE
    ink = np.zeros((leading * (len(lines) - 1) + cell + 2 * margin + 8, int(max(widths)) + cell + 2 * margin), np.uint8)
    centred = chance.random() < 0.25
    for row, (line, width) in enumerate(zip(lines, widths, strict=True)):
        x, drift = margin + centred * (max(widths) - width) / 2, 0.0
        for letter in line:
            glyph: cv2.typing.MatLike = _glyph(typeface.file, letter)
            if typeface.style == "typewriter":
                glyph, drift = cv2.convertScaleAbs(glyph, alpha=chance.uniform(0.7, 1)), chance.uniform(-0.8, 0.8)
            elif typeface.style == "script":
                drift = min(max(drift + chance.uniform(-0.7, 0.7), -4), 4)
            top, left = margin + 4 + row * leading + round(drift), int(x)
            spot = ink[top : top + cell, left : left + cell]
            np.maximum(spot, glyph, out=spot)
            x += _advance(typeface.file, letter)
    return _turn(ink, chance.uniform(-1, 1))


def _turn(ink: Pixels, degrees: float) -> Pixels:
    height, width = ink.shape
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), degrees, 1)
    return np.asarray(cv2.warpAffine(ink, turn, (width, height)), np.uint8)


def _paper(shape: tuple[int, ...], chance: random.Random) -> Pixels:
    """Yellowed unevenly, with a few spots of foxing."""
    age = chance.random() * np.random.default_rng(chance.getrandbits(32)).uniform(0.5, 1, (4, 6, 1))
    tone = (252 - age * (25, 45, 85)).astype(np.uint8)
    paper = np.asarray(cv2.resize(tone, (shape[1], shape[0])), np.uint8)
    for _ in range(chance.randrange(6)):
        spot = (chance.randrange(shape[1]), chance.randrange(shape[0]))
        cv2.circle(paper, spot, chance.randint(1, 4), (190, 160, 115), cv2.FILLED)
    return paper


def _stamp(shape: tuple[int, ...], chance: random.Random) -> Pixels:
    stamp = Image.new("L", (shape[1], shape[0]))
    draw, word = ImageDraw.Draw(stamp), chance.choice(_STAMP_WORDS)
    x, y, radius = chance.randrange(shape[1]), chance.randrange(shape[0]), _font(None).getlength(word) * 0.7
    outline = chance.choice((draw.ellipse, draw.rectangle))
    outline((x - radius, y - 1.3 * _SIZE, x + radius, y + 1.3 * _SIZE), outline=255, width=2)
    draw.text((x, y), word, 255, _font(None), anchor="mm")
    return _turn(np.asarray(stamp), chance.uniform(-25, 25))


def _apply(paper: Pixels, ink: Pixels, colour: tuple[int, int, int], strength: float) -> Pixels:
    passed = [cv2.convertScaleAbs(ink, alpha=-strength * (1 - channel / 255), beta=255) for channel in colour]
    return np.asarray(cv2.multiply(paper, cv2.merge(passed), scale=1 / 255), np.uint8)
