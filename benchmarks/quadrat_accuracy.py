"""F1 of each way to survey a plot, on mosaics of a set's test photos, with a head fitted on its training photos.

python -m benchmarks.quadrat_accuracy FIELD_PHOTOS_FOLDER [--mosaics 21]
"""

import argparse
import io
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from benchmarks.quadrat_mosaics import mosaic
from vasculum.api.quadrats import QuadratOptions
from vasculum.images import open_image
from vasculum.quadrats.head import REFERENCE_TILING
from vasculum.quadrats.scoring import f1
from vasculum.quadrats.survey import survey
from vasculum.tables import read_table
from vasculum.wire import Vectors
from vasculum_embedder.models import find_model
from vasculum_embedder.quadrats.features import QuadratSettings, TileEncoder
from vasculum_search.analysis.species_head import fit_species_head

THRESHOLDS = (0.0001, 0.0003, 0.001, 0.003, 0.01, 0.02, 0.04, 0.07, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95)
WAYS: dict[str, dict[str, Any]] = {
    "one downscaled pass": {"scales": [1]},
    "one downscaled pass, no JPEG step": {"scales": [1], "jpeg_quality": 0},
    "91 tiles, max": {},
    "91 tiles, max, top 1 a tile": {"top_per_tile": 1},
    "91 tiles, mean": {"pooling": "mean"},
    "91 tiles, quantile": {"pooling": "quantile"},
    "14 tiles, max": {"scales": [1, 2, 3]},
    "single pass, global": {"mode": "global"},
    "single pass, window": {"mode": "window"},
    "single pass, hybrid": {"mode": "hybrid"},
    "91 tiles, max, no JPEG step": {"jpeg_quality": 0},
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--mosaics", type=int, default=21)
    arguments, settings = parser.parse_args(), QuadratSettings()
    encoder = TileEncoder(find_model(settings.quadrat_encoder, settings), settings)
    rows = list(read_table(arguments.folder / "specimens.csv"))
    train, test = (
        [(arguments.folder / row["file"], row["scientificName"]) for row in rows if row["split"] == split]
        for split in ("train", "test")
    )
    references = [encoder.features(open_image(file, settings.max_pixels), REFERENCE_TILING).rows for file, _ in train]
    head = fit_species_head(Vectors(encoder.space, np.concatenate(references)), [name for _, name in train])
    plots = []
    for seed in range(arguments.mosaics):
        image, truth = mosaic(test, seed)
        image.save(file := io.BytesIO(), "JPEG", quality=95)
        plots.append((open_image(file.getvalue(), settings.max_pixels), truth))
    print(f"{'':36}{'F1':>6}{'at its best threshold':>24}")
    for name, way in WAYS.items():
        features = [(encoder.features(image, QuadratOptions(**way)), truth) for image, truth in plots]
        scores = {}
        for threshold in (None, *THRESHOLDS):
            options = QuadratOptions(**way, threshold=threshold)
            lists = [({seen.name for seen in survey(head, each, options).species}, truth) for each, truth in features]
            scores[threshold] = fmean(f1(found, truth) for found, truth in lists)
        best = max(THRESHOLDS, key=scores.__getitem__)
        print(f"{name:36}{scores[None]:6.3f}{scores[best]:14.3f} at {best:g}", flush=True)


if __name__ == "__main__":
    main()
