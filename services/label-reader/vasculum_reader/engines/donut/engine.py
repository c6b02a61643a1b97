"""The Donut engine: shows a checkpoint the sheet and its labels, in this process or on Triton."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from vasculum.errors import BadInput
from vasculum.images import Pixels, SourceImage
from vasculum.reading import Box, Reading
from vasculum.runners.batching import Batcher
from vasculum_reader.engines.donut.canvas import fit
from vasculum_reader.engines.donut.checkpoint import find_checkpoint, loading
from vasculum_reader.engines.donut.network.answer import Written, unpack
from vasculum_reader.engines.donut.network.layout import LABELS, SHEETS, read_layout
from vasculum_reader.engines.fields import ENGINE_TERMS, HER_T_KEYS, Fields, Transcript, value
from vasculum_reader.engines.pictures import crop_labels, is_one_label, written_labels
from vasculum_reader.engines.settings import EngineSettings
from vasculum_reader.page import Page

TRITON_MODEL = "donut"
_FAULTS = {"loop": "repeated itself in", "length": "ran out of tokens in"}


class DonutEngine:
    name = "Donut"
    ready: Callable[[], bool]
    _read: Callable[[Sequence[Pixels]], list[list[Written]]]

    def __init__(self, checkpoint: str, settings: EngineSettings) -> None:
        self._terms = {term: term for term in ENGINE_TERMS} | HER_T_KEYS | settings.donut_keys
        if unknown := sorted(set(self._terms.values()) - set(ENGINE_TERMS)):
            raise BadInput(f"VASCULUM_DONUT_KEYS names {unknown[0]}; the terms are {', '.join(ENGINE_TERMS)}.")
        folder = find_checkpoint(checkpoint)
        with loading(checkpoint):
            self._layout = read_layout(folder)
            if settings.triton_url:
                self._use_triton(settings.triton_url)
            else:
                self._use_torch(folder, settings.donut_batch)

    def _use_torch(self, folder: Path, batch: int) -> None:
        from vasculum_reader.engines.donut.network.model import Donut

        donut = Donut.load(folder)
        if not self._terms.keys() & donut.keys:
            raise ValueError(f"map its keys ({', '.join(donut.keys)}) to terms in VASCULUM_DONUT_KEYS")
        self._read, self.ready = Batcher("donut", donut.read, batch).run, lambda: True

    def _use_triton(self, url: str) -> None:
        from vasculum.runners.triton import TritonRunner

        runner = TritonRunner(url, TRITON_MODEL)

        def read(pictures: Sequence[Pixels]) -> list[list[Written]]:
            with ThreadPoolExecutor(len(pictures)) as pool:  # Triton makes the batches
                return list(pool.map(lambda picture: unpack(runner.run(picture[None])[0][0]), pictures))

        self._read, self.ready = read, runner.ready

    def transcribe(self, image: SourceImage, page: Page, reading: Reading) -> Transcript:
        layout, longest = self._layout, max(self._layout.width, self._layout.height)
        labels = written_labels(reading.labels) if LABELS in layout.views and not is_one_label(reading.labels) else []
        pictures, boxes = crop_labels(image, labels, longest), [label.box for label in labels]
        if SHEETS in layout.views or not labels:
            pictures, boxes = [*pictures, image.pixels(2 * longest)], [*boxes, None]
        transcript = Transcript()
        for answer, box in zip(self._read([fit(picture, layout) for picture in pictures]), boxes, strict=True):
            fields = self._fields(answer, box, transcript.warnings)
            if box is None:  # a label, seen larger, is the better witness
                fields = {term: fields[term] for term in fields if not any(term in each for each in transcript.labels)}
            transcript.labels.append(fields)
        return transcript

    def _fields(self, answer: Sequence[Written], box: Box | None, warnings: list[str]) -> Fields:
        known = [(self._terms[written.key], written) for written in answer if written.key in self._terms]
        faults = (
            f"Donut {_FAULTS[each.fault]} {term}, and its value was left out." for term, each in known if each.fault
        )
        warnings.extend(fault for fault in faults if fault not in warnings)
        return {term: value(each.text, each.probability, box) for term, each in known if each.text and not each.fault}
