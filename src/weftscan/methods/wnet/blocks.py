"""Section 2.2: the dual-branch pooling pyramid (DBPP), and the nested module built on it (DBN)."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from weftscan.methods.common.layers import conv
from weftscan.methods.wnet.settings import Block

ASPP_DILATIONS = (1, 6, 12, 18)


def resize_like(features: Tensor, other: Tensor) -> Tensor:
    if features.shape[2:] == other.shape[2:]:
        return features
    return F.interpolate(features, other.shape[2:], mode="bilinear")


class PoolingBranch(nn.Module):
    """Equation 5: pool, then convolve; and so on down, with each level fused on the way back."""

    def __init__(self, width: int, depth: int, dilation: int) -> None:
        super().__init__()
        self.down = nn.ModuleList(conv(width, width, 3, dilation) for _ in range(depth))
        self.up = nn.ModuleList(conv(2 * width, width, 3, dilation) for _ in range(depth - 1))

    def forward(self, features: Tensor) -> Tensor:
        levels = [features]
        for layer in self.down:
            levels.append(layer(F.max_pool2d(levels[-1], 2, ceil_mode=True)))
        coarse = levels.pop()
        for layer in self.up:
            fine = levels.pop()
            coarse = layer(torch.cat([fine, resize_like(coarse, fine)], 1))
        return resize_like(coarse, features)


class NestedModule(nn.Module):
    """Equation 6: f(left(f1 X), right(f1 X), f1 X) + X, with X = f0(x).

    `dual` is the paper's; `single` (one pooling branch) and `aspp` are its ablations.
    """

    def __init__(self, inputs: int, width: int, depth: int, kind: Block) -> None:
        super().__init__()
        self.f0 = conv(inputs, width, 3)
        self.f1 = conv(width, width, 3)
        if kind == "aspp":
            self.branches = nn.ModuleList(conv(width, width, 3, d) for d in ASPP_DILATIONS)
        else:
            dilations = (1, 2) if kind == "dual" else (1,)
            self.branches = nn.ModuleList(PoolingBranch(width, depth, d) for d in dilations)
        self.f = conv((len(self.branches) + 1) * width, width, 3)

    def forward(self, features: Tensor) -> Tensor:
        residual: Tensor = self.f0(features)
        middle = self.f1(residual)
        fused: Tensor = self.f(
            torch.cat([*(branch(middle) for branch in self.branches), middle], 1)
        )
        return fused + residual
