"""Section 1: capsules and routing by agreement (Sabour, Frosst and Hinton, 2017)."""

import torch
from torch import Tensor, nn

PRIMARY_DIMENSIONS = 8
EPSILON = 1e-8  # a zero vector has no direction, and its length no gradient


def length(vectors: Tensor) -> Tensor:
    return (vectors.square().sum(-1) + EPSILON).sqrt()


def squash(vectors: Tensor) -> Tensor:
    """Equation 4: the same direction, at a length between 0 and 1."""
    norm = length(vectors)[..., None]
    return vectors * (norm / (1 + norm.square()))


def route(votes: Tensor, passes: int) -> Tensor:
    """Equations 2 and 3: (windows, capsules, classes, dimensions) to (windows, classes, ...)."""
    agreement = torch.zeros_like(votes[..., :1])
    for number in range(passes):
        outputs = squash((agreement.softmax(2) * votes).sum(1))
        if number < passes - 1:
            agreement = agreement + (votes * outputs[:, None]).sum(-1, keepdim=True)
    return outputs


class PrimaryCapsules(nn.Module):
    def __init__(self, inputs: int, kinds: int, kernel: int, stride: int) -> None:
        super().__init__()
        self.conv = nn.Conv2d(inputs, kinds * PRIMARY_DIMENSIONS, kernel, stride)

    def forward(self, features: Tensor) -> Tensor:
        """(windows, capsules, PRIMARY_DIMENSIONS)."""
        by_place = self.conv(features).permute(0, 2, 3, 1).float()
        return squash(by_place.reshape(len(features), -1, PRIMARY_DIMENSIONS))


class ClassCapsules(nn.Module):
    def __init__(self, capsules: int, classes: int, dimensions: int, passes: int) -> None:
        super().__init__()
        self.passes = passes
        self.shape = (classes, dimensions)
        spread = 0.5 * classes / (capsules * dimensions) ** 0.5
        # Equation 1's matrices: (capsules, their dimensions, classes * dimensions).
        self.matrices = nn.Parameter(
            spread * torch.randn(capsules, PRIMARY_DIMENSIONS, classes * dimensions)
        )

    def forward(self, primary: Tensor) -> Tensor:
        if self.passes == 1:  # the coupling is uniform, so the votes are summed as they are made
            summed = (primary.flatten(1) @ self.matrices.flatten(0, 1)).float()
            return squash(summed.reshape(-1, *self.shape) / self.shape[0])
        votes = (primary.transpose(0, 1) @ self.matrices).transpose(0, 1).float()
        return route(votes.reshape(len(primary), -1, *self.shape), self.passes)
