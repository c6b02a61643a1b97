"""Each way to survey a plot, on mosaics of a set's test photos, with heads fitted on its training photos.

python -m benchmarks.quadrat_accuracy FIELD_PHOTOS_FOLDER [--mosaics 21]

F1 is with a head that knows every species. Precision and recall are with a third of the species left out of the
references, each third in turn. "False" is the species reported for each mosaic by a head that knows none in it.
"""

import argparse
import tempfile
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from benchmarks.quadrat_mosaics import mosaic
from vasculum.api.quadrats import QuadratOptions
from vasculum.quadrats.head import REFERENCE_TILING, SpeciesHead
from vasculum.quadrats.scoring import f1
from vasculum.quadrats.survey import survey
from vasculum.tables import read_table
from vasculum.wire import Vectors
from vasculum_embedder.quadrats.features import QuadratSettings, load_tile_encoder
from vasculum_search.analysis.species_head import fit_species_head

WAYS: dict[str, dict[str, Any]] = {
    "one downscaled pass": {"scales": [1]},
    "91 tiles, max": {},
    "91 tiles, max, threshold 0.1": {"threshold": 0.1},
    "91 tiles, mean": {"pooling": "mean"},
    "91 tiles, quantile": {"pooling": "quantile"},
    "46 tiles, max": {"scales": [1, 3, 6]},
    "14 tiles, max": {"scales": [1, 2, 3]},
    "single pass, global": {"mode": "global"},
    "single pass, window": {"mode": "window"},
    "single pass, hybrid": {"mode": "hybrid"},
    "91 tiles, max, no JPEG step": {"jpeg_quality": 0},
}


def listed(head: SpeciesHead, features: Vectors, options: QuadratOptions) -> set[str]:
    return {seen.name for seen in survey(head, features, options).species}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--mosaics", type=int, default=21)
    arguments, encoder = parser.parse_args(), load_tile_encoder(None, QuadratSettings())
    rows = list(read_table(arguments.folder / "specimens.csv"))
    train, test = (
        [(arguments.folder / row["file"], row["scientificName"]) for row in rows if row["split"] == split]
        for split in ("train", "test")
    )
    references = np.concatenate([encoder.features(file, REFERENCE_TILING).rows for file, _ in train])

    def head_without(species: set[str]) -> SpeciesHead:
        kept = [index for index, (_, name) in enumerate(train) if name not in species]
        return fit_species_head(Vectors(encoder.space, references[kept]), [train[index][1] for index in kept])

    complete = head_without(set())
    partial = [head_without(set(complete.names[third::3])) for third in range(3)]
    with tempfile.TemporaryDirectory() as folder:
        plots = []
        for seed in range(arguments.mosaics):
            image, truth = mosaic(test, seed)
            image.save(file := Path(folder, f"{seed}.jpg"), quality=95)
            plots.append((file, truth, head_without(truth)))
        print(f"{'':30}{'F1':>7}{'precision':>11}{'recall':>8}{'false':>7}")
        for name, way in WAYS.items():
            options, scores, false, right, reported, known = QuadratOptions(**way), [], [], 0, 0, 0
            for file, truth, stranger in plots:
                features = encoder.features(file, options)
                scores.append(f1(listed(complete, features, options), truth))
                false.append(len(listed(stranger, features, options)))
                for head in partial:
                    found = listed(head, features, options)
                    right, reported = right + len(found & truth), reported + len(found)
                    known += len(truth.intersection(head.names))
            print(
                f"{name:30}{fmean(scores):7.3f}{right / max(reported, 1):11.3f}{right / known:8.3f}{fmean(false):7.2f}"
            )


if __name__ == "__main__":
    main()
