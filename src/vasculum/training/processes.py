"""This process's place among those that torchrun started. Without torchrun it is the only one."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import TypeVar

import torch
from torch import distributed

Value = TypeVar("Value")


@dataclass(frozen=True)
class Process:
    rank: int
    count: int
    device: torch.device

    @property
    def leads(self) -> bool:
        return self.rank == 0

    def from_leader(self, value: Value) -> Value:
        box = [value]
        if self.count > 1:
            distributed.broadcast_object_list(box)
        return box[0]


@contextmanager
def joined() -> Iterator[Process]:
    rank, count = int(os.environ.get("RANK", 0)), int(os.environ.get("WORLD_SIZE", 1))
    device = torch.device("cpu")
    if torch.cuda.is_available():
        device = torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0)))
        torch.cuda.set_device(device)
    if count > 1:  # the others wait while the leader validates, which may take long
        distributed.init_process_group("nccl" if device.type == "cuda" else "gloo", timeout=timedelta(hours=3))
    try:
        yield Process(rank, count, device)
    finally:
        if count > 1:
            distributed.destroy_process_group()


def from_all_processes(rows: torch.Tensor) -> torch.Tensor:
    """Every process's rows, for a loss that compares examples with each other. Only in a training step."""
    if not distributed.is_initialized():
        return rows
    parts = [torch.empty_like(rows) for _ in range(distributed.get_world_size())]
    distributed.all_gather(parts, rows.contiguous())
    # Each process holds the gradient of its own rows only, and the loop averages where a sum is due.
    parts[distributed.get_rank()] = rows + (len(parts) - 1) * (rows - rows.detach())
    return torch.cat(parts)
