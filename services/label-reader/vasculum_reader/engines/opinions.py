"""Asks the configured engines about a sheet that the default engine has read."""

from collections.abc import Sequence

from vasculum.errors import BadInput
from vasculum.images import SourceImage
from vasculum.reading import Reading, ReadingOptions
from vasculum.settings import Settings
from vasculum_reader.engines.fields import WRITTEN_TERMS, Engine, Fields, interpret, value
from vasculum_reader.engines.merging import merge
from vasculum_reader.engines.settings import EngineSettings
from vasculum_reader.engines.support import is_legible, support, text_within
from vasculum_reader.page import Line, Page
from vasculum_reader.text import Interpreter

UNSUPPORTED = 0.7
"""The most confidence for a value that the label's text does not bear out."""


class SecondOpinions:
    def __init__(self, settings: Settings, interpreter: Interpreter) -> None:
        own = EngineSettings(**dict(settings))
        self._interpreter, self._merges, self._engines = interpreter, own.engine == "merged", _engines(own)

    def ready(self) -> bool:
        return all(engine.ready() for engine in self._engines)

    def revise(self, image: SourceImage, page: Page, default: Reading, options: ReadingOptions) -> Reading:
        reading = default
        for engine in self._engines:
            transcript = engine.transcribe(image, page, default)
            reading = reading.model_copy(update={"warnings": [*reading.warnings, *transcript.warnings]})
            if not transcript.labels:
                continue
            labels = [_credible(each, page, default) if self._merges else each for each in transcript.labels]
            second = interpret(self._interpreter, labels, options)
            ceilings = self._ceilings(labels, second, page, options)
            second.confidence = {term: min(second.confidence[term], ceilings[term]) for term in second.record}
            reading = merge(reading, second, engine.name, ceilings) if self._merges else _alone(second, reading)
        return reading

    def _ceilings(
        self, labels: Sequence[Fields], second: Reading, page: Page, options: ReadingOptions
    ) -> dict[str, float]:
        """A model that writes fluently is sure of its inventions too, so only the label's text can make a term sure."""
        perfect = [{term: value(line.text, 1, line.box) for term, line in each.items()} for each in labels]
        borne_out = [{term: line for term, line in each.items() if _support(line, page) == 1} for each in perfect]
        best, seen = (interpret(self._interpreter, each, options) for each in (perfect, borne_out))
        return {
            term: min(best.confidence.get(term, 0), 1 if seen.record.get(term) == found else UNSUPPORTED)
            for term, found in second.record.items()
        }


def _support(line: Line, page: Page) -> float:
    return support(line.text, text_within(page, line.box))


def _credible(fields: Fields, page: Page, default: Reading) -> Fields:
    """Words that are mostly missing from a label that was read well are invented."""
    return {
        term: line
        for term, line in fields.items()
        if term not in WRITTEN_TERMS or _support(line, page) >= 0.5 or not is_legible(page, default, line.box)
    }


def _alone(second: Reading, default: Reading) -> Reading:
    """The engine's fields, on the labels and text that the default engine found."""
    history = [each.model_copy(update={"label": None}) for each in second.identifications]
    seen = {part: getattr(default, part) for part in ("labels", "barcodes", "text")}
    warnings = list(dict.fromkeys([*default.warnings, *second.warnings]))
    return second.model_copy(update={**seen, "identifications": history, "warnings": warnings})


def _engines(settings: EngineSettings) -> list[Engine]:
    engines: list[Engine] = []
    if settings.donut_checkpoint and settings.engine in ("merged", "donut"):
        from vasculum_reader.engines.donut.engine import DonutEngine

        engines.append(DonutEngine(settings.donut_checkpoint, settings))
    if settings.vlm_url and settings.engine in ("merged", "vision-language"):
        from vasculum_reader.engines.vision_language import VisionLanguageEngine

        engines.append(VisionLanguageEngine(settings))
    needed = {"donut": "VASCULUM_DONUT_CHECKPOINT", "vision-language": "VASCULUM_VLM_URL"}
    if not engines and settings.engine in needed:
        raise BadInput(f"The {settings.engine} engine needs {needed[settings.engine]}.")
    return engines
