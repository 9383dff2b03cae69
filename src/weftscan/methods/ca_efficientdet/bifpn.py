"""Sections 1 and 2.3: the BiFPN over levels 3 to 7, with the paper's edges between levels."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

LEVELS = 5
EPSILON = 1e-4


def separable(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, inputs, 3, padding=1, groups=inputs, bias=False),
        nn.Conv2d(inputs, outputs, 1),
    )


def project(inputs: int, outputs: int) -> nn.Module:
    if inputs == outputs:
        return nn.Identity()
    return nn.Sequential(nn.Conv2d(inputs, outputs, 1), nn.BatchNorm2d(outputs))


def halve(features: Tensor) -> Tensor:
    return F.max_pool2d(features, 3, 2, 1)


def fast_fusion(weights: Tensor, inputs: list[Tensor]) -> Tensor:
    """Equation 4: a mean with learnt weights, kept positive by ReLU instead of a softmax."""
    shares = weights.relu() / (weights.relu().sum() + EPSILON)
    terms = [share * features for share, features in zip(shares.unbind(), inputs, strict=True)]
    return sum(terms[1:], terms[0])


class Node(nn.Module):
    def __init__(self, width: int, inputs: int) -> None:
        super().__init__()
        self.weights = nn.Parameter(torch.ones(inputs))
        self.mix = nn.Sequential(nn.SiLU(), separable(width, width), nn.BatchNorm2d(width))

    def forward(self, inputs: list[Tensor]) -> Tensor:
        mixed: Tensor = self.mix(fast_fusion(self.weights, inputs))
        return mixed


class BiFpnLayer(nn.Module):
    """One layer, which fuses down from the coarsest level and then up again."""

    def __init__(self, widths: list[int], width: int, cross_edges: bool) -> None:
        super().__init__()
        self.cross_edges = cross_edges
        # In the first layer, each use of a backbone's level has a projection of its own.
        self.for_down = nn.ModuleList(project(inputs, width) for inputs in widths)
        self.for_up = nn.ModuleList(project(inputs, width) for inputs in widths[1:])
        self.down = nn.ModuleList(Node(width, 2) for _ in range(LEVELS - 1))
        self.up = nn.ModuleList(
            Node(width, (3 if level < LEVELS - 1 else 2) + cross_edges)
            for level in range(1, LEVELS)
        )

    def forward(self, levels: list[Tensor]) -> list[Tensor]:
        given = [layer(level) for layer, level in zip(self.for_down, levels, strict=True)]
        middle = list(given)
        for level in reversed(range(LEVELS - 1)):
            # To the level's size, since a side need not be a multiple of 128.
            above = F.interpolate(middle[level + 1], given[level].shape[2:])
            middle[level] = self.down[level]([given[level], above])
        outputs = middle[:1]
        for level in range(1, LEVELS):
            inputs = [self.for_up[level - 1](levels[level]), halve(outputs[-1])]
            if level < LEVELS - 1:
                inputs.append(middle[level])
            if self.cross_edges:
                inputs.append(halve(given[level - 1]))
            outputs.append(self.up[level - 1](inputs))
        return outputs


class BiFpn(nn.Module):
    def __init__(self, widths: list[int], width: int, layers: int, cross_edges: bool) -> None:
        """`widths` are those of the backbone's levels 3, 4 and 5."""
        super().__init__()
        self.level6 = project(widths[-1], width)
        inputs = [[*widths, width, width]] + [[width] * LEVELS] * (layers - 1)
        self.layers = nn.Sequential(*(BiFpnLayer(own, width, cross_edges) for own in inputs))

    def forward(self, levels: list[Tensor]) -> list[Tensor]:
        sixth = halve(self.level6(levels[-1]))
        fused: list[Tensor] = self.layers([*levels, sixth, halve(sixth)])
        return fused
