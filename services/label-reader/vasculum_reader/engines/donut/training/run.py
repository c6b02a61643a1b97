"""One training run, from transcribed sheets to a checkpoint that transformers and the Donut engine both load."""

import csv
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import torch
import transformers
from filelock import FileLock

from vasculum.errors import BadInput, Conflict, NotFound, TooLarge, UnsupportedMedia
from vasculum.parallel import in_order
from vasculum.tables import spreadsheet_safe
from vasculum.training import History, Plan, Task, train
from vasculum_reader.engines.donut.checkpoint import find_checkpoint
from vasculum_reader.engines.donut.network.layout import SHEETS, Layout
from vasculum_reader.engines.donut.network.model import fastest_type
from vasculum_reader.engines.donut.training.examples import Example, Prepared, Preparer, fingerprint
from vasculum_reader.engines.donut.training.feeding import Feed, collate, token_rows
from vasculum_reader.engines.donut.training.recipe import SCRATCH, Recipe
from vasculum_reader.engines.donut.training.rendering import can_render, find_typefaces
from vasculum_reader.engines.donut.training.starting import starting_point
from vasculum_reader.engines.settings import EngineSettings
from vasculum_reader.evaluation.truth import Transcribed

_LONGEST_TARGET = 768
_RATES = {"fine-tuning": 2.5e-5, "base": 3e-4, "tiny": 4e-3}


def train_donut(sheets: Sequence[Transcribed], recipe: Recipe, output: Path, say: Callable[[str], None]) -> History:
    """The best model so far lies in `output`, and all that resuming needs in its folder `training`."""
    work = output / "training"
    if output.is_dir() and any(output.iterdir()) and not work.is_dir():
        raise Conflict(f"{output} holds other files. Name a new folder.")
    if recipe.base != SCRATCH:
        find_checkpoint(recipe.base)  # fail now, not after hours of preparing
    typefaces = find_typefaces(recipe.fonts)
    (work / "examples").mkdir(parents=True, exist_ok=True)
    with FileLock(work / "preparing.lock"):  # under torchrun, the first process prepares for all
        preparer = Preparer(recipe, work / "examples", settings := EngineSettings())
        parts = _split(_prepare(sheets, preparer, settings.workers, work, say), preparer, recipe)
    learned, held_out = ([each for each in part if each.file or can_render(each.text, typefaces)] for part in parts)
    values = [value for example in learned for value in example.target.fields.values()]
    model, tokenizer = starting_point(recipe, {term for each in learned for term in each.target.fields}, values)
    longest = min(_LONGEST_TARGET, model.config.decoder.max_position_embeddings)
    learned = [example for example in learned if len(token_rows(example.target, tokenizer)[0]) <= longest]
    if not learned or not held_out:
        raise BadInput("Too little is left to train on. Give at least two usable sheets, or use --rendered.")
    say(f"Training on {len(learned)} pictures, validating on {len(held_out)}.")

    model.config.vasculum_views = [SHEETS] if recipe.views == SHEETS else sorted({each.view for each in learned})
    layout = Layout(recipe.width, recipe.height)
    feed = Feed(learned, work / "examples", typefaces, tokenizer, layout)
    plan = _plan(recipe)
    task = Task(
        model,
        feed,
        feed.loss,
        save=partial(save_checkpoint, tokenizer=tokenizer, layout=layout, folder=output),
        validate=partial(replace(feed, examples=held_out).score, batch_size=4 * recipe.batch_size),
        collate=collate,
        optimizers=partial(_muon, rate=plan.learning_rate) if recipe.base == SCRATCH else None,
        identity={**recipe.model_dump(include={"base", "geometry", "width", "height"}), "data": fingerprint(learned)},
    )
    return train(task, plan, work)


def save_checkpoint(model: Any, tokenizer: Any, layout: Layout, folder: Path) -> None:
    """A file at a time by renaming, so that an interruption cannot spoil the best model so far."""
    transformers.logging.disable_progress_bar()
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder) as draft:
        processor = transformers.DonutImageProcessorPil(size={"width": layout.width, "height": layout.height})
        for part in (model, tokenizer, processor):
            part.save_pretrained(draft)
        for file in Path(draft).iterdir():
            file.replace(folder / file.name)


def _prepare(
    sheets: Sequence[Transcribed], preparer: Preparer, workers: int, work: Path, say: Callable[[str], None]
) -> list[tuple[Transcribed, Prepared]]:
    prepared = []
    for sheet, outcome in in_order(preparer.prepare, sheets, workers):
        try:
            prepared.append((sheet, outcome.result()))
        except (NotFound, BadInput, TooLarge, UnsupportedMedia) as error:
            say(f"Skipped {sheet.name}: {error}")
        if sheet.image and len(prepared) % 500 == 499:
            say(f"Prepared {len(prepared) + 1} of {len(sheets)} sheets.")
    if sheets and not any(each.examples for _, each in prepared):
        raise BadInput("No sheet has both a usable image and a value that its labels show.")
    flags = [
        [sheet.name, term, value, outcome]
        for sheet, each in prepared
        for outcome, values in (("left out", each.left_out), ("kept unchecked", each.unchecked))
        for term, value in values.items()
    ]
    with (work / "not-on-label.csv").open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows(
            map(spreadsheet_safe, row) for row in [["sheet", "term", "value", "outcome"], *flags]
        )
    if flags:
        say(f"{len(flags)} values were not found on their sheets; see {work / 'not-on-label.csv'}.")
    return [(sheet, each) for sheet, each in prepared if each.examples]


def _split(
    prepared: Sequence[tuple[Transcribed, Prepared]], preparer: Preparer, recipe: Recipe
) -> tuple[list[Example], list[Example]]:
    """By sheet, so that no label is both learned and scored. Drawn labels are scored only for want of real ones."""
    order = sorted(prepared, key=lambda pair: (pair[0].image is None, fingerprint(pair[0].name)))
    scorable = sum(sheet.image is not None for sheet, _ in order) or len(order)
    count = min(recipe.validation, max(1, scorable // 10))
    held_out, learned = ([e for _, each in part for e in each.examples] for part in (order[:count], order[count:]))
    rendered = len(learned) // 4 if recipe.rendered is None else recipe.rendered
    learned += preparer.made_up(rendered, [sheet for sheet, _ in order[count:]])
    count = 0 if held_out else min(recipe.validation, max(1, len(learned) // 10))
    return learned[count:], held_out + learned[:count]


def _plan(recipe: Recipe) -> Plan:
    return Plan(
        **recipe.model_dump(include={"epochs", "batch_size", "patience", "seed"}),
        learning_rate=recipe.learning_rate or _RATES[recipe.geometry if recipe.base == SCRATCH else "fine-tuning"],
        gradient_clip=1,
        validations_per_epoch=4,
        loader_workers=4 if torch.cuda.is_available() else 0,
        cpu_bf16=fastest_type(torch.device("cpu")) == torch.bfloat16,
    )


def _muon(model: Any, rate: float) -> list[torch.optim.Optimizer]:
    """From random weights, AdamW alone dwells long on guessing the text without looking at the picture."""
    linear = (layer for layer in model.modules() if isinstance(layer, torch.nn.Linear))
    matrices = [layer.weight for layer in linear if layer is not model.decoder.lm_head]
    others = [weights for weights in model.parameters() if not any(weights is matrix for matrix in matrices)]
    return [
        torch.optim.Muon(matrices, 2 * rate, weight_decay=0.01, momentum=0.9, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(others, rate, betas=(0.9, 0.98), fused=True),
    ]
