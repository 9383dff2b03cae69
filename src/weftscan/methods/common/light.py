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
    """Each pixel over the mean around it: lamps and dyes vary far more than defects do.

    It works on whole rows as they lie in memory. With pooling and resizing on so few channels,
    OpenVINO spends as long here as on all of weftnet's convolutions.
    """
    batch, height, width, channels = tiles.shape
    bands = tiles.reshape(batch, height // CELL, CELL, width * channels).float()
    with torch.autocast(tiles.device.type, enabled=False):
        cells = bands.mean(2).reshape(batch, height // CELL, -1, CELL, channels).mean(3)
        gain = 4 / (local_mean(cells.permute(0, 3, 1, 2), 7, 7) + 8)
        shares = SHARES.to(tiles.device)
        across = (torch.stack(_neighbours(gain, 3), dim=4) @ shares).flatten(3)
        rows = _neighbours(across.permute(0, 2, 3, 1).flatten(2).unsqueeze(2), 1)
        gain = shares.T @ torch.cat(rows, dim=2)
    return ((bands + 8) * gain - 4).reshape(batch, height, width, channels).permute(0, 3, 1, 2)


def _neighbours(cells: Tensor, axis: int) -> tuple[Tensor, Tensor, Tensor]:
    """Each cell's predecessor, itself and its successor, to interpolate between by SHARES."""
    along = (slice(None),) * axis
    padded = torch.cat([cells[*along, :1], cells, cells[*along, -1:]], dim=axis)
    return padded[*along, :-2], cells, padded[*along, 2:]


def standardise(tiles: Tensor) -> Tensor:
    """By ImageNet's mean and deviation, as the papers do."""
    return (tiles.permute(0, 3, 1, 2).float() / 255 - 0.449) / 0.226
