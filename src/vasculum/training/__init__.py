"""The one training loop. It needs the `train` extra."""

from vasculum.training.loop import Task, train
from vasculum.training.plan import History, Plan

__all__ = ["History", "Plan", "Task", "train"]
