"""Donut's Swin encoder for inference: transformers' weights, with one gather a layer and work in small chunks."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from .attention import attend

_CPU_CHUNK_VALUES = 2**19  # a chunk's intermediate results then stay in the processor's cache


@dataclass(frozen=True)
class _Windows:
    """A layer's tokens in window order. Windows that a shift has wrapped round the edge come last."""

    sources: Tensor
    """For each place, the token that goes there."""
    real: Tensor
    """For each place, false where it is padding."""
    places: Tensor
    """For each token, its place."""
    apart: Tensor
    """For each wrapped window, the pairs of places that are not neighbours in the picture."""


def encode(swin: Any, pixels: Tensor) -> Tensor:
    """The last hidden state of a `DonutSwinModel`."""
    tokens, (height, width) = swin.embeddings(pixels)
    for stage in swin.encoder.layers:
        for layer in stage.blocks:
            shift = int(layer.shift_size) if min(height, width) > layer.window_size else 0
            windows = _windows(len(pixels), height, width, layer.window_size, shift, pixels.device)
            tokens = _layer(layer, tokens.flatten(0, 1), windows).view(tokens.shape)
        if stage.downsample is not None:
            tokens = stage.downsample(tokens, (height, width))
            height, width = (height + 1) // 2, (width + 1) // 2
    return tokens  # type: ignore[no-any-return]


def _layer(layer: Any, tokens: Tensor, windows: _Windows) -> Tensor:
    attention, area, channels = layer.attention.self, layer.window_size**2, tokens.shape[1]
    projections = (attention.query, attention.key, attention.value)
    weight, bias = torch.cat([each.weight for each in projections]), torch.cat([each.bias for each in projections])
    offsets = attention.relative_position_bias_table[attention.relative_position_index].permute(2, 0, 1).contiguous()
    placed: Tensor = tokens.index_select(0, windows.sources).view(-1, area, channels)
    whole = len(placed) - len(windows.apart)
    step = len(placed) if tokens.is_cuda else max(_CPU_CHUNK_VALUES // (area * channels), 10)
    for first, last in ((0, whole), (whole, len(placed))):
        for start in range(first, last, step):
            stop = min(start + step, last)
            chunk, mask = placed[start:stop], offsets[None]
            if start >= whole:
                mask = mask - 100 * windows.apart[start - whole : stop - whole].to(mask.dtype)
            seen = layer.layernorm_before(chunk).mul_(windows.real[start:stop])
            heads = functional.linear(seen, weight, bias).unflatten(2, (3, len(offsets), -1)).permute(2, 0, 3, 1, 4)
            queries, keys, values = heads.contiguous()
            chunk += layer.attention.output.dense(attend(queries, keys, values, mask))
            chunk += layer.output.dense(layer.intermediate(layer.layernorm_after(chunk)))
    return placed.flatten(0, 1).index_select(0, windows.places)


@lru_cache(64)
def _windows(pictures: int, height: int, width: int, size: int, shift: int, device: torch.device) -> _Windows:
    def cut(grid: Tensor) -> Tensor:
        return grid.reshape(pictures, -1, size, grid.shape[2] // size, size).transpose(2, 3).reshape(-1, size * size)

    numbers = torch.arange(pictures * height * width, device=device).view(pictures, height, width)
    padded = functional.pad(numbers, (0, -width % size, 0, -height % size), value=-1)
    sides = torch.zeros_like(padded)
    sides[:, :shift] += 1
    sides[:, :, :shift] += 2
    sources, sides = (cut(grid.roll((-shift, -shift), (1, 2))) for grid in (padded, sides))
    wrapped = sides.any(1)
    sources, sides = torch.cat([sources[~wrapped], sources[wrapped]]), sides[wrapped]
    places = sources.flatten().argsort()[-numbers.numel() :]
    apart = sides[:, None, :, None] != sides[:, None, None, :]
    return _Windows(sources.flatten().clamp(min=0), sources[..., None] >= 0, places, apart)
