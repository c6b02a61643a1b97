"""Joins calls that arrive together into one, which a GPU needs to be fast."""

import queue
import threading
from concurrent.futures import Future

import numpy as np

from vasculum.runners import Runner, Tensor
from vasculum.service.metrics import BATCH_SIZE


class Batching:
    """No call waits for company: a batch is whatever came in while the last one ran. Shapes must agree."""

    def __init__(self, runner: Runner, max_batch: int = 256) -> None:
        self._runner, self._max_batch = runner, max_batch
        self._calls: queue.SimpleQueue[tuple[tuple[Tensor, ...], Future[list[Tensor]]]] = queue.SimpleQueue()
        threading.Thread(target=self._serve, name="batching", daemon=True).start()

    def run(self, *inputs: Tensor) -> list[Tensor]:
        reply: Future[list[Tensor]] = Future()
        self._calls.put((inputs, reply))
        return reply.result()

    def ready(self) -> bool:
        return self._runner.ready()

    def _serve(self) -> None:
        while True:
            calls = [self._calls.get()]
            while len(calls) < self._max_batch and not self._calls.empty():
                calls.append(self._calls.get())
            BATCH_SIZE.labels("gpu").observe(len(calls))
            inputs, replies = zip(*calls, strict=True)
            try:
                outputs = self._runner.run(*(np.concatenate(parts) for parts in zip(*inputs, strict=True)))
            except Exception as error:
                for reply in replies:
                    reply.set_exception(error)
                continue
            start = 0
            for (first, *_), reply in calls:
                reply.set_result([output[start : start + len(first)] for output in outputs])
                start += len(first)
