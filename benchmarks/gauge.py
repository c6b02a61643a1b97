"""Time and memory of a piece of work, in this process or in others."""

import statistics
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple, Self

import psutil

_ENOUGH_SECONDS, _MOST_RUNS = 1.0, 15


class PeakMemory:
    """The most that some processes and their children held at once, mapped files included."""

    def __init__(self, *processes: psutil.Process) -> None:
        self.gigabytes = self.without_files = 0.0
        self._family = [each for process in processes for each in (process, *process.children(recursive=True))]
        self._processes, self._done = processes, threading.Event()
        self._watcher = threading.Thread(target=self._watch, daemon=True)

    def __enter__(self) -> Self:
        self._watcher.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._done.set()
        self._watcher.join()

    def _watch(self) -> None:
        look_again = time.monotonic() + 1  # listing children is slow enough to show in short timings
        while True:
            with suppress(psutil.Error):
                if time.monotonic() > look_again:
                    self._family = [each for one in self._processes for each in (one, *one.children(recursive=True))]
                    look_again += 1
                usage = [each.memory_info() for each in self._family]
                resident, mapped = sum(each.rss for each in usage), sum(getattr(each, "shared", 0) for each in usage)
                self.gigabytes = max(self.gigabytes, resident / 1e9)
                self.without_files = max(self.without_files, (resident - mapped) / 1e9)
            if self._done.wait(0.05):
                return


class Run(NamedTuple):
    seconds: float
    gigabytes: float


def once(work: Callable[[], object], *processes: psutil.Process) -> Run:
    with PeakMemory(*processes) as memory:
        started = time.perf_counter()
        work()
        seconds = time.perf_counter() - started
    return Run(seconds, memory.gigabytes)


def typical(run: Callable[[], Run]) -> Run:
    """The median time and the most memory of as many runs as fit in a second."""
    runs = [run()]
    while len(runs) < _MOST_RUNS and sum(each.seconds for each in runs) < _ENOUGH_SECONDS:
        runs.append(run())
    return Run(statistics.median(each.seconds for each in runs), max(each.gigabytes for each in runs))
