"""Donut's mBART decoder, a token at a time, with the attention keys of picture and text kept between steps."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from .attention import attend

_GROWTH = 128


@dataclass
class _Memory:
    """One layer's keys and values: 2 x pictures x heads x positions x channels."""

    picture: Tensor
    text: Tensor


class Decoding:
    def __init__(self, language_model: Any, encoded: Tensor) -> None:
        self._decoder, self._head, self._position = language_model.model.decoder, language_model.lm_head, 0
        pictures = [_keys_and_values(layer.encoder_attn, encoded) for layer in self._decoder.layers]
        self._memories = [_Memory(picture, picture[:, :, :, :0]) for picture in pictures]

    def step(self, tokens: Tensor) -> Tensor:
        """Takes each picture's latest token, and gives the logits of its next."""
        decoder, position = self._decoder, self._position
        place = decoder.embed_positions.weight[position + decoder.embed_positions.offset]
        state = decoder.layernorm_embedding(decoder.embed_tokens(tokens[:, None]) + place)
        for layer, memory in zip(decoder.layers, self._memories, strict=True):
            if position == memory.text.shape[3]:
                memory.text = functional.pad(memory.text, (0, 0, 0, _GROWTH))
            seen = layer.self_attn_layer_norm(state)
            memory.text[:, :, :, position : position + 1] = _keys_and_values(layer.self_attn, seen)
            state = state + _attend(layer.self_attn, seen, memory.text[:, :, :, : position + 1])
            state = state + _attend(layer.encoder_attn, layer.encoder_attn_layer_norm(state), memory.picture)
            state = state + layer.fc2(layer.activation_fn(layer.fc1(layer.final_layer_norm(state))))
        self._position += 1
        return self._head(decoder.layer_norm(state[:, 0]))  # type: ignore[no-any-return]

    def keep(self, rows: list[int]) -> None:
        self._memories = [_Memory(memory.picture[:, rows], memory.text[:, rows]) for memory in self._memories]


def _by_head(attention: Any, projected: Tensor) -> Tensor:
    return projected.view(*projected.shape[:2], attention.num_heads, -1).transpose(1, 2)


def _keys_and_values(attention: Any, states: Tensor) -> Tensor:
    return torch.stack([_by_head(attention, project(states)) for project in (attention.k_proj, attention.v_proj)])


def _attend(attention: Any, states: Tensor, memory: Tensor) -> Tensor:
    queries = _by_head(attention, attention.q_proj(states))
    return attention.out_proj(attend(queries, memory[0], memory[1]))  # type: ignore[no-any-return]
