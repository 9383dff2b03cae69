"""Section 2.2: the dual-branch pooling pyramid (DBPP), and the nested module built on it (DBN)."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from weftscan.methods.common.layers import conv
from weftscan.methods.wnet.settings import Block

DILATIONS = (1, 2)  # of the left branch and the right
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


class TreeBranch(nn.Module):
    """Section 2.2.2's binary tree: pool, convolve, and fuse with two branches below."""

    def __init__(self, width: int, depth: int, dilation: int) -> None:
        super().__init__()
        self.down = conv(width, width, 3, dilation)
        below = DILATIONS if depth > 1 else ()
        self.branches = nn.ModuleList(TreeBranch(width, depth - 1, own) for own in below)
        self.fuse = conv(3 * width, width, 3) if below else nn.Identity()

    def forward(self, features: Tensor) -> Tensor:
        pooled = self.down(F.max_pool2d(features, 2, ceil_mode=True))
        return resize_like(self.fuse(_beside(self.branches, pooled)), features)


def _beside(branches: nn.ModuleList, features: Tensor) -> Tensor:
    return torch.cat([*(branch(features) for branch in branches), features], 1)


class NestedModule(nn.Module):
    """Equation 6: f(left(f1 X), right(f1 X), f1 X) + X, with X = f0(x).

    `tree` is the paper's, and `dual` has two chains that don't fork again. `single` (one chain)
    and `aspp` are the paper's ablations.
    """

    def __init__(self, inputs: int, width: int, depth: int, kind: Block) -> None:
        super().__init__()
        self.f0 = conv(inputs, width, 3)
        self.f1 = conv(width, width, 3)
        if kind == "aspp":
            self.branches = nn.ModuleList(conv(width, width, 3, d) for d in ASPP_DILATIONS)
        elif kind == "tree":
            self.branches = nn.ModuleList(TreeBranch(width, depth, d) for d in DILATIONS)
        else:
            dilations = DILATIONS if kind == "dual" else DILATIONS[:1]
            self.branches = nn.ModuleList(PoolingBranch(width, depth, d) for d in dilations)
        self.f = conv((len(self.branches) + 1) * width, width, 3)

    def forward(self, features: Tensor) -> Tensor:
        residual: Tensor = self.f0(features)
        fused: Tensor = self.f(_beside(self.branches, self.f1(residual)))
        return fused + residual
