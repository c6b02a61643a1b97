"""The short form of benchmarks/donut_from_scratch.py: one font, and four choices for each of three terms."""

import random

from PIL import ImageFont
from typer.testing import CliRunner

import vasculum_cli.commands.eval_labels
import vasculum_cli.commands.train_donut  # noqa: F401
from benchmarks.donut_from_scratch import draw_rows, made_up_row, write_rows
from vasculum_cli.app import app


def vasculum(*arguments, **settings):
    environment = {f"VASCULUM_{name.upper()}": str(value) for name, value in settings.items()}
    return CliRunner().invoke(app, [*map(str, arguments)], env=environment, catch_exceptions=False)


def train_tiny_donut(folder):
    """Leaves the checkpoint in `trained`, and renderings that it has not seen in `unseen`."""
    (fonts := folder / "fonts").mkdir()
    (fonts / "built-in.ttf").write_bytes(ImageFont.load_default(10).font_bytes)
    chance = random.Random(0)
    rows = [made_up_row(chance, 4, dated=False) for _ in range(5000)]
    draw_rows(folder / "unseen", rows[:16], fonts)
    options = "--from scratch --geometry tiny --size 128x64 --rendered 0 --batch-size 32 --epochs 1 --validation 32"
    truth = write_rows(folder / "rows.jsonl", rows[16:])
    vasculum("train", "donut", truth, "--out", folder / "trained", "--fonts", fonts, *options.split())
    return folder
