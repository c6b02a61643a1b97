"""What a checkpoint expects of its pictures. Read from its JSON files, so that no torch is needed."""

import json
from dataclasses import dataclass
from pathlib import Path

SHEETS, LABELS = "sheets", "labels"


@dataclass(frozen=True)
class Layout:
    width: int
    height: int
    views: tuple[str, ...] = (SHEETS,)
    """What it was trained to look at. Other people's checkpoints know whole sheets only."""
    align_long_axis: bool = False
    mean: tuple[float, ...] = (0.5, 0.5, 0.5)
    deviation: tuple[float, ...] = (0.5, 0.5, 0.5)


def read_layout(folder: Path) -> Layout:
    older = folder / "preprocessor_config.json"
    file = older if older.exists() else folder / "processor_config.json"
    processor = json.loads(file.read_text(encoding="utf-8"))
    processor = processor.get("image_processor", processor)
    size = processor["size"]
    width, height = (size["width"], size["height"]) if isinstance(size, dict) else size
    return Layout(
        width,
        height,
        tuple(json.loads((folder / "config.json").read_text(encoding="utf-8")).get("vasculum_views", Layout.views)),
        bool(processor.get("do_align_long_axis")),
        tuple(processor.get("image_mean", Layout.mean)),
        tuple(processor.get("image_std", Layout.deviation)),
    )
