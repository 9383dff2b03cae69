"""What a method gives the training loop, the export and the inference path."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor, nn

from weftscan.inference.bundle import Preprocessing

Weights = Mapping[str, Path]  # pretrained, by timm name; empty when a bundle's will be loaded


class Batch(NamedTuple):
    tiles: Tensor  # uint8 (batch, height, width, channels)
    boxes: Tensor  # (batch, most defects, 4)
    labels: Tensor  # (batch, most defects); -1 pads crops with fewer
    masks: Tensor  # uint8 (batch, height, width), class + 1; filled boxes if the data has no masks

    def defects(self) -> list[tuple[Tensor, Tensor]]:
        """Each crop's boxes and labels, without the padding."""
        crops = zip(self.boxes, self.labels, strict=True)
        return [(boxes[labels >= 0], labels[labels >= 0]) for boxes, labels in crops]


class Network(nn.Module, ABC):
    # From this share of a run on, batch norm keeps its statistics. A network whose batches are too
    # few to stand for the data then learns to work as it will in use.
    settle_norms_at = 1.0
    tiles_at_once = 1  # more if `forward` takes a batch, which a GPU then gets

    @abstractmethod
    def forward(self, tiles: Tensor) -> tuple[Tensor, ...]:
        """The graph that is exported, with its normalisation and decoding.

        From a uint8 tile (1, height, width, channels) to candidates' boxes (1, n, 4), scores (1, n)
        and labels (1, n), and perhaps mask chances (1, height, width).
        """

    @abstractmethod
    def losses(self, batch: Batch) -> dict[str, Tensor]:
        """Named, weighted terms. The loop minimises their sum."""

    def weights(self, pretrained: bool) -> list[nn.Parameter]:
        """Pretrained weights learn at a lower rate than new ones."""
        named = self.named_parameters()
        return [weight for name, weight in named if name.startswith("backbone.") == pretrained]


@dataclass(frozen=True)
class Recipe:
    """How a method meets one task."""

    build: Callable[[Weights], Network]
    optimizer: Callable[[Network], torch.optim.Optimizer]  # at its peak rates
    default_steps: Callable[[int, int], int]  # given the numbers of training defects and images
    crop: int
    batch_size: int
    mining_share: float  # pixels in each search for false alarms, over all that a run trains on
    preprocessing: Preprocessing
    try_int8: bool = False
    warps: bool = False  # whether its crops are also stretched and tilted
