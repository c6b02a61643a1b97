"""Images that no model or setting has been tuned on."""

import shutil
import uuid
from pathlib import Path

import numpy as np
import pyvips

from vasculum.sample import draw_sheet

_LABEL = (1120, 2430, 1950, 2950)


def label(folder: Path) -> Path:
    image = draw_sheet(701).crop(_LABEL)
    image.thumbnail((800, 800))
    image.save(file := folder / "label.jpg", quality=88)
    return file


def archival_scan(folder: Path) -> Path:
    """Uncompressed, with grain: flat paper would make every JPEG of it unrealistically quick."""
    sheet = pyvips.Image.new_from_array(np.asarray(draw_sheet(702)), interpretation="srgb")
    grain = pyvips.Image.gaussnoise(666, 1000, mean=0, sigma=4, seed=1).replicate(10, 10)
    scan = sheet.thumbnail_image(6660, height=10_000, size="force") + grain
    scan.cast("uchar").tiffsave(str(file := folder / "scan.tif"))
    return file


def sheets(folder: Path, count: int) -> list[Path]:
    files = [folder / f"sheet{number}.jpg" for number in range(count)]
    for seed, file in enumerate(files, 800):
        draw_sheet(seed).save(file, quality=88)
    return files


def unseen_copy(file: Path, folder: Path) -> Path:
    """The same pixels under a new name and hash, so that nothing is answered from a cache."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    copy = Path(shutil.copy(file, folder / f"{uuid.uuid4().hex}{file.suffix}"))
    with copy.open("ab") as out:
        out.write(uuid.uuid4().bytes)
    return copy
