"""From uint8 tiles (batch, height, width, channels) to a network's input (batch, channels, ...)."""

from collections.abc import Callable

import torch
import torch.nn.functional as F
from torch import Tensor

Normalise = Callable[[Tensor], Tensor]


def local_mean(features: Tensor, rows: int, columns: int) -> Tensor:
    padding = (rows // 2, columns // 2)
    return F.avg_pool2d(features, (rows, columns), 1, padding, count_include_pad=False)


def even_light(tiles: Tensor) -> Tensor:
    """Each pixel over the mean around it: lamps and dyes vary far more than defects do."""
    pixels = tiles.permute(0, 3, 1, 2).float()
    light = local_mean(F.avg_pool2d(pixels, 16), 7, 7)
    gain = F.interpolate(4 / (light + 8), scale_factor=16.0, mode="bilinear")
    return ((pixels + 8) * gain - 4).contiguous(memory_format=torch.channels_last)


def standardise(tiles: Tensor) -> Tensor:
    """By ImageNet's mean and deviation, as the papers do."""
    return (tiles.permute(0, 3, 1, 2).float() / 255 - 0.449) / 0.226
