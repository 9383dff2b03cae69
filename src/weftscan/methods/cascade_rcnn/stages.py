"""The cascade (Cai and Vasconcelos, 2018): each head refines the boxes of the one before."""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torchvision.models.detection._utils import BoxCoder

POOLED = 7


class Stage(NamedTuple):
    iou: float  # from which a box counts as its defect
    box_weights: tuple[float, float, float, float]
    loss_weight: float


STAGES = (
    Stage(0.5, (10, 10, 5, 5), 1.0),
    Stage(0.6, (20, 20, 10, 10), 0.5),
    Stage(0.7, (30, 30, 15, 15), 0.25),
)


class BoxHead(nn.Module):
    """Class logits, with good cloth first, and one correction of the box for all classes."""

    def __init__(self, stage: Stage, inputs: int, width: int, classes: int) -> None:
        super().__init__()
        self.stage = stage
        self.coder = BoxCoder(stage.box_weights)
        self.first = nn.Linear(inputs * POOLED**2, width)
        self.second = nn.Linear(width, width)
        self.classify = nn.Linear(width, classes + 1)
        self.regress = nn.Linear(width, 4)
        for layer, deviation in ((self.classify, 0.01), (self.regress, 0.001)):
            nn.init.normal_(layer.weight, std=deviation)
            nn.init.zeros_(layer.bias)

    def forward(self, pooled: Tensor) -> tuple[Tensor, Tensor]:
        hidden = F.relu(self.second(F.relu(self.first(pooled.flatten(1)))))
        return self.classify(hidden).float(), self.regress(hidden).float()

    def refine(self, boxes: Tensor, offsets: Tensor, side: int) -> Tensor:
        """Keep boxes inside the tile, and at least a pixel wide and high."""
        moved = self.coder.decode_single(offsets.detach(), boxes)
        start = moved[:, :2].clamp(0, side - 1)
        return torch.cat([start, torch.maximum(moved[:, 2:].clamp(max=side), start + 1)], 1)
