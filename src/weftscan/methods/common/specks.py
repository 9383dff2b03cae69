"""Mask losses in which a speck counts, though it is a few pixels among thousands."""

import torch
import torch.nn.functional as F
from torch import Tensor


def speck_losses(logits: Tensor, truth: Tensor, outlined: Tensor) -> dict[str, Tensor]:
    """Dice for each outlined defective crop, and the peak that would decide each crop's verdict."""
    logits, truth = logits.flatten(1), truth.flatten(1)
    chances, marked = logits.sigmoid(), truth.sum(1)
    dice = 2 * (chances * truth).sum(1) / (chances.sum(1) + marked + 1)
    counted = (marked > 0) & outlined
    return {
        "dice": 2 * ((1 - dice) * counted).sum() / counted.sum().clamp(min=1),
        "peak": peak_loss(logits, truth),
    }


def peak_loss(logits: Tensor, truth: Tensor) -> Tensor:
    """Cross-entropy of each crop's highest logit: on its defects, or anywhere if it has none."""
    logits, truth = logits.flatten(1), truth.flatten(1)
    defective = truth.any(1)
    peaks = logits.masked_fill(defective[:, None] & ~truth, -torch.inf).amax(1)
    return F.binary_cross_entropy_with_logits(peaks, defective.float())
