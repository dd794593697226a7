"""Linear layers in 8-bit integers, for x86 processors.

These models keep a few channels far larger than the rest, and one scale for a whole tensor rounds the rest away. So
each token has its own scale, and channels are first mixed by a rotation, which the weights undo.
"""

from functools import cache
from typing import cast

import torch

_BLOCK = 64
_VNNI = ("avx512_vnni", "avx_vnni")


def is_supported() -> bool:
    return bool(torch.cpu.get_capabilities().get("avx2")) and torch.backends.mkldnn.is_available()  # type: ignore[no-untyped-call]


def is_worth_it(module: torch.nn.Module) -> bool:
    return isinstance(module, torch.nn.Linear) and module.in_features % _BLOCK == 0 and module.out_features >= _BLOCK


def quantise(weight: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """The rotated weight as integers, and the scale of each output channel."""
    rotated = _rotate(weight.float())
    scales = _peaks(rotated) / 127
    return rotated.div_(scales).round_().to(torch.int8), scales.squeeze(1)


class Int8Linear(torch.nn.Module):
    def __init__(self, weight: torch.Tensor, scales: torch.Tensor, bias: torch.Tensor | None) -> None:
        super().__init__()
        self._packed = torch.ops.onednn.qlinear_prepack(weight, None)
        self._scales, self._bias = scales.clone(), bias
        self._zero_points = torch.zeros(len(scales), dtype=torch.long)
        # Without VNNI, pairs of products are summed in 16 bits, which inputs of 8 bits would overflow.
        self._zero = 128 if any(map(torch.cpu.get_capabilities().get, _VNNI)) else 64

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        rotated = _rotate(inputs.reshape(-1, inputs.shape[-1])).float()
        steps = _peaks(rotated) / (self._zero - 1)
        integers = rotated.div_(steps).add_(self._zero + 0.5).to(torch.uint8)  # the cast rounds down
        weight = self._packed, self._scales, self._zero_points
        outputs = torch.ops.onednn.qlinear_pointwise(
            integers, 1.0, self._zero, *weight, None, 1.0, 0, torch.float32, "none", [], ""
        )
        outputs = outputs.mul_(steps) if self._bias is None else torch.addcmul(self._bias, outputs, steps, out=outputs)
        return cast(torch.Tensor, outputs.to(inputs.dtype).view(*inputs.shape[:-1], -1))


def _peaks(rows: torch.Tensor) -> torch.Tensor:
    return torch.maximum(rows.amax(1, keepdim=True), -rows.amin(1, keepdim=True)).clamp_(min=1e-12)


def _rotate(rows: torch.Tensor) -> torch.Tensor:
    return (rows.reshape(-1, _BLOCK) @ _hadamard(rows.dtype)).view(rows.shape)


@cache
def _hadamard(dtype: torch.dtype) -> torch.Tensor:
    """Orthogonal, and exact in any float type, as every entry is plus or minus an eighth."""
    signs = [[(-1) ** (row & column).bit_count() for column in range(_BLOCK)] for row in range(_BLOCK)]
    return torch.tensor(signs, dtype=dtype) / _BLOCK**0.5
