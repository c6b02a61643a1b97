"""Steps, validation, checkpoints and early stopping, for any model and loss."""

import math
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress
from torch import nn
from torch.nn.parallel import DistributedDataParallel
from torch.utils.data import default_collate

from vasculum.drafts import draft_of
from vasculum.errors import BadInput, Conflict
from vasculum.training.batches import Batches, Examples, seed_everything
from vasculum.training.plan import History, Plan
from vasculum.training.processes import Process, joined

_CHECKPOINT_SECONDS = 600
_MAY_CHANGE = {"epochs", "patience", "loader_workers", "cpu_bf16"}


@dataclass(frozen=True)
class Task:
    model: nn.Module
    examples: Examples
    loss: Callable[[Any, Any], torch.Tensor]  # of the model and a batch, both on the device
    save: Callable[[Any], None]  # given the model after each best score; without `validate`, after each epoch
    validate: Callable[[Any], float] | None = None  # higher is better
    collate: Callable[[list[Any]], Any] = default_collate
    optimizers: Callable[[Any], Sequence[torch.optim.Optimizer]] | None = None  # AdamW if none
    identity: Mapping[str, object] = field(default_factory=dict)  # plain values that a resumed run must share


def train(task: Task, plan: Plan, folder: Path) -> History:
    """Keeps its checkpoint and loss plot in `folder`, and resumes from there. Seed the model before making it."""
    with joined() as process:
        run = _Run(task, plan, folder, process)
        console = Console(stderr=True, quiet=not process.leads, highlight=False, markup=False)
        if run.resume():
            console.print(f"Resuming after step {run.step} of {run.steps}.")
        columns = (*Progress.get_default_columns(), MofNCompleteColumn())
        with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as progress:
            bar = progress.add_task("Training", total=run.steps, completed=run.step)
            for batch in run.batches.starting_at(run.step):
                if run.history.out_of_patience(plan.patience):
                    console.print(f"Stopped: {plan.patience} validations brought no better score.")
                    break
                loss = run.learn(batch)
                progress.update(bar, advance=1, description=f"Loss {loss:.3f}")
                if run.validation_due():
                    console.print(run.validate())
                    run.checkpoint()
                elif time.monotonic() - run.checkpointed > _CHECKPOINT_SECONDS:
                    run.checkpoint()
        return run.history


class _Objective(nn.Module):
    """DistributedDataParallel sees only what runs inside `forward`."""

    def __init__(self, task: Task) -> None:
        super().__init__()
        self.model, self._loss = task.model, task.loss

    def forward(self, batch: Any) -> torch.Tensor:
        return self._loss(self.model, batch)


class _Run:
    def __init__(self, task: Task, plan: Plan, folder: Path, process: Process) -> None:
        if not len(task.examples):
            raise BadInput("There is nothing to train on.")
        self._task, self._plan, self._folder, self._process = task, plan, folder, process
        self.batches = Batches(task.examples, task.collate, plan, process)
        self.steps = plan.epochs * self.batches.per_epoch
        self.history, self.checkpointed = History(), time.monotonic()

        model = task.model.to(process.device)
        self._objective = DistributedDataParallel(_Objective(task)) if process.count > 1 else _Objective(task)
        self._optimizers = (task.optimizers or self._adamw)(model)
        self._peak_rates = [group["lr"] for group in self._groups()]
        on_gpu = process.device.type == "cuda"
        needs_fp16 = on_gpu and not torch.cuda.is_bf16_supported(including_emulation=False)
        precision = torch.float16 if needs_fp16 else torch.bfloat16
        self._autocast = torch.autocast(process.device.type, precision, enabled=on_gpu or plan.cpu_bf16)
        self._scaler = torch.amp.GradScaler(process.device.type, enabled=needs_fp16)
        self._identity = {
            **plan.model_dump(exclude=_MAY_CHANGE),
            **task.identity,
            "number of examples": len(task.examples),
            "number of processes": process.count,
        }

    @property
    def step(self) -> int:
        return len(self.history.losses)

    def learn(self, batch: Any) -> float:
        seed_everything(self._plan.seed, self.step, self._process.rank, 2)
        for group, peak in zip(self._groups(), self._peak_rates, strict=True):
            group["lr"] = peak * self._plan.rate_factor(self.step, self.steps)
        self._objective.train()
        with self._autocast:
            loss = self._objective(batch)
        self._scaler.scale(loss).backward()
        for optimizer in self._optimizers:
            self._scaler.unscale_(optimizer)
        if self._plan.gradient_clip:
            nn.utils.clip_grad_norm_(self._objective.parameters(), self._plan.gradient_clip)
        for optimizer in self._optimizers:
            self._scaler.step(optimizer)
            optimizer.zero_grad()
        self._scaler.update()
        value = float(loss.item())
        if not math.isfinite(value):
            raise BadInput(f"The loss is {value} at step {self.step + 1}. Start again with a lower learning rate.")
        self.history.losses.append(value)
        return value

    def validation_due(self) -> bool:
        often, per_epoch = self._plan.validations_per_epoch, self.batches.per_epoch
        return self.step * often // per_epoch > (self.step - 1) * often // per_epoch

    def validate(self) -> str:
        """Saves the model if it is the best so far, and returns a line for the log."""
        task, recent = self._task, self.history.losses[-self.batches.per_epoch :]
        line = f"Epoch {self.step / self.batches.per_epoch:g}: loss {sum(recent) / len(recent):.4f}"
        task.model.eval()
        if task.validate:
            seed_everything(self._plan.seed)
            with torch.no_grad(), self._autocast:
                score = self._process.from_leader(float(task.validate(task.model)) if self._process.leads else 0.0)
            self.history.scores.append((self.step, score))
            line += f", validation {score:.4f}"
        best = self.history.best
        if self._process.leads and (best is None or best[0] == self.step):
            task.save(task.model)
        return line

    def checkpoint(self) -> None:
        if self._process.leads:
            state = {
                "identity": self._identity,
                "history": self.history.model_dump_json(),
                "parts": [part.state_dict() for part in self._stateful()],
            }
            with draft_of(self._folder / "checkpoint.pt") as draft:
                torch.save(state, draft)
            self.history.write(self._folder)
        self.checkpointed = time.monotonic()

    def resume(self) -> bool:
        if not (file := self._folder / "checkpoint.pt").exists():
            return False
        state = torch.load(file, map_location="cpu", weights_only=True)
        if changed := [name for name, value in self._identity.items() if state["identity"].get(name) != value]:
            raise Conflict(f"{self._folder} holds a run that differs in {', '.join(changed)}. Choose another folder.")
        self.history = History.model_validate_json(state["history"])
        for part, stored in zip(self._stateful(), state["parts"], strict=True):
            if stored:  # a scaler that was off stores nothing
                part.load_state_dict(stored)
        return True

    def _stateful(self) -> list[Any]:
        return [self._task.model, self._scaler, *self._optimizers]

    def _groups(self) -> list[dict[str, Any]]:
        return [group for optimizer in self._optimizers for group in optimizer.param_groups]

    def _adamw(self, model: nn.Module) -> list[torch.optim.Optimizer]:
        learnable = [parameter for parameter in model.parameters() if parameter.requires_grad]
        return [torch.optim.AdamW(learnable, self._plan.learning_rate, weight_decay=self._plan.weight_decay)]
