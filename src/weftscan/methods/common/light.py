"""From uint8 tiles (batch, height, width, channels) to a network's input (batch, channels, ...)."""

from collections.abc import Callable

import torch
import torch.nn.functional as F
from torch import Tensor

Normalise = Callable[[Tensor], Tensor]

CELL = 16
_OFFSETS = (torch.arange(CELL) + 0.5) / CELL - 0.5
SHARES = (1 - (_OFFSETS - torch.tensor([[-1.0], [0.0], [1.0]])).abs()).clamp(min=0)


def local_mean(features: Tensor, rows: int, columns: int) -> Tensor:
    padding = (rows // 2, columns // 2)
    return F.avg_pool2d(features, (rows, columns), 1, padding, count_include_pad=False)


def even_light(tiles: Tensor) -> Tensor:
    """Each pixel over the mean around it: lamps and dyes vary far more than defects do."""
    pixels = tiles.permute(0, 3, 1, 2).float()
    with torch.autocast(tiles.device.type, enabled=False):
        gain = 4 / (local_mean(F.avg_pool2d(pixels, CELL), 7, 7) + 8)
        gain = _widen(_widen(gain.transpose(2, 3)).transpose(2, 3))
    return ((pixels + 8) * gain - 4).contiguous(memory_format=torch.channels_last)


def _widen(cells: Tensor) -> Tensor:
    """Linear interpolation along the last axis. OpenVINO's own costs half of what weftnet does."""
    padded = torch.cat([cells[..., :1], cells, cells[..., -1:]], dim=3)
    neighbours = torch.stack([padded[..., :-2], cells, padded[..., 2:]], dim=4)
    return (neighbours @ SHARES.to(cells.device)).flatten(3)


def standardise(tiles: Tensor) -> Tensor:
    """By ImageNet's mean and deviation, as the papers do."""
    return (tiles.permute(0, 3, 1, 2).float() / 255 - 0.449) / 0.226
