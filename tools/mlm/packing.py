"""Attention for rows laid end to end, so that no other layer spends time on padding."""

from collections.abc import Sequence
from typing import Any

import torch
from transformers import AttentionInterface

PACKED_ATTENTION = "clozebot_packed"


class Packing:
    """Where each row lies among the packed tokens."""

    def __init__(self, lengths: Sequence[int], device: torch.device) -> None:
        sizes, steps = torch.tensor(lengths), torch.arange(max(lengths))
        starts, is_token = sizes.cumsum(0) - sizes, steps < sizes[:, None]
        self.starts: list[int] = starts.tolist()
        self.positions = steps.expand_as(is_token)[is_token].to(device)
        self._shape, self._is_ragged = is_token.shape, min(lengths) < max(lengths)
        self._spread = ((starts[:, None] + steps) * is_token).flatten().to(device)
        self._gathered = is_token.flatten().nonzero().squeeze(1).to(device)
        self._is_token, self._steps = is_token.to(device), steps.to(device)
        self._biases: dict[int | None, torch.Tensor | None] = {}

    def as_rows(self, packed: torch.Tensor) -> torch.Tensor:
        """From (1, head, token, channel) to (row, head, position, channel)."""
        tokens = packed[0].transpose(0, 1)
        return torch.unflatten(tokens[self._spread] if self._is_ragged else tokens, 0, self._shape).transpose(1, 2)

    def as_tokens(self, rows: torch.Tensor) -> torch.Tensor:
        """From (row, head, position, channel) to (1, token, head, channel)."""
        tokens = rows.transpose(1, 2).flatten(0, 1)
        return (tokens[self._gathered] if self._is_ragged else tokens)[None]

    def bias(self, reach: int | None, dtype: torch.dtype) -> torch.Tensor | None:
        """What hides the padding, and every token that is `reach` or more away."""
        if reach not in self._biases:
            hidden = ~self._is_token[:, None, None, :]
            if reach:
                hidden = hidden | ((self._steps[:, None] - self._steps).abs() >= reach)
            is_needed = self._is_ragged or (reach and reach < len(self._steps))
            self._biases[reach] = hidden.to(dtype) * torch.finfo(dtype).min if is_needed else None
        return self._biases[reach]


def _attend(
    module: torch.nn.Module,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    attention_mask: None,
    *,
    scaling: float,
    packing: Packing,
    sliding_window: int | None = None,
    looks: list[torch.Tensor] | None = None,
    **unused: Any,
) -> tuple[torch.Tensor, None]:
    """If `looks` is given, this layer's weights are added to it, as a mean over the heads."""
    query, key, value = map(packing.as_rows, (query, key, value))
    bias = packing.bias(sliding_window, query.dtype)
    # On a CPU the fused kernel gains nothing from bfloat16, and takes twice as long as these steps.
    if looks is None and not (query.is_cpu and query.dtype == torch.bfloat16):
        outputs = torch.nn.functional.scaled_dot_product_attention(query, key, value, bias, scale=scaling)
        return packing.as_tokens(outputs), None
    scores = (query * scaling) @ key.transpose(2, 3)
    weights = (scores if bias is None else scores.add_(bias)).softmax(-1)
    if looks is not None:
        looks.append(weights.mean(1))
    return packing.as_tokens(weights @ value), None


AttentionInterface.register(PACKED_ATTENTION, _attend)
