"""Linear layers in 8-bit integers, for x86 processors.

These models keep a few channels far larger than the rest, and one scale for a whole tensor rounds the rest away. So
each token has its own scale, and channels are first mixed by a rotation, which the weights undo.
"""

import math
from functools import cache
from typing import cast

import torch

_BLOCK = 64
_VNNI = ("avx512_vnni", "avx_vnni")


def is_supported() -> bool:
    return bool(torch.cpu.get_capabilities().get("avx2")) and torch.backends.mkldnn.is_available()  # type: ignore[no-untyped-call]


def linear_layers(encoder: torch.nn.Module) -> set[torch.nn.Module]:
    """Those that can be replaced. The output layer is not among them, as it alone would add half of the error."""
    return {part for part in encoder.modules() if isinstance(part, torch.nn.Linear) and not part.in_features % _BLOCK}


def quantise(weight: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """The rotated weight as integers, and the scale of each output channel."""
    rotated = _rotate(weight.float())
    scales = _peaks(rotated) / 127
    return rotated.div_(scales).round_().to(torch.int8), scales.squeeze(1)


class Int8Linear(torch.nn.Module):
    def __init__(self, weight: torch.Tensor, scales: torch.Tensor, bias: torch.Tensor | None) -> None:
        super().__init__()
        self._packed = torch.ops.onednn.qlinear_prepack(weight, None)
        self._scales, self._bias = scales.clone(), None if bias is None else bias.clone()
        self._zero_points = torch.zeros(len(scales), dtype=torch.long)
        # Without VNNI, pairs of products are summed in 16 bits, which inputs of 8 bits would overflow.
        self._zero = 128 if any(map(torch.cpu.get_capabilities().get, _VNNI)) else 64

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        rotated = _rotate(inputs.reshape(-1, inputs.shape[-1])).float()
        steps = (_peaks(rotated) / (self._zero - 1.5)).to(inputs.dtype)  # the spare half absorbs this rounding
        integers = rotated.mul_(1 / steps.float()).add_(self._zero + 0.5).to(torch.uint8)  # the cast rounds down
        weight = self._packed, self._scales, self._zero_points
        outputs = torch.ops.onednn.qlinear_pointwise(
            integers, 1.0, self._zero, *weight, None, 1.0, 0, inputs.dtype, "none", [], ""
        )
        outputs.mul_(steps)
        if self._bias is not None:
            outputs.add_(self._bias)
        return cast(torch.Tensor, outputs.view(*inputs.shape[:-1], -1))


def _peaks(rows: torch.Tensor) -> torch.Tensor:
    return torch.maximum(rows.amax(1, keepdim=True), -rows.amin(1, keepdim=True)).clamp_(min=1e-12)


def _rotate(rows: torch.Tensor) -> torch.Tensor:
    return (rows.reshape(-1, _BLOCK) @ _hadamard(rows.dtype)).view(rows.shape)


@cache
def _hadamard(dtype: torch.dtype) -> torch.Tensor:
    """Orthogonal, and exact in any float type, as every entry is plus or minus an eighth."""
    signs = [[(-1) ** (row & column).bit_count() for column in range(_BLOCK)] for row in range(_BLOCK)]
    return torch.tensor(signs, dtype=dtype) / math.sqrt(_BLOCK)
