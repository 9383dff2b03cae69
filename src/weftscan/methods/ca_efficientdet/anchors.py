"""EfficientDet's anchors: three scales by three ratios at each cell of levels 3 to 7."""

import functools

import numpy as np
import torch
from torch import Tensor
from torchvision.models.detection._utils import BoxCoder

STRIDES = (8, 16, 32, 64, 128)
SCALES = (1, 2 ** (1 / 3), 2 ** (2 / 3))
RATIOS = (0.5, 1.0, 2.0)
ANCHORS_PER_CELL = len(SCALES) * len(RATIOS)
CODER = BoxCoder((1.0, 1.0, 1.0, 1.0))


@functools.cache
def anchors_for(height: int, width: int, scale: float, device: torch.device) -> Tensor:
    """A tile's anchors as (anchors, 4), by level, row, column and shape. `scale` is in strides.

    torchvision's round strides down where a side is no multiple of 128.
    """
    halves = np.array([(s / r**0.5, s * r**0.5) for s in SCALES for r in RATIOS]) * scale / 2
    levels = []
    for stride in STRIDES:
        x, y = np.meshgrid(np.arange(0, width, stride), np.arange(0, height, stride))
        centres = np.stack([x, y], -1).reshape(-1, 1, 2) + stride / 2
        levels.append(
            np.dstack([centres - stride * halves, centres + stride * halves]).reshape(-1, 4)
        )
    return torch.tensor(np.vstack(levels), dtype=torch.float32, device=device)
