"""The tagger's network in torch, and its training loop."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from vasculum_reader.text.features import BUCKETS, FLAGS
from vasculum_reader.text.tagger import DILATIONS, ROW_OUTPUTS
from vasculum_reader.text.tags import Tag
from vasculum_reader.training.examples import UNKNOWN, Example

_SPELLING_WIDTH = 48
_WIDTH = 160
_MARGIN = max(max(steps) for steps in DILATIONS.values())
_BATCH_TOKENS = 2048


@dataclass(frozen=True)
class Batch:
    """Sheets end to end, with empty rows between them that no convolution reaches across."""

    spellings: Tensor
    flags: Tensor
    row_starts: Tensor
    allowed: Tensor
    of_rows: Tensor

    @classmethod
    def of(cls, examples: Sequence[Example]) -> "Batch":
        def joined(arrays: Sequence[NDArray[np.generic]], fill: int = 0) -> Tensor:
            margin = np.full((_MARGIN, *arrays[0].shape[1:]), fill, arrays[0].dtype)
            return torch.from_numpy(np.concatenate([part for array in arrays for part in (array, margin)]))

        opens_row = [np.isin(np.arange(len(each.allowed)), each.features.row_starts) for each in examples]
        return cls(
            joined([each.features.spellings for each in examples]).long(),
            joined([each.features.flags for each in examples]).float(),
            joined(opens_row, 1).nonzero()[:, 0],
            (joined([each.allowed for each in examples], -1)[:, None] >> torch.arange(len(Tag)) & 1).bool(),
            joined([each.of_rows for each in examples], UNKNOWN).long(),
        )


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.spellings = nn.EmbeddingBag(BUCKETS, _SPELLING_WIDTH, mode="sum", padding_idx=0, sparse=True)
        nn.init.zeros_(self.spellings.weight)  # so that a spelling never seen says nothing
        self.inputs = nn.Linear(_SPELLING_WIDTH + FLAGS, _WIDTH)
        self.stages = nn.ModuleDict(
            {name: nn.ModuleList(nn.Linear(3 * _WIDTH, _WIDTH) for _ in steps) for name, steps in DILATIONS.items()}
        )
        self.pool = nn.Linear(2 * _WIDTH, _WIDTH)
        self.spread = nn.Linear(_WIDTH, _WIDTH)
        self.tags = nn.Linear(_WIDTH, len(Tag))
        self.row_outputs = nn.Linear(_WIDTH, ROW_OUTPUTS)

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor]:
        starts, spellings = batch.row_starts, batch.spellings
        real = spellings[:, :1] > 0
        lengths = starts.diff(append=torch.tensor([len(real)]))
        row_of = torch.repeat_interleave(lengths)
        if self.training:  # real labels are full of words that training never saw
            shape_only = (
                (torch.rand(len(real), 1) < 0.06) & (spellings[:, 5:6] > 0) & (torch.arange(spellings.shape[1]) > 1)
            )
            spellings = spellings * (~shape_only & (torch.rand(spellings.shape) > 0.08))
        words = self._convolve("words", self.inputs(torch.cat([self.spellings(spellings), batch.flags], 1)), real)
        means = words.new_zeros(len(starts), _WIDTH).index_add(0, row_of, words) / lengths[:, None]
        rows = self._convolve("rows", self.pool(torch.cat([means, words[starts]], 1)), real[starts])
        words = self._convolve("words_in_rows", words + self.spread(rows).index_select(0, row_of), real)
        return self.tags(_normalized(words)).float(), self.row_outputs(_normalized(rows)).float()

    def _convolve(self, stage: str, values: Tensor, real: Tensor) -> Tensor:
        kept = real.to(values.dtype)
        for layer, step in zip(self.stages[stage].children(), DILATIONS[stage], strict=True):
            plain = _normalized(values) * kept
            values = values + layer(torch.cat([plain.roll(step, 0), plain, plain.roll(-step, 0)], 1)).relu()
        return values

    def loss(self, batch: Batch) -> Tensor:
        """Where the truth leaves a token's tag open, any of the tags allowed counts as right."""
        with torch.autocast("cpu", torch.bfloat16, enabled=torch.cpu._is_avx512_bf16_supported()):
            tags, rows = self(batch)
        scores = tags.log_softmax(1)
        loss: Tensor = -scores.masked_fill(~batch.allowed, -1e4).logsumexp(1).mean() - 0.005 * scores.mean()
        known = batch.of_rows[:, 0] != UNKNOWN
        if known.any():
            rows, truth = rows[known], batch.of_rows[known]
            loss = loss + 0.3 * functional.cross_entropy(rows[:, :-2], truth[:, 0])
            loss = loss + 0.4 * functional.binary_cross_entropy_with_logits(rows[:, -2:], truth[:, 1:].float())
        return loss

    def packed(self) -> dict[str, NDArray[np.generic]]:
        """The weights as they ship: the table of spellings in 8 bits, the rest in 16."""
        weights = {name: value.numpy() for name, value in self.state_dict().items()}
        table = weights.pop("spellings.weight")
        scale = max(np.abs(table).max(), np.float32(1e-6)) / 127
        dense = {name: value.astype(np.float16) for name, value in weights.items()}
        return dense | {"spellings": (table / scale).round().astype(np.int8), "spelling_scale": np.asarray(scale)}

    def save(self, path: Path) -> None:
        np.savez(path, allow_pickle=False, **self.packed())  # unpacking would slow every start

    @classmethod
    def load(cls, path: Path) -> "Network":
        network = cls()
        with np.load(path, allow_pickle=False) as saved:
            weights = {name: torch.from_numpy(saved[name].astype(np.float32)) for name in saved}
        weights["spellings.weight"] = weights.pop("spellings") * weights.pop("spelling_scale")
        network.load_state_dict(weights)
        return network


def _normalized(values: Tensor) -> Tensor:
    return functional.layer_norm(values, (_WIDTH,))


def fit(
    network: Network, examples: Iterable[Example], count: int, rate: float, progress: Callable[[float], None]
) -> None:
    """One pass over `count` examples, with a learning rate that rises briefly and then falls to nothing."""
    table, dense = network.spellings.weight, [p for name, p in network.named_parameters() if "spellings" not in name]
    optimizer = torch.optim.AdamW(dense, rate, (0.9, 0.98), weight_decay=0.05, fused=True)
    squares = torch.full((BUCKETS,), 1e-8)
    network.train()
    seen = 0
    for sheets in _batches(islice(examples, count)):
        pace = rate * min((seen + len(sheets)) / (0.05 * count), 1 - seen / count)
        seen += len(sheets)
        optimizer.param_groups[0]["lr"] = pace
        network.zero_grad()
        network.loss(Batch.of(sheets)).backward()
        nn.utils.clip_grad_norm_(dense, 1.0)
        optimizer.step()
        assert table.grad is not None
        # Adagrad on the rows in use: Adam on the whole table would cost more than the network.
        rows, inverse = table.grad._indices()[0].unique(return_inverse=True)
        change = torch.zeros(len(rows), _SPELLING_WIDTH).index_add_(0, inverse, table.grad._values())
        squares[rows] = 0.98 * squares[rows] + change.square().mean(1)
        table.data[rows] -= 25 * pace * change / squares[rows, None].sqrt()
        progress(seen / count)
    network.eval()


def _batches(examples: Iterable[Example]) -> Iterator[list[Example]]:
    batch: list[Example] = []
    for example in examples:
        batch.append(example)
        if sum(len(each.allowed) for each in batch) >= _BATCH_TOKENS:
            yield batch
            batch = []
    if batch:
        yield batch
