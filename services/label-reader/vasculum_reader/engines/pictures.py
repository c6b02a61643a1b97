"""Cuts labels out of a sheet for the engines that look at pictures."""

import math
from collections.abc import Sequence

import numpy as np

from vasculum.images import Pixels, SourceImage
from vasculum.reading import Box, Label

MOST_LABELS = 8

_NO_FIELDS = ("ruler", "chart", "barcode", "stamp")
_LONGEST_DECODED = 8000
_FILLS_THE_IMAGE = 0.3
_SAME_PAPER = 0.035  # of the sheet: a few lines


def written_labels(labels: Sequence[Label]) -> list[Label]:
    """Those that may hold fields; of very many, the largest. Scraps of a few letters are left out."""
    written = [
        label
        for label in _joined(labels)
        if label.box and label.kind not in _NO_FIELDS and (label.kind != "other" or len(label.text.split()) > 3)
    ]
    largest = sorted(written, key=lambda label: _area(label.box), reverse=True)[:MOST_LABELS]
    return [label for label in written if label in largest]


def is_one_label(labels: Sequence[Label]) -> bool:
    """Whether the image is a photograph of a label and not of a sheet."""
    return sum(_area(label.box) for label in labels if label.kind not in ("ruler", "chart")) >= _FILLS_THE_IMAGE


def crop_labels(image: SourceImage, labels: Sequence[Label], longest: int) -> list[Pixels]:
    """Upright, from one decoding that gives each a longer side of `longest` where the image has the detail."""
    boxes = [_with_margin(label.box or (0, 0, 1, 1), image) for label in labels]
    if not boxes:
        return []
    smallest = min(max((box[2] - box[0]) * image.width, (box[3] - box[1]) * image.height, 1) for box in boxes)
    pixels = image.pixels(min(math.ceil(max(image.width, image.height) * longest / smallest), _LONGEST_DECODED))
    return [np.rot90(_cut(pixels, box), label.rotation // 90).copy() for label, box in zip(labels, boxes, strict=True)]


def _joined(labels: Sequence[Label]) -> list[Label]:
    """Where the default engine misses handwritten lines, a collector's label falls into pieces."""
    joined: list[Label] = []
    for label in labels:
        while piece := next((each for each in joined if _same_paper(each, label)), None):
            joined.remove(piece)
            lefts, tops, rights, bottoms = zip(piece.box or (), label.box or (), strict=True)
            box = (min(lefts), min(tops), max(rights), max(bottoms))
            label = label.model_copy(update={"box": box, "text": f"{piece.text}\n{label.text}"})
        joined.append(label)
    return joined


def _same_paper(one: Label, other: Label) -> bool:
    if not (one.box and other.box and one.kind == other.kind == "collector" and one.rotation == other.rotation):
        return False
    across, down = (max(one.box[n], other.box[n]) - min(one.box[n + 2], other.box[n + 2]) for n in (0, 1))
    return min(across, down) < 0 and max(across, down) < _SAME_PAPER


def _area(box: Box | None) -> float:
    return (box[2] - box[0]) * (box[3] - box[1]) if box else 0


def _with_margin(box: Box, image: SourceImage) -> Box:
    """A label's box hugs the text that was found, and some handwriting is not."""
    left, top, right, bottom = box
    margin = 0.06 * max((right - left) * image.width, (bottom - top) * image.height)
    across, down = margin / image.width, margin / image.height
    return max(left - across, 0), max(top - down, 0), min(right + across, 1), min(bottom + down, 1)


def _cut(pixels: Pixels, box: Box) -> Pixels:
    height, width = pixels.shape[:2]
    left, top = min(int(box[0] * width), width - 1), min(int(box[1] * height), height - 1)
    return pixels[top : max(math.ceil(box[3] * height), top + 1), left : max(math.ceil(box[2] * width), left + 1)]
