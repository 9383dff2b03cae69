"""Equations 8 and 9: the Gaussian-weighted cross-entropy, on all seven outputs."""

import torch.nn.functional as F
from torch import Tensor

from weftscan.methods.common.specks import speck_losses

MU, SIGMA, LAMBDA = 0.5, 0.2, 0.1


def gaussian_bce(logits: Tensor, truth: Tensor) -> Tensor:
    """Cross-entropy in which undecided pixels weigh up to double, and pay for being undecided."""
    chances = logits.sigmoid()
    weight = 1 + ((chances.detach() - MU).square() / (-2 * SIGMA**2)).exp()
    entropy = F.binary_cross_entropy_with_logits(logits, truth, reduction="none")
    return (weight * entropy + LAMBDA * chances * (1 - chances)).mean()


def wnet_losses(
    outputs: list[Tensor], truth: Tensor, gaussian: bool, dice: float
) -> dict[str, Tensor]:
    measure = gaussian_bce if gaussian else F.binary_cross_entropy_with_logits
    *sides, fused = (measure(output, truth) for output in outputs)
    terms = {"sides": sum(sides[1:], sides[0]), "fused": fused}
    if dice:
        every_crop = truth.new_ones(len(truth)).bool()  # filled boxes stand in for outlines
        specks = speck_losses(outputs[-1], truth > 0, every_crop)
        terms |= {name: dice * term for name, term in specks.items()}
    return terms
