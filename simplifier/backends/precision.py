"""Computing in bfloat16 or int8, on the machines that are fast at it."""

from typing import Any

import torch


def has_fast_bfloat16() -> bool:
    """Return whether this machine's GPU, or else its processor, computes in bfloat16 without emulating it."""
    if torch.cuda.is_available():
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return any(torch.cpu.get_capabilities().get(flag) for flag in ("avx512_bf16", "amx_bf16", "bf16"))


def has_fast_int8() -> bool:
    """Return whether this machine computes on its processor, and that has instructions for multiplying in int8."""
    return not torch.cuda.is_available() and any(map(torch.cpu.get_capabilities().get, ("avx512_vnni", "avx_vnni")))


class Int8Linear(torch.nn.Module):
    """A linear layer that multiplies in int8.

    Each token and each output has its own scale, since a few large values would spoil one scale for all.
    `torch._int_mm` is a private function, and is kept for its speed: the aligner is 2.2 times as fast as plain encoding
    and cosines with it, and 1.2 times in float32 (docs/reference/measurements.md).
    """

    def __init__(self, layer: torch.nn.Linear) -> None:
        super().__init__()
        weight, scales = _quantized(layer.weight.detach())
        self.weight, self.scales = weight.T.contiguous(), scales.T
        self.bias = torch.zeros(layer.out_features) if layer.bias is None else layer.bias.detach()

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        tokens, scales = _quantized(inputs.reshape(-1, inputs.shape[-1]))
        outputs = torch._int_mm(tokens, self.weight).float().mul_(scales)
        return torch.addcmul(self.bias, outputs, self.scales, out=outputs).view(*inputs.shape[:-1], -1)


def _quantized(rows: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """Return the rows in int8, and the scale that restores each."""
    scales = rows.abs().amax(1, keepdim=True).clamp_min_(1e-8).div_(127)
    return (rows * scales.reciprocal()).round_().to(torch.int8), scales


def to_int8(network: Any) -> None:
    """Replace each linear layer of the network by an Int8Linear."""
    for parent in list(network.modules()):
        for name, layer in parent.named_children():
            if type(layer) is torch.nn.Linear:
                setattr(parent, name, Int8Linear(layer))
