"""The parts that weftnet sets on its backbone."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from weftscan.methods.common.layers import conv
from weftscan.methods.common.light import local_mean

CONTEXT_CELLS = 15  # at stride 16. Fixed, so that results don't depend on the size of a tile.
MASK_WIDTH = 16
FEATURE_WIDTH = 96
DIRECTIONS = 48  # of the teacher's, which the feature head learns
PRIOR_LOGIT = -math.log(200)  # nearly every cell is good cloth


def double(features: Tensor) -> Tensor:
    return F.interpolate(features, scale_factor=2.0)


class ClothContext(nn.Module):
    """How a cell, its row and its column differ from the cloth around them.

    Cloth is its own template, and woven faults run along warp or weft.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.mix = conv(3 * width, width)

    def forward(self, cells: Tensor) -> Tensor:
        row = local_mean(cells, 1, CONTEXT_CELLS)
        column = local_mean(cells, CONTEXT_CELLS, 1)
        surround = local_mean(row, CONTEXT_CELLS, 1)
        differences = torch.cat([cells - surround, row - surround, column - surround], dim=1)
        mixed: Tensor = cells + self.mix(differences)
        return mixed


class MaskHead(nn.Module):
    """Stride 8 says where a defect is, stride 4 draws its edge, and a shuffle gives each pixel."""

    def __init__(self, fine_width: int, width: int) -> None:
        super().__init__()
        self.coarse = conv(width, MASK_WIDTH)
        self.fine = conv(fine_width, MASK_WIDTH)
        self.blend = conv(MASK_WIDTH, MASK_WIDTH, 3)
        self.pixels = nn.Conv2d(MASK_WIDTH, 4 * 4, 1)
        self.pixels.bias = nn.Parameter(torch.full((4 * 4,), PRIOR_LOGIT))

    def forward(self, fine: Tensor, coarse: Tensor) -> Tensor:
        blended = self.blend(self.fine(fine) + double(self.coarse(coarse)))
        logits: Tensor = self.pixels(blended)
        return logits.float()


class ScanHead(nn.Module):
    """Describes each cell of 16 px as the teacher would, and says how far it doubts the cell."""

    def __init__(self, width_at_8: int, width_at_16: int, features: bool, doubts: bool) -> None:
        super().__init__()
        self.down = nn.Conv2d(width_at_8, width_at_16, 2, 2)
        self.mix = conv(2 * width_at_16, FEATURE_WIDTH)
        self.blend = conv(FEATURE_WIDTH, FEATURE_WIDTH, 3)
        if features:
            self.describe = nn.Conv2d(FEATURE_WIDTH, DIRECTIONS + 2, 1)  # see `lesson_losses`
        if doubts:
            self.doubt = nn.Conv2d(FEATURE_WIDTH, 1, 1)
            self.doubt.bias = nn.Parameter(torch.tensor([PRIOR_LOGIT]))

    def forward(self, at8: Tensor, at16: Tensor) -> Tensor:
        """The cells that `features` and `doubt_logits` read."""
        cells = at16 + self.down(at8)
        surround = local_mean(local_mean(cells, 1, CONTEXT_CELLS), CONTEXT_CELLS, 1)
        blended: Tensor = self.blend(self.mix(torch.cat([cells, cells - surround], dim=1)))
        return blended

    def features(self, cells: Tensor) -> Tensor:
        """(batch, rows, columns, depth), for comparison with good cloth's."""
        features: Tensor = self.describe(cells)
        return features.float().permute(0, 2, 3, 1)

    def doubt_logits(self, cells: Tensor) -> Tensor:
        """(batch, rows, columns): that a cell holds a defect of a class that was taught."""
        logits: Tensor = self.doubt(cells)
        return logits.float()[:, 0]
