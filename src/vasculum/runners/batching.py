"""Joins calls that arrive together into one, which a GPU needs to be fast."""

from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Generic, TypeVar

import numpy as np

from vasculum.runners import Runner, Tensor
from vasculum.service.metrics import BATCH_SIZE

Item = TypeVar("Item")
Result = TypeVar("Result")


class Batcher(Generic[Item, Result]):
    """Nothing waits for company: a batch is whatever arrived while the one before it ran."""

    def __init__(self, name: str, work: Callable[[Sequence[Item]], Sequence[Result]], largest: int) -> None:
        self._name, self._work, self._largest = name, work, largest
        self._waiting: deque[tuple[Item, Future[Result]]] = deque()
        self._thread = ThreadPoolExecutor(1)  # always the same: torch keeps plans and workspaces for each thread

    def run(self, items: Sequence[Item]) -> list[Result]:
        calls = [(item, Future[Result]()) for item in items]
        self._waiting.extend(calls)
        self._thread.submit(self._work_off)
        return [future.result() for _, future in calls]

    def _work_off(self) -> None:
        while batch := [self._waiting.popleft() for _ in range(min(self._largest, len(self._waiting)))]:
            BATCH_SIZE.labels(self._name).observe(len(batch))
            try:
                answered = list(zip(batch, self._work([item for item, _ in batch]), strict=True))
            except BaseException as error:
                for _, future in batch:
                    future.set_exception(error)
            else:
                for (_, future), result in answered:
                    future.set_result(result)


class Batching:
    """A runner whose concurrent calls are joined along the first axis. Their other axes must agree."""

    def __init__(self, runner: Runner) -> None:
        self._runner, self._batcher = runner, Batcher("gpu", self._run_joined, 256)

    def run(self, *inputs: Tensor) -> list[Tensor]:
        return self._batcher.run([inputs])[0]

    def ready(self) -> bool:
        return self._runner.ready()

    def _run_joined(self, calls: Sequence[tuple[Tensor, ...]]) -> list[list[Tensor]]:
        outputs = self._runner.run(*(np.concatenate(parts) for parts in zip(*calls, strict=True)))
        ends = np.cumsum([len(first) for first, *_ in calls])[:-1]
        return [list(shares) for shares in zip(*(np.split(output, ends) for output in outputs), strict=True)]
