"""Draws a made-up herbarium sheet, for a first try and for tests."""

import math
import random
from dataclasses import dataclass

from PIL import Image, ImageDraw, ImageFont

SIZE = (2000, 3000)
_INK = (35, 32, 30)


@dataclass(frozen=True)
class _Species:
    name: str
    leaf_length: int
    leaf_width: float
    leaves: int
    flower: tuple[int, int, int]


_SPECIES = (
    _Species("Salix lanata L.", 260, 0.30, 6, (205, 190, 110)),
    _Species("Galium boreale L.", 150, 0.08, 16, (225, 222, 200)),
    _Species("Betula nana L.", 70, 0.55, 13, (120, 85, 55)),
    _Species("Epilobium palustre L.", 340, 0.07, 7, (165, 105, 150)),
)
_COLLECTORS = ("M. Halvorsen", "T. Eriksen", "R. Okafor")
_PLACES = ("2 km north of the ferry landing", "Western shore of the upper lake", "1 km south of the railway bridge")


def draw_sheet(seed: int = 0) -> Image.Image:
    """Seeds that differ by four give the same species. The collector's number is 1000 plus the seed."""
    chance = random.Random(seed)
    species = _SPECIES[seed % len(_SPECIES)]
    sheet = Image.new("RGB", SIZE, (238, 232, 216))
    draw = ImageDraw.Draw(sheet)
    for lean in (-0.22, 0.03, 0.3):
        _draw_shoot(draw, species, lean + chance.uniform(-0.06, 0.06), chance)
    _draw_label(
        draw,
        "FLORA OF NORWAY",
        species.name,
        f"{chance.choice(_PLACES)}.",
        f"Alt. {chance.randrange(200, 900, 10)} m",
        f"Coll. {chance.choice(_COLLECTORS)}   No. {1000 + seed}",
        f"{1 + seed % 28} July {1950 + seed % 70}",
    )
    return sheet


def _draw_shoot(draw: ImageDraw.ImageDraw, species: _Species, lean: float, chance: random.Random) -> None:
    x, y = 800.0, 2350.0
    step = chance.uniform(1600, 1950) / species.leaves
    for node in range(species.leaves):
        heading = lean + chance.uniform(-0.12, 0.12)
        tip = (x + step * math.sin(heading), y - step * math.cos(heading))
        draw.line((x, y, *tip), fill=(92, 76, 48), width=14 - 8 * node // species.leaves)
        x, y = tip
        for side in (-1, 1):
            green = (chance.randint(75, 105), chance.randint(95, 120), chance.randint(50, 65))
            _draw_blade(
                draw, tip, heading + side * chance.uniform(0.7, 1.2), species.leaf_length, species.leaf_width, green
            )
    for petal in range(7):
        _draw_blade(draw, (x, y), lean + (petal - 3) * 0.35, 95, 0.2, species.flower)


def _draw_blade(
    draw: ImageDraw.ImageDraw,
    base: tuple[float, float],
    heading: float,
    length: int,
    width: float,
    colour: tuple[int, int, int],
) -> None:
    sin, cos = math.sin(heading), math.cos(heading)
    turns = (2 * math.pi * n / 40 for n in range(40))
    outline = (
        (length * (1 - math.cos(t)) / 2, length * width * 0.8 * math.sin(t) * abs(math.sin(t)) ** 0.5) for t in turns
    )
    points = [(base[0] + along * sin + across * cos, base[1] - along * cos + across * sin) for along, across in outline]
    draw.polygon(points, fill=colour, outline=(70, 72, 42))
    draw.line((*base, *points[20]), fill=(70, 72, 42), width=2)


def _draw_label(draw: ImageDraw.ImageDraw, heading: str, *lines: str) -> None:
    draw.rectangle((1130, 2440, 1940, 2940), fill=(252, 250, 243), outline=(150, 145, 135), width=2)
    draw.text((1535, 2510), heading, _INK, ImageFont.load_default(44), anchor="mm")
    for row, line in enumerate(lines):
        draw.text((1180, 2580 + 66 * row), line, _INK, ImageFont.load_default(38))
