"""Candidates from a mask. Each marks a peak, and inference grows it to the peak's region."""

import torch
import torch.nn.functional as F
from torch import Tensor

CELL = 8
RIVAL_CELLS = 5
STEEPNESS = 8.0


def peaks(logits: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """(batch, classes, height, width) to each cell's box, score and label.

    Soft maxima stand in for hard ones throughout, so that runtimes can't break a tie differently.
    """
    likeliest = logits.amax(1, keepdim=True)
    pixels = F.pixel_unshuffle(likeliest, CELL)  # (batch, CELL * CELL, rows, columns)
    # The mean over 3 x 3 tells a speck from a stain, where single pixels would all saturate.
    best, labels = F.max_pool2d(F.avg_pool2d(logits, 3, 1, 1, count_include_pad=False), CELL).max(1)
    behind = F.max_pool2d(best[:, None], RIVAL_CELLS, 1, RIVAL_CELLS // 2)[:, 0] - best
    scores = best.sigmoid() * (-STEEPNESS * behind).exp()

    rows, columns = (torch.arange(side, device=logits.device) + 0.5 for side in logits.shape[2:])
    places = torch.stack(torch.meshgrid(columns, rows, indexing="xy"))[:, None]
    weights = (STEEPNESS * pixels).softmax(1)[:, None]
    centres = (weights * F.pixel_unshuffle(places, CELL)).sum(2).flatten(2).transpose(1, 2)
    return torch.cat([centres - 1.5, centres + 1.5], -1), scores.flatten(1), labels.flatten(1)
