"""The whole training: synthetic sheets first, then real ones, then confidence from herbaria held out in turn."""

import copy
import random
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

import torch

from vasculum.errors import BadInput
from vasculum.settings import Settings
from vasculum.tables import read_table
from vasculum_reader.names.checklist import Checklist, LatestChecklist
from vasculum_reader.synthetic import Material
from vasculum_reader.text.interpreter import CONFIDENCE_FILE, SHIPPED_MODEL, TAGGER_FILE
from vasculum_reader.text.tagger import Tagger
from vasculum_reader.training.calibration import Outcome, analysis_of, calibrate, outcomes
from vasculum_reader.training.examples import Example, real_examples, synthetic_examples
from vasculum_reader.training.network import Network, fit
from vasculum_reader.training.transcriptions import Transcription

SHEETS_FROM_SCRATCH, SHEETS_TO_TUNE = 80_000, 5_000
_SCRATCH_RATE, _TUNING_RATE = 3e-3, 4e-4
_REAL_PASSES = 2
_SYNTHETIC_PER_REAL = 1
"""Synthetic sheets stay in the mix, so that the tagger keeps the languages and layouts that the real ones lack."""
_FEWEST_HERBARIA = 3


@dataclass
class Trainer:
    material: Material
    checklist: Checklist | None
    report: Callable[[str, float], None] = lambda step, done: None
    seed: int = 0

    @classmethod
    def with_records(cls, sources: Sequence[Path], settings: Settings) -> "Trainer":
        """Tables of records, or folders of them, and the installed checklist."""
        tables = [
            file for source in sources for file in (sorted(source.glob("[!.]*.*")) if source.is_dir() else [source])
        ]
        checklist = LatestChecklist(settings.data_dir).get()
        material = Material((record for table in tables for record in read_table(table)), checklist)
        if sources and not material.from_records:
            raise BadInput("The records have no column such as locality, habitat, recordedBy or scientificName.")
        return cls(material, checklist)

    def train(self, folder: Path, count: int, real: Sequence[Transcription], from_scratch: bool) -> None:
        """Writes the tagger, and its confidence model too where the real sheets come from enough herbaria."""
        folder.mkdir(parents=True, exist_ok=True)
        network = self.pretrained(count, from_scratch)
        known = self.held_out_outcomes(dict(self.held_out(network, real)), real) if _can_calibrate(real) else {}
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            self.tuned(network, real, "Real sheets").save(Path(scratch, TAGGER_FILE))
            Path(scratch, TAGGER_FILE).replace(folder / TAGGER_FILE)
        if known:
            calibrate(chain(*known.values())).save(folder / CONFIDENCE_FILE)

    def pretrained(self, count: int, from_scratch: bool) -> Network:
        torch.manual_seed(self.seed)
        network = Network() if from_scratch else Network.load(SHIPPED_MODEL / TAGGER_FILE)
        rate = _SCRATCH_RATE if from_scratch else _TUNING_RATE
        fit(network, self._synthetic(self.seed), count, rate, lambda done: self.report("Synthetic sheets", done))
        return network

    def tuned(self, network: Network, real: Sequence[Transcription], step: str) -> Network:
        torch.manual_seed(self.seed)
        examples = list(real_examples(real, self.checklist)) * _REAL_PASSES
        examples += islice(self._synthetic(self.seed + 1), len(examples) * _SYNTHETIC_PER_REAL)
        random.Random(self.seed).shuffle(examples)
        network = copy.deepcopy(network)
        fit(network, examples, len(examples), _TUNING_RATE, lambda done: self.report(step, done))
        return network

    def held_out(self, network: Network, real: Sequence[Transcription]) -> Iterator[tuple[str, Tagger]]:
        """For each herbarium, a tagger that has seen the sheets of the others only."""
        for herbarium in sorted({sheet.herbarium for sheet in real}):
            others = [sheet for sheet in real if sheet.herbarium != herbarium]
            yield herbarium, Tagger(self.tuned(network, others, f"Without {herbarium}").packed())

    def held_out_outcomes(
        self, taggers: Mapping[str, Tagger], real: Sequence[Transcription]
    ) -> dict[str, list[Outcome]]:
        """By herbarium, with the checklist and without."""
        known: dict[str, list[Outcome]] = {herbarium: [] for herbarium in taggers}
        for sheet in real:
            for checklist in (self.checklist, None):
                known[sheet.herbarium] += outcomes(analysis_of(sheet, taggers[sheet.herbarium], checklist), sheet)
        return known

    def _synthetic(self, seed: int) -> Iterator[Example]:
        return synthetic_examples(self.material, self.checklist, random.Random(seed))


def _can_calibrate(real: Sequence[Transcription]) -> bool:
    return _FEWEST_HERBARIA <= len({sheet.herbarium for sheet in real}) <= 20 and len(real) >= 200
