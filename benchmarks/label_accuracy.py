"""Accuracy of the label reader on herbaria that neither its tagger nor its confidence model was trained on.

    python benchmarks/label_accuracy.py DATA/labels --records DATA/occurrences --scorer score_labels.py --cache DIR

Needs an imported checklist. The first run scans the images and trains on synthetic sheets, which takes a quarter of an
hour on one core. The cache keeps both; empty it after a change to the recogniser or the generator.
"""

import argparse
import pickle
import runpy
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from rich.console import Console
from rich.table import Table

from vasculum.images import ImageSource, open_image
from vasculum.settings import Settings
from vasculum_reader.page import Page
from vasculum_reader.reader import Reader
from vasculum_reader.text.assembly import assemble
from vasculum_reader.training.calibration import analysis_of, calibrate
from vasculum_reader.training.network import Network
from vasculum_reader.training.recipe import SHEETS_FROM_SCRATCH, Trainer
from vasculum_reader.training.transcriptions import Transcription, agrees, read_transcriptions

COLUMNS = ("accuracy", "wrong", "sure_precision", "sure_coverage", "ted_mean", "words", "scientificName")
# The lichen packets with a bare number for a barcode come from the same herbarium as ny-sheets.
SAME_HERBARIUM = {"lichen-labels": "ny-sheets"}


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("labels", type=Path, help="folder of sets, each with a truth.jsonl")
    parser.add_argument("--records", type=Path, required=True, help="folder of catalogue tables")
    parser.add_argument("--scorer", type=Path, required=True, help="score_labels.py")
    parser.add_argument("--cache", type=Path, required=True)
    return parser.parse_args()


def load_sets(labels: Path, cache_folder: Path) -> dict[Path, list[Transcription]]:
    settings = Settings()
    reader = cache(lambda: Reader(settings))

    def scan(image: ImageSource) -> Page:
        path = Path(str(image))
        kept = cache_folder / "pages" / path.parents[1].name / f"{path.stem}.pkl"
        if not kept.exists():
            kept.parent.mkdir(parents=True, exist_ok=True)
            kept.write_bytes(pickle.dumps(reader().scanner.scan(open_image(path, settings.max_pixels))))
        page: Page = pickle.loads(kept.read_bytes())
        return page

    folders = sorted(truth.parent for truth in labels.glob("*/truth.jsonl"))
    return {
        folder: [
            replace(s, herbarium=SAME_HERBARIUM.get(s.herbarium, s.herbarium))
            for s in read_transcriptions(folder, scan)
        ]
        for folder in folders
    }


def print_scores(scorer: Path, folders: Sequence[Path], runs: Mapping[str, Mapping[str, Any]]) -> None:
    """`runs` holds each run's readings by the sheet's name."""
    tool: dict[str, Callable[..., Any]] = runpy.run_path(str(scorer))
    table = Table("Set", "Run", *COLUMNS, box=None)
    for run, readings in runs.items():
        for folder in folders:
            scores = tool["score"](tool["lines"](folder / "truth.jsonl"), readings)
            table.add_row(folder.name, run, *(f"{scores[c]:.3f}" if scores[c] is not None else "" for c in COLUMNS))
    Console(width=140).print(table)


def print_calibration(sheets: Sequence[Transcription], readings: Mapping[str, Any]) -> None:
    terms = "scientificName recordedBy recordNumber eventDate countryCode stateProvince county locality catalogNumber"
    pairs = np.array(
        [
            (readings[sheet.name]["confidence"][term], right)
            for sheet in sheets
            for term in (*terms.split(), "minimumElevationInMeters", "decimalLatitude")
            if (right := agrees(term, readings[sheet.name]["record"], sheet.record)) is not None
        ]
    )
    for low, high in ((0.5, 0.7), (0.7, 0.9), (0.9, 0.97), (0.97, 1.01)):
        band = pairs[(low <= pairs[:, 0]) & (pairs[:, 0] < high)]
        print(
            f"from {low:.2f}: {len(band):4} values, confidence {band[:, 0].mean():.3f}, right {band[:, 1].mean():.3f}"
        )


def main() -> None:
    given = arguments()
    sets = load_sets(given.labels, given.cache)
    real = list(chain(*sets.values()))
    trainer = Trainer.with_records([given.records], Settings())
    if not trainer.checklist:
        raise SystemExit("Import a checklist first: vasculum names import FILE")
    synthetic = given.cache / "synthetic.npz"
    if not synthetic.exists():
        trainer.pretrained(SHEETS_FROM_SCRATCH, from_scratch=True).save(synthetic)
    taggers = dict(trainer.held_out(Network.load(synthetic), real))
    known = trainer.held_out_outcomes(taggers, real)
    calibrators = {name: calibrate(chain(*(known[other] for other in known if other != name))) for name in known}
    runs = {
        run: {
            sheet.name: assemble(
                analysis_of(sheet, taggers[sheet.herbarium], checklist), calibrators[sheet.herbarium].confidence
            ).model_dump()
            for sheet in real
        }
        for run, checklist in (("checklist", trainer.checklist), ("no checklist", None))
    }
    print(f"Held out in turn: {', '.join(taggers)}")
    print_scores(given.scorer, list(sets), runs)
    print_calibration(real, runs["checklist"])


if __name__ == "__main__":
    main()
