"""Section 2.2: Coordinate Attention (Hou, Zhou and Feng, 2021) in every MBConv."""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn


class CoordinateAttention(nn.Module):
    """Gates each channel by row and by column, where squeeze-excitation has one gate for it all."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        squeezed = max(8, channels // 32)
        self.squeeze = nn.Conv2d(channels, squeezed, 1)
        self.norm = nn.BatchNorm2d(squeezed)
        self.row_gate = nn.Conv2d(squeezed, channels, 1)
        self.column_gate = nn.Conv2d(squeezed, channels, 1)

    def forward(self, features: Tensor) -> Tensor:
        height, width = map(int, features.shape[2:])
        rows = features.mean(3, keepdim=True)  # (batch, channels, height, 1)
        columns = features.mean(2, keepdim=True).transpose(2, 3)
        both = F.hardswish(self.norm(self.squeeze(torch.cat([rows, columns], 2))))
        rows, columns = both.split([height, width], 2)
        gated: Tensor = features * self.row_gate(rows).sigmoid()
        return gated * F.sigmoid(self.column_gate(columns.transpose(2, 3)))


@torch.no_grad()
def add_coordinate_attention(backbone: Any) -> None:
    """Replace each block's squeeze-excitation, starting from the gates that it usually gave."""
    for stage in backbone.blocks:
        for block in stage:
            usual = _usual_gates(block.bn2 if hasattr(block, "conv_pwl") else block.bn1, block.se)
            block.se = CoordinateAttention(len(usual))
            for gate in (block.se.row_gate, block.se.column_gate):
                gate.weight.zero_()
                gate.bias.copy_(usual.sqrt().logit(eps=0.02))


def _usual_gates(norm: Any, excitation: Any) -> Tensor:
    """The gates that it usually gave, from batch norm's statistics and so without data."""
    quantiles = torch.special.ndtri((torch.arange(64) + 0.5) / 64)
    mean = F.silu(norm.bias + norm.weight * quantiles[:, None]).mean(0)
    squeezed = excitation.act1(excitation.conv_reduce(mean[None, :, None, None]))
    gates: Tensor = excitation.gate(excitation.conv_expand(squeezed))
    return gates.flatten()
