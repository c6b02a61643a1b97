"""Trains the head that finds the plant, and scores its masks by three-fold cross-validation.

python -m benchmarks.embed_plant_head PLANT_MASKS_FOLDER FIELD_PHOTOS_FOLDER [--write HEAD.safetensors]
"""

import argparse
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
import onnx
import torch
from PIL import Image
from safetensors.torch import save_file

from vasculum.images import Pixels
from vasculum.runners import Tensor
from vasculum.runners.openvino import OpenVinoRunner
from vasculum.tables import read_table
from vasculum_embedder.description import DINOV2_SMALL
from vasculum_embedder.graphs.builder import Checkpoint
from vasculum_embedder.graphs.dinov2 import Transformer
from vasculum_embedder.graphs.locator import CELLS, COLUMNS, HEIGHT, ROWS, WIDTH, patch_features
from vasculum_embedder.models import Network, download
from vasculum_embedder.plant import Plant
from vasculum_embedder.settings import EmbedderSettings

FOLDS, STEPS, PHOTOS, PATCHES_KEPT = 3, 4000, 60, 300
VARIATIONS = {"grey": 4, "colour": 14}  # the colour sheets are few, and more like those in use
draw = np.random.default_rng(0)


def shrunk(values: Tensor, width: int, height: int) -> Tensor:
    return cv2.resize(values, (width, height), interpolation=cv2.INTER_AREA)


def feature_reader() -> Callable[[Pixels], Tensor]:
    def graph() -> onnx.ModelProto:
        network = Transformer(Checkpoint.read(download(DINOV2_SMALL.repository, DINOV2_SMALL.revision)))
        network.graph.output("features", patch_features(network), [ROWS * COLUMNS, 2 * network.channels])
        return network.graph.model()

    runner = OpenVinoRunner(Network("plant-features", graph).file(EmbedderSettings()), 1)
    return lambda pixels: runner.run(shrunk(pixels, WIDTH, HEIGHT)[None])[0][0]


def varied(sheet: Pixels, mask: Tensor, grey: bool) -> tuple[Pixels, Tensor]:
    """Tinted, faded, unevenly lit, laid on a table and turned."""
    size = (WIDTH * 3 // 2, HEIGHT * 3 // 2)
    pixels, plant = shrunk(sheet, *size).astype(np.float32), shrunk(mask, *size)[..., None]
    if grey and draw.random() < 0.75:
        pixels *= 1 + plant * (draw.uniform([0.7, 0.85, 0.35], [1.3, 1.1, 0.8]) - 1)
    if draw.random() < 0.4:
        pixels += (np.percentile(pixels, 80, axis=(0, 1)) - pixels) * draw.uniform(0, 0.5) * plant
    light = cv2.resize(draw.uniform(0.8, 1.05, (3, 3)), size, interpolation=cv2.INTER_CUBIC)[..., None]
    pixels *= light * draw.uniform(0.85, 1.25) * draw.uniform(0.92, 1.05, 3)
    both = np.dstack([pixels.clip(0, 255), plant])
    if draw.random() < 0.4:
        table = draw.choice([draw.uniform(0, 90), draw.uniform(90, 255)]) * draw.uniform(0.85, 1, 3)
        top, bottom, left, right = draw.integers(0, size[0] // 3, 4).tolist()
        both = cv2.copyMakeBorder(both, top, bottom, left, right, cv2.BORDER_CONSTANT, value=[*table, 0])
    both = np.rot90(both, draw.choice([0, 0, 0, 1, 2, 3]))[:, :: draw.choice([1, -1])]
    return both[..., :3].astype(np.uint8), both[..., 3].copy()


def some_patches(features: Tensor, mask: Tensor) -> Tensor:
    """Rows of a patch's features followed by its cells' shares of plant."""
    cells = shrunk(mask, COLUMNS * CELLS, ROWS * CELLS).reshape(ROWS, CELLS, COLUMNS, CELLS).swapaxes(1, 2)
    return draw.permutation(np.hstack([features, cells.reshape(ROWS * COLUMNS, -1)]))[:PATCHES_KEPT].copy()


def fitted(examples: list[Tensor]) -> torch.nn.Module:
    torch.manual_seed(0)
    rows = torch.from_numpy(np.concatenate(examples))
    inputs = rows.shape[1] - CELLS**2
    head = torch.nn.Sequential(torch.nn.Linear(inputs, 128), torch.nn.ReLU(), torch.nn.Linear(128, CELLS**2))
    optimizer = torch.optim.AdamW(head.parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 3e-3, total_steps=STEPS)
    for _ in range(STEPS):
        batch = rows[torch.randint(len(rows), (512,))]
        optimizer.zero_grad()
        torch.nn.functional.binary_cross_entropy_with_logits(head(batch[:, :inputs]), batch[:, inputs:]).backward()
        optimizer.step()
        schedule.step()
    return head.requires_grad_(False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("masks", type=Path)
    parser.add_argument("photos", type=Path)
    parser.add_argument("--write", type=Path, help="save a head trained on every sheet")
    arguments, features = parser.parse_args(), feature_reader()

    sheets, examples = [], defaultdict(list)
    for number, row in enumerate(sorted(read_table(arguments.masks / "masks.csv"), key=lambda row: row["source"])):
        pixels, grey = np.asarray(Image.open(arguments.masks / row["file"]).convert("RGB")), row["source"] == "grey"
        mask = np.asarray(Image.open(arguments.masks / row["mask"]).convert("L")) > (128 if grey else 0)
        sheets.append((row["source"], pixels, mask, plain := features(pixels)))
        shares = mask.astype(np.float32)
        examples[number % FOLDS].append(some_patches(plain, shares))
        for other, its_mask in (varied(pixels, shares, grey) for _ in range(VARIATIONS[row["source"]] - 1)):
            examples[number % FOLDS].append(some_patches(features(other), its_mask))
    # A photo from the field counts as plant throughout, so that it is embedded whole.
    for row in [row for row in read_table(arguments.photos / "specimens.csv") if row["split"] == "train"][:PHOTOS]:
        photo = np.asarray(Image.open(arguments.photos / row["file"]).convert("RGB"))
        examples[FOLDS].append(some_patches(features(photo), np.ones((HEIGHT, WIDTH), np.float32)))

    overlaps = defaultdict(list)
    for fold in range(FOLDS):
        head = fitted([rows for other, part in examples.items() if other != fold for rows in part])
        for source, pixels, truth, plain in sheets[fold::FOLDS]:
            cells = head(torch.from_numpy(plain)).sigmoid().numpy().reshape(ROWS, COLUMNS, CELLS, CELLS)
            cells = cells.swapaxes(1, 2).reshape(ROWS * CELLS, -1)
            masks = cv2.resize(cells, truth.shape[::-1]) > 0.5, Plant(pixels, cells).mask()
            overlaps[source].append([(mask & truth).sum() / (mask | truth).sum() for mask in masks])
    print(f"{'held-out IoU':14}{'sheets':>7}{'head alone':>12}{'refined':>9}")
    for source, scores in overlaps.items():
        print(f"{source:14}{len(scores):7}{np.mean(scores, 0)[0]:12.3f}{np.mean(scores, 0)[1]:9.3f}")
    if arguments.write:
        save_file(fitted([rows for part in examples.values() for rows in part]).state_dict(), arguments.write)


if __name__ == "__main__":
    main()
