"""Finds and decodes barcodes."""

import numpy as np
import zxingcpp

from vasculum.reading import Barcode
from vasculum_reader.sheet.geometry import Canvas, Rect, Strip


def find_barcodes(canvas: Canvas) -> list[Barcode]:
    scale = min(1, 3000 / max(canvas.bounds))
    found = []
    for code in zxingcpp.read_barcodes(canvas.view(Strip.of(canvas.bounds), scale)):
        at = code.position
        corners = np.array([(p.x, p.y) for p in (at.top_left, at.top_right, at.bottom_right, at.bottom_left)]) / scale
        found.append(Barcode(text=code.text, format=code.format.name, box=canvas.box(Rect.around(corners))))
    return found
