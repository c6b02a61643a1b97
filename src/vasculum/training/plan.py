"""How a run is to go, and how it went."""

import math
from pathlib import Path

from pydantic import BaseModel, Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt


class Plan(BaseModel, frozen=True):
    epochs: PositiveInt
    batch_size: PositiveInt  # for each process
    learning_rate: PositiveFloat
    weight_decay: NonNegativeFloat = 0.0
    warm_up: float = Field(0.05, ge=0, lt=1)  # share of the steps
    gradient_clip: PositiveFloat | None = None
    validations_per_epoch: PositiveInt = 1
    patience: PositiveInt | None = None  # validations without a better score, after which the run stops
    seed: NonNegativeInt = 0
    loader_workers: NonNegativeInt = 0
    cpu_bf16: bool = False  # a GPU always trains in mixed precision

    def rate_factor(self, step: int, steps: int) -> float:
        """A linear rise, then half a cosine."""
        rise = round(self.warm_up * steps)
        if step < rise:
            return (step + 1) / rise
        return (1 + math.cos(math.pi * (step - rise) / (steps - rise))) / 2


class History(BaseModel):
    losses: list[float] = []  # one for each step
    scores: list[tuple[int, float]] = []  # step and validation score

    @property
    def best(self) -> tuple[int, float] | None:
        return max(self.scores, key=lambda entry: entry[1], default=None)

    def out_of_patience(self, patience: int | None) -> bool:
        best = self.best
        return bool(patience and best and sum(step > best[0] for step, _ in self.scores) >= patience)

    def write(self, folder: Path) -> None:
        from matplotlib.figure import Figure

        (folder / "history.json").write_text(self.model_dump_json(), encoding="utf-8")
        figure = Figure(figsize=(7, 4), layout="constrained")
        axes = figure.subplots()
        axes.plot(range(1, len(self.losses) + 1), self.losses, linewidth=1)
        axes.set_xlabel("Step")
        axes.set_ylabel("Training loss", color="C0")
        if self.scores:
            right = axes.twinx()
            right.plot(*zip(*self.scores, strict=True), "o-", color="C1", markersize=3)
            right.set_ylabel("Validation score", color="C1")
        figure.savefig(folder / "loss.png")
