"""What a method gives the training loop, the export and the inference path."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor, nn

from weftscan.inference.bundle import Preprocessing


class Batch(NamedTuple):
    tiles: Tensor  # uint8 (batch, height, width, channels)
    boxes: Tensor  # (batch, most defects, 4)
    labels: Tensor  # (batch, most defects); -1 pads crops with fewer
    masks: Tensor  # uint8 (batch, height, width), class + 1; filled boxes if the data has no masks


class Network(nn.Module, ABC):
    @abstractmethod
    def forward(self, tiles: Tensor) -> tuple[Tensor, ...]:
        """The graph that is exported, with its normalisation and decoding.

        From uint8 tiles (batch, height, width, channels) to candidates' boxes (batch, n, 4),
        scores (batch, n) and labels (batch, n), and perhaps mask chances (batch, height, width).
        """

    @abstractmethod
    def losses(self, batch: Batch) -> dict[str, Tensor]:
        """Named, weighted terms. The loop minimises their sum."""


@dataclass(frozen=True)
class Recipe:
    """How a method meets one task."""

    build: Callable[[Path | None], Network]  # given the backbone's weights; None to load a bundle's
    optimizer: Callable[[Network], torch.optim.Optimizer]  # at its peak rates
    default_steps: Callable[[int], int]  # given the number of training defects
    crop: int
    batch_size: int
    preprocessing: Preprocessing
