"""Turns transcribed sheets into pictures with targets. The pictures are kept, so that a run resumes at once."""

import hashlib
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path

from PIL import Image
from pydantic import TypeAdapter

from vasculum.drafts import draft_of
from vasculum.images import ImageSource, Pixels, open_image
from vasculum.reading import ReadingOptions
from vasculum_reader.engines.donut.network.layout import LABELS, SHEETS
from vasculum_reader.engines.donut.training.recipe import Recipe
from vasculum_reader.engines.donut.training.screening import Target, screen, written_fields
from vasculum_reader.engines.pictures import crop_labels, is_one_label, written_labels
from vasculum_reader.engines.settings import EngineSettings
from vasculum_reader.evaluation.truth import Transcribed
from vasculum_reader.reader import Reader


@dataclass(frozen=True)
class Example:
    target: Target
    view: str
    file: str = ""
    """A picture in the folder of examples."""
    text: str = ""
    """With no file: the label to draw, afresh each time."""


@dataclass(frozen=True)
class Prepared:
    """What one sheet gave."""

    examples: list[Example]
    left_out: dict[str, str] = field(default_factory=dict)
    unchecked: dict[str, str] = field(default_factory=dict)


_STORED = TypeAdapter(Prepared)


class Preparer:
    def __init__(self, recipe: Recipe, folder: Path, settings: EngineSettings) -> None:
        self._recipe, self._folder, self._settings = recipe, folder, settings
        self._longest = max(recipe.width, recipe.height)

    @cached_property
    def _reader(self) -> Reader:
        return Reader(self._settings.model_copy(update={"engine": "ocr"}))

    def prepare(self, sheet: Transcribed) -> Prepared:
        fields = written_fields(sheet.record)
        if not fields:
            return Prepared([])
        if sheet.image is None:
            return Prepared([Example(Target(fields), LABELS, text=sheet.text)])
        inputs = (sheet.name, fields, self._longest, self._recipe.views, self._recipe.screen)
        return self._once(inputs, partial(self._cut_up, sheet.image, fields))

    def made_up(self, count: int, sheets: Sequence[Transcribed]) -> list[Example]:
        """Kept too: every process of a run, and every resumption, must see the same labels."""
        seed = self._recipe.seed
        inputs = (count, seed, [sheet.record for sheet in sheets])
        return self._once(inputs, lambda _: Prepared(_made_up(count, sheets, seed))).examples if count else []

    def _once(self, inputs: object, make: Callable[[str], Prepared]) -> Prepared:
        stored = self._folder / f"{fingerprint(inputs)}.json"
        if not stored.exists():
            with draft_of(stored) as draft:
                draft.write_bytes(_STORED.dump_json(make(stored.stem)))
        return _STORED.validate_json(stored.read_bytes())

    def _cut_up(self, source: Callable[[], ImageSource], fields: dict[str, str], name: str) -> Prepared:
        image, recipe, longest = open_image(source(), self._settings.max_pixels), self._recipe, self._longest
        if recipe.views == SHEETS and not recipe.screen:
            return Prepared([self._keep(image.pixels(longest), Target(fields), SHEETS, name)])
        page = self._reader.scanner.scan(image)
        reading = self._reader.interpreter.interpret(page, ReadingOptions())
        labels = written_labels(reading.labels)
        screened = screen(fields, page, reading, labels)
        sheet, examples = screened.sheet if recipe.screen else Target(fields), []
        if is_one_label(reading.labels):
            examples.append(self._keep(image.pixels(longest), sheet, LABELS, name))
        else:
            if recipe.views != LABELS:
                examples.append(self._keep(image.pixels(longest), sheet, SHEETS, name))
            if recipe.views != SHEETS:
                crops = enumerate(zip(crop_labels(image, labels, longest), screened.labels, strict=True))
                examples += [self._keep(crop, to, LABELS, f"{name}-{n}") for n, (crop, to) in crops if to.fields]
        useful = [example for example in examples if example.target.fields]
        return Prepared(useful, screened.left_out, screened.unchecked) if recipe.screen else Prepared(useful)

    def _keep(self, pixels: Pixels, target: Target, view: str, name: str) -> Example:
        picture = Image.fromarray(pixels)
        picture.thumbnail((self._longest, self._longest))
        picture.save(self._folder / f"{name}.jpg", quality=95)
        return Example(target, view, f"{name}.jpg")


def fingerprint(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()


def _made_up(count: int, sheets: Sequence[Transcribed], seed: int) -> list[Example]:
    """Labels from the synthetic generator, filled with the collection's own names and places.

    A term that the collection never transcribes is not taught, or the model would get two answers to one question.
    """
    from vasculum_reader.synthetic import Material, make_label

    material, chance = Material(sheet.record for sheet in sheets), random.Random(seed)
    terms = {term for sheet in sheets for term in written_fields(sheet.record)}
    examples = []
    for label in (make_label(material, chance) for _ in range(count)):
        fields = written_fields(label.fields)
        if terms:
            reworded = {"verbatimEventDate", "verbatimElevation"}  # the generator gives these as words only
            fields = {term: text for term, text in fields.items() if term in terms | reworded}
        examples.append(Example(Target(fields), LABELS, text=label.text))
    return examples
