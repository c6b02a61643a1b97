"""From a recipe and pictures to a model folder."""

import copy
import hashlib
import json
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from safetensors.torch import save
from torch.optim.swa_utils import update_bn
from torch.utils.data import default_collate

from vasculum.errors import BadInput, Conflict
from vasculum.training import History, Plan, Task, train
from vasculum.training.batches import on_device
from vasculum_embedder.models import PREPROCESSING_FILE, Model
from vasculum_embedder.sheets import Sheet
from vasculum_embedder.training.objectives import Autoencoder, Classifier, Objective, SimClr, Triplet, TripletChooser
from vasculum_embedder.training.pictures import ContrastiveCrop, Examples, as_served, lightly_varied
from vasculum_embedder.training.recipes import Recipe

RUN_FOLDER = "training"
_ENOUGH_TO_VALIDATE = 200  # with fewer sheets, a tenth of them would pick the best epoch by chance
_STATISTICS_SHEETS, _STATISTICS_BATCH = 60, 10


def check_can_train(start: Model, out: Path) -> None:
    if isinstance(start.weights, Path) and start.weights.resolve() == out.resolve():
        raise Conflict(f"{out} holds the starting weights. Choose another folder for the result.")
    if (out / "config.json").exists() and not (out / RUN_FOLDER).exists():
        raise Conflict(f"{out} already holds a model. Choose another folder.")


def train_encoder(
    recipe: Recipe, start: Model, pictures: Sequence[tuple[Sheet, Path]], out: Path, workers: int
) -> History:
    labels = [sheet.fact(recipe.label) if recipe.label else "" for sheet, _ in pictures]
    names, classes = (each.tolist() for each in np.unique(labels, return_inverse=True))
    training, held_out = _examples(recipe, [file for _, file in pictures], classes)
    on_gpu = torch.cuda.is_available()
    plan = Plan(
        **recipe.model_dump(include={"epochs", "learning_rate", "weight_decay", "patience", "seed"}),
        batch_size=recipe.batch_size or (recipe.gpu_batch_size if on_gpu else recipe.cpu_batch_size),
        loader_workers=workers if on_gpu else 0,
        cpu_bf16=torch.cpu._is_avx512_bf16_supported(),
    )
    contents = json.dumps([[sheet.version for sheet, _ in pictures], labels])
    task = Task(
        _objective(recipe, start, len(names)),
        training,
        loss=lambda objective, batch: objective.loss(*batch),
        save=partial(_save, recipe=recipe, class_names=names, out=out, training=training),
        validate=partial(_mean_score, examples=held_out, batch_size=plan.batch_size) if held_out else None,
        identity={
            **recipe.model_dump(exclude={*Plan.model_fields, "start"}),
            "starting weights": start.weights_id,
            "images or labels": hashlib.sha256(contents.encode()).hexdigest(),
        },
    )
    return train(task, plan, out / RUN_FOLDER)


def _examples(recipe: Recipe, files: list[Path], classes: list[int]) -> tuple[Examples, Examples]:
    share = 0.1 * (len(files) >= _ENOUGH_TO_VALIDATE) if recipe.validation is None else recipe.validation
    order = np.random.default_rng(recipe.seed).permutation(len(files))
    held_out, used = (part.tolist() for part in np.split(order, [round(share * len(files))]))
    if len(used) < 2:
        raise BadInput(f"Training needs at least two images{f' with a {recipe.label}' if recipe.label else ''}.")
    if recipe.label and len({classes[index] for index in used}) < 2:
        raise BadInput(f"Every sheet has the same {recipe.label}. Name another column with --label.")
    if recipe.patience and not held_out:
        raise BadInput("--patience needs sheets to validate on. Set --validation.")
    if recipe.method == "simclr":
        training = Examples(files, classes, used, _twice, ContrastiveCrop(recipe.crop_share, recipe.crop_size))
        return training, replace(training, sheets=held_out)
    companions: Callable[[int], list[int]] = TripletChooser(classes, used) if recipe.method == "triplet" else _once
    training = Examples(files, classes, used, companions, lightly_varied)
    return training, replace(training, sheets=held_out, vary=as_served)


def _once(index: int) -> list[int]:
    return [index]


def _twice(index: int) -> list[int]:
    return [index, index]


def _objective(recipe: Recipe, start: Model, class_count: int) -> Objective:
    transformers.logging.set_verbosity_error()  # it would report the ImageNet classifier that is left off
    transformers.logging.disable_progress_bar()
    backbone = transformers.ResNetModel.from_pretrained(start.folder())
    torch.manual_seed(recipe.seed)
    match recipe.method:
        case "simclr":
            return SimClr(backbone, start.channels, recipe.temperature)
        case "triplet":
            return Triplet(backbone)
        case "autoencoder":
            return Autoencoder(backbone, start.channels)
        case "classifier":
            return Classifier(backbone, start.channels, class_count)


def _batches(examples: Examples, size: int, objective: Objective) -> Iterator[Any]:
    device = next(objective.parameters()).device
    for positions in np.array_split(range(len(examples)), -(-len(examples) // size)):
        yield on_device(default_collate([examples[position] for position in positions]), device)


def _mean_score(objective: Objective, examples: Examples, batch_size: int) -> float:
    batches = _batches(examples, batch_size, objective)
    return sum(objective.score(pictures, classes).item() * len(classes) for pictures, classes in batches) / len(
        examples
    )


def _fitted_to_whole_sheets(objective: Objective, training: Examples) -> Objective:
    """Batch normalisation has learnt the statistics of recoloured crops, and will be served whole sheets."""
    sheets = replace(training, sheets=training.sheets[:_STATISTICS_SHEETS], companions=_once, vary=as_served)
    fitted = copy.deepcopy(objective)
    update_bn(_batches(sheets, _STATISTICS_BATCH, fitted), fitted)
    return fitted


def _save(objective: Objective, recipe: Recipe, class_names: list[str], out: Path, training: Examples) -> None:
    if recipe.method == "simclr":
        objective = _fitted_to_whole_sheets(objective, training)
    with tempfile.TemporaryDirectory(dir=out / RUN_FOLDER) as name:
        scratch = Path(name)
        objective.backbone.config.save_pretrained(scratch)
        (scratch / PREPROCESSING_FILE).write_text(recipe.preprocessing.model_dump_json(indent=2), encoding="utf-8")
        parts = {"model": objective.backbone}
        if recipe.method == "classifier":
            parts["classifier"] = objective.head
            (scratch / "classes.json").write_text(json.dumps(class_names), encoding="utf-8")
        for part, module in parts.items():
            tensors = {key: tensor.cpu().contiguous() for key, tensor in module.state_dict().items()}
            # save_file would make a file that only its owner can read, and a service runs as another user.
            (scratch / f"{part}.safetensors").write_bytes(save(tensors, {"format": "pt"}))
        # The weights go last: they are what makes a folder an encoder.
        for file in sorted(scratch.iterdir(), key=lambda file: file.name == "model.safetensors"):
            file.replace(out / file.name)
