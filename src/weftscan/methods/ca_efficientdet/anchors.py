"""EfficientDet's anchors: three scales by three ratios at each cell of levels 3 to 7."""

import functools

import numpy as np
import torch
from torch import Tensor
from torchvision.models.detection._utils import BoxCoder

STRIDES = (8, 16, 32, 64, 128)
SCALES = (1, 2 ** (1 / 3), 2 ** (2 / 3))
RATIOS = (0.5, 1.0, 2.0)
ANCHOR_SCALE = 4  # strides
ANCHORS_PER_CELL = len(SCALES) * len(RATIOS)
CODER = BoxCoder((1.0, 1.0, 1.0, 1.0))


def anchors_for(height: int, width: int) -> Tensor:
    """The anchors as (anchors, 4), by level, row, column and shape."""
    return torch.tensor(_anchors(height, width), dtype=torch.float32)


@functools.cache
def _anchors(height: int, width: int) -> np.ndarray:
    """A tile's anchors. torchvision's round strides down where a side is no multiple of 128."""
    halves = np.array([(s / r**0.5, s * r**0.5) for s in SCALES for r in RATIOS]) * ANCHOR_SCALE / 2
    levels = []
    for stride in STRIDES:
        x, y = np.meshgrid(np.arange(0, width, stride), np.arange(0, height, stride))
        centres = np.stack([x, y], -1).reshape(-1, 1, 2) + stride / 2
        levels.append(
            np.dstack([centres - stride * halves, centres + stride * halves]).reshape(-1, 4)
        )
    return np.vstack(levels)
