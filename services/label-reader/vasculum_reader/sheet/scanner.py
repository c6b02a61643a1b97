"""From an image to a page, in the order of the work."""

from collections.abc import Sequence
from pathlib import Path

from vasculum.images import SourceImage
from vasculum.reading import Barcode, LabelKind
from vasculum.runners import Runner
from vasculum_reader.page import Line, Page, Region
from vasculum_reader.sheet import layout
from vasculum_reader.sheet.aids import Aid, find_aids, kind_by_wording, on_dark_ground
from vasculum_reader.sheet.barcodes import find_codes
from vasculum_reader.sheet.detector import Detector
from vasculum_reader.sheet.geometry import Canvas, Rect, Strip
from vasculum_reader.sheet.labels import read_label
from vasculum_reader.sheet.recogniser import Recogniser, Run

_LONGEST = 6000  # 330 dpi on a whole sheet: the smallest print is still read at full size


class Scanner:
    def __init__(self, detector: Runner, recogniser: Runner, classifier: Path) -> None:
        self._detector, self._recogniser = Detector(detector), Recogniser(recogniser, classifier)

    def scan(self, image: SourceImage) -> Page:
        canvas = Canvas(image.grey(_LONGEST))
        codes, aids = find_codes(canvas), find_aids(canvas)
        captions = [self._detector.captions(canvas, code.strip) for code in codes]
        taken = [code.strip for code in codes] + [strip for each in captions for strip in each]
        strips = [s for s in self._detector.find(canvas) if sum(s.share_in(other) for other in taken) < 0.4]
        regions, likely = [], 0
        for group in sorted(layout.group(canvas, strips), key=len, reverse=True):
            if runs := read_label(self._recogniser, canvas, group, likely):
                regions.append(_region(canvas, runs, _aid_kind(canvas, runs, aids)))
                likely = regions[0].rotation
        for code, group in zip(codes, captions, strict=True):
            runs = read_label(self._recogniser, canvas, group, likely) if group else []
            regions.append(_region(canvas, runs, "barcode", code.strip.bounds))
        regions += [_region(canvas, [], aid.kind, aid.bounds) for aid in aids]
        barcodes = [Barcode(text=c.text, format=c.format, box=canvas.box(c.strip.bounds)) for c in codes]
        return Page(sorted(regions, key=lambda region: (region.box or (0, 0))[1]), barcodes)


def _aid_kind(canvas: Canvas, runs: Sequence[Run], aids: Sequence[Aid]) -> LabelKind | None:
    strips = [run.strip for run in runs]
    worded = kind_by_wording([runs[index].text for row in layout.rows(strips) for index in row])
    for aid in aids:
        if 2 * sum(aid.bounds.holds(strip.x, strip.y) for strip in strips) > len(strips):
            return aid.kind
    return worded or ("ruler" if 2 * sum(on_dark_ground(canvas, strip) for strip in strips) > len(strips) else None)


def _region(canvas: Canvas, runs: Sequence[Run], kind: LabelKind | None, *more: Rect) -> Region:
    strips: list[Strip] = [run.strip for run in runs]
    lines = [Line(r.text, canvas.box(r.strip.bounds), r.certainties, r.offsets, r.likelihoods) for r in runs]
    rows = [[lines[index] for index in row] for row in layout.rows(strips)] if runs else []
    box = canvas.box(Rect.union([*more, *(strip.bounds for strip in strips)]))
    return Region(rows, box, strips[0].rotation if runs else 0, kind)
