"""Where a model runs, kept apart from what it computes."""

from typing import Any, Protocol, TypeAlias

from numpy.typing import NDArray

Tensor: TypeAlias = NDArray[Any]


class Runner(Protocol):
    def run(self, *inputs: Tensor) -> list[Tensor]:
        """The model's outputs, in its own order. Safe to call from several threads."""
        ...

    def ready(self) -> bool: ...
