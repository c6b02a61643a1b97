"""From an image to a page, in the order of the work."""

from pathlib import Path

from vasculum.images import SourceImage
from vasculum.runners import Runner
from vasculum_reader.page import Line, Page, Region
from vasculum_reader.sheet import layout
from vasculum_reader.sheet.barcodes import find_barcodes
from vasculum_reader.sheet.detector import Detector
from vasculum_reader.sheet.geometry import Canvas, Rect
from vasculum_reader.sheet.recogniser import Recogniser


class Scanner:
    def __init__(self, detector: Runner, recogniser: Runner, classifier: Path) -> None:
        self._detector, self._recogniser = Detector(detector), Recogniser(recogniser, classifier)

    def scan(self, image: SourceImage) -> Page:
        canvas = Canvas(image.grey(6000))
        regions = []
        for strips in layout.group(self._detector.find(canvas)):
            runs = [run for strip in strips if (run := self._recogniser.read(canvas, strip)).certainty > 0.5]
            if runs:
                rows = [
                    [Line(r.text, canvas.box(r.strip.bounds), r.certainties, r.offsets, r.likelihoods) for r in row]
                    for row in layout.rows(runs)
                ]
                regions.append(Region(rows, canvas.box(Rect.union(run.strip.bounds for run in runs))))
        return Page(sorted(regions, key=lambda region: (region.box or (0, 0))[1]), find_barcodes(canvas))
