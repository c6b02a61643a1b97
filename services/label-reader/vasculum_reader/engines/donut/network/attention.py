"""Scaled dot-product attention, in the form that is quickest on each device."""

from torch import Tensor
from torch.nn import functional


def attend(queries: Tensor, keys: Tensor, values: Tensor, bias: Tensor | None = None) -> Tensor:
    """From batch x heads x positions x channels, to batch x positions x all channels."""
    if queries.is_cuda:
        mixed = functional.scaled_dot_product_attention(queries, keys, values, bias)
    else:  # in bf16, torch's fused CPU kernel is slow on short windows and on single queries
        scores = (queries * queries.shape[-1] ** -0.5) @ keys.mT
        mixed = (scores if bias is None else scores.add_(bias)).softmax(-1) @ values
    return mixed.transpose(1, 2).flatten(2)
