"""Batches that depend on the seed and the step alone, so that a resumed run sees what an unbroken one would."""

import random
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
import torch
from torch.utils.data import DataLoader, Dataset

from vasculum.errors import VasculumError
from vasculum.training.plan import Plan
from vasculum.training.processes import Process


class Examples(Protocol):
    """An example may draw from the global generators of `random`, NumPy and torch: the loop seeds them."""

    def __len__(self) -> int: ...

    def __getitem__(self, index: int, /) -> Any: ...


def seed_everything(*parts: int) -> None:
    seed = int(np.random.SeedSequence(parts).generate_state(1)[0])
    random.seed(seed)
    np.random.seed(seed)
    torch.manual_seed(seed)


@dataclass(frozen=True)
class Batches(Dataset[Any]):
    examples: Examples
    collate: Callable[[list[Any]], Any]
    plan: Plan
    process: Process

    @property
    def size(self) -> int:
        return max(1, min(self.plan.batch_size, len(self.examples) // self.process.count))

    @property
    def per_epoch(self) -> int:
        """An epoch's last, short batch is left out; the next shuffle brings its examples back."""
        return max(1, len(self.examples) // (self.size * self.process.count))

    def __getitem__(self, key: tuple[int, list[int]]) -> Any:
        step, indexes = key
        seed_everything(self.plan.seed, step, self.process.rank, 1)
        try:
            return self.collate([self.examples[index] for index in indexes])
        except VasculumError as error:
            return error  # raised in a loader's process, it would reach the user wrapped in a traceback

    def starting_at(self, first_step: int) -> Iterator[Any]:
        loader = DataLoader(
            self,
            batch_size=None,
            sampler=self._keys(first_step),
            num_workers=self.plan.loader_workers,
            pin_memory=self.process.device.type == "cuda",
            multiprocessing_context="spawn" if self.plan.loader_workers else None,  # libvips does not survive a fork
        )
        for batch in loader:
            if isinstance(batch, VasculumError):
                raise batch
            yield on_device(batch, self.process.device)

    def _keys(self, first_step: int) -> Iterator[tuple[int, list[int]]]:
        for epoch in range(first_step // self.per_epoch, self.plan.epochs):
            order = np.random.default_rng([self.plan.seed, epoch]).permutation(len(self.examples))
            shares = np.resize(order, (self.per_epoch, self.process.count, self.size))[:, self.process.rank]
            for step, indexes in enumerate(shares, epoch * self.per_epoch):
                if step >= first_step:
                    yield step, indexes.tolist()


def on_device(batch: Any, device: torch.device) -> Any:
    if isinstance(batch, torch.Tensor):
        return batch.to(device, non_blocking=True)
    if isinstance(batch, Mapping):
        return {name: on_device(part, device) for name, part in batch.items()}
    return [on_device(part, device) for part in batch] if isinstance(batch, list | tuple) else batch
