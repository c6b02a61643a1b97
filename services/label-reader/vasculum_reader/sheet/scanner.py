"""From an image to a page, in the order of the work."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2

from vasculum.images import SourceImage
from vasculum.reading import Barcode, LabelKind
from vasculum.runners import Runner
from vasculum_reader.page import OMISSION, Page, Region
from vasculum_reader.sheet import layout
from vasculum_reader.sheet.aids import Aid, aid_bearing, find_aids, merged
from vasculum_reader.sheet.barcodes import find_codes
from vasculum_reader.sheet.detector import Detector
from vasculum_reader.sheet.geometry import Canvas, Rect, Strip
from vasculum_reader.sheet.labels import Rows, arranged, read_group, read_labels, text_of
from vasculum_reader.sheet.recogniser import Recogniser

_LONGEST = 8400  # a larger scan is halved, which leaves a whole sheet at least 240 dpi
_MOST_STRIPS = 600  # a crowded sheet has 150
_UNREADABLE = f"Some text is in a script that cannot be read, such as Cyrillic, Greek or Korean. {OMISSION} marks it."
_CROWDED = f"The image has more than {_MOST_STRIPS} runs of text. The shortest were not read."


class Scanner:
    def __init__(self, detector: Runner, recogniser: Runner, classifier: Path, workers: int = 1) -> None:
        """The parts of one sheet are shared among `workers` threads, so that a lone sheet uses every core too."""
        cv2.setNumThreads(1)  # its own threads would only compete with these
        self._pool = ThreadPoolExecutor(workers)
        self._detector = Detector(detector, self._pool)
        self._recogniser = Recogniser(recogniser, classifier, self._pool)

    def scan(self, image: SourceImage) -> Page:
        canvas = Canvas(image.grey(_working_size(image)))
        decoding = self._pool.submit(find_codes, canvas)
        strips, codes = self._detector.find(canvas), decoding.result()
        captions = [self._detector.captions(canvas, code.strip) for code in codes]
        taken = [code.strip for code in codes] + [strip for each in captions for strip in each]
        strips = [strip for strip in strips if sum(map(strip.share_in, taken)) < 0.4]
        groups = layout.group(canvas, sorted(strips, key=lambda strip: -strip.length)[:_MOST_STRIPS])
        labels = read_labels(self._recogniser, canvas, groups)
        up = labels[0][0][0].strip.rotation if labels else 0
        regions = list(_labels_and_aids(canvas, labels, taken))
        for code, caption in zip(codes, captions, strict=True):
            rows = arranged(read_group(self._recogniser, canvas, caption, up))
            regions.append(_region(canvas, rows, "barcode", code.strip.bounds))
        unreadable = any(OMISSION in line.text for r in regions if not r.kind for row in r.rows for line in row)
        return Page(
            sorted(regions, key=lambda region: _distance_down(region, up)),
            [Barcode(text=code.text, format=code.format, box=canvas.box(code.strip.bounds)) for code in codes],
            [_UNREADABLE] * unreadable + [_CROWDED] * (len(strips) > _MOST_STRIPS),
        )


def _working_size(image: SourceImage) -> int:
    longest = max(image.width, image.height)
    while longest > _LONGEST:
        longest //= 2
    return longest


def _labels_and_aids(canvas: Canvas, labels: Sequence[Rows], barcodes: Sequence[Strip]) -> Iterator[Region]:
    patched = [aid for aid in find_aids(canvas) if not any(strip.holds(*aid.bounds.centre) for strip in barcodes)]
    lettering: dict[Aid, Rows] = {aid: [] for aid in patched}
    for rows in labels:
        if aid := aid_bearing(canvas, [run.strip for row in rows for run in row], text_of(rows), patched):
            if aid in patched or sum(run.legibility for row in rows for run in row) > 3:  # or else a dark leaf
                lettering.setdefault(aid, []).extend(rows)
        else:
            yield _region(canvas, rows)
    wholes = merged(list(lettering))
    for whole in dict.fromkeys(wholes.values()):
        rows = [row for aid in lettering if wholes[aid] == whole for row in lettering[aid]]
        yield _region(canvas, rows, whole.kind, whole.bounds)


def _region(canvas: Canvas, rows: Rows, kind: LabelKind | None = None, *more: Rect) -> Region:
    lines = [[run.line(canvas) for run in row] for row in rows]
    box = canvas.box(Rect.union([*more, *(run.strip.bounds for row in rows for run in row)]))
    return Region(lines, box, rows[0][0].strip.rotation if rows else 0, kind)


def _distance_down(region: Region, rotation: int) -> float:
    left, top, right, bottom = region.box or (0, 0, 0, 0)
    return {0: top, 90: -right, 180: -bottom, 270: left}[rotation]
