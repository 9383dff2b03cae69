"""Equations 8 and 9: the Gaussian-weighted cross-entropy, on all seven outputs."""

from collections.abc import Callable

import torch.nn.functional as F
from torch import Tensor

from weftscan.methods.common.specks import speck_losses

MU = 0.5

Measure = Callable[[Tensor, Tensor], Tensor]  # of logits against the truth


def gaussian_bce(logits: Tensor, truth: Tensor, sigma: float, penalty: float) -> Tensor:
    """Cross-entropy in which undecided pixels weigh up to double, and pay for being undecided."""
    chances = logits.sigmoid()
    weight = 1 + ((chances.detach() - MU).square() / (-2 * sigma**2)).exp()
    entropy = F.binary_cross_entropy_with_logits(logits, truth, reduction="none")
    return (weight * entropy + penalty * chances * (1 - chances)).mean()


def wnet_losses(
    outputs: list[Tensor], truth: Tensor, measure: Measure, dice: float
) -> dict[str, Tensor]:
    *sides, fused = (measure(output, truth) for output in outputs)
    terms = {"sides": sum(sides[1:], sides[0]), "fused": fused} if sides else {"mask": fused}
    if dice:
        every_crop = truth.new_ones(len(truth)).bool()  # filled boxes stand in for outlines
        specks = speck_losses(outputs[-1], truth > 0, every_crop)
        terms |= {name: dice * term for name, term in specks.items()}
    return terms
