"""Gathers the work of concurrent callers into batches for one model."""

import threading
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import Generic, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


class Batcher(Generic[Item, Result]):
    """Nothing waits for company: a batch is whatever arrived while the one before it ran."""

    def __init__(self, work: Callable[[Sequence[Item]], Sequence[Result]], largest: int) -> None:
        self._work, self._largest = work, largest
        self._waiting: deque[tuple[Item, Future[Result]]] = deque()
        self._turn, self._running = threading.Condition(), False

    def run(self, items: Sequence[Item]) -> list[Result]:
        futures: list[Future[Result]] = [Future() for _ in items]
        with self._turn:
            self._waiting.extend(zip(items, futures, strict=True))
        while batch := self._next_batch(futures):
            self._run_batch(batch)
        return [future.result() for future in futures]

    def _next_batch(self, mine: Sequence[Future[Result]]) -> list[tuple[Item, Future[Result]]]:
        """Callers take turns to run the model, each until its own items are done."""
        with self._turn:
            while not all(future.done() for future in mine):
                if not self._running:
                    self._running = True
                    return [self._waiting.popleft() for _ in range(min(self._largest, len(self._waiting)))]
                self._turn.wait()
        return []

    def _run_batch(self, batch: Sequence[tuple[Item, Future[Result]]]) -> None:
        try:
            for (_, future), result in list(zip(batch, self._work([item for item, _ in batch]), strict=True)):
                future.set_result(result)
        except BaseException as error:
            for _, future in batch:
                future.set_exception(error)
        finally:
            with self._turn:
                self._running = False
                self._turn.notify_all()
