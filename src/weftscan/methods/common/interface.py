"""What a method gives the training loop, the export and the inference path."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import torch
from torch import Tensor, nn

from weftscan.data.augment.settings import Diet
from weftscan.inference.bundle import Preprocessing

if TYPE_CHECKING:
    from weftscan.data.dataset import Dataset

GRADIENT_LIMIT = 10.0

Weights = Mapping[str, Path]  # pretrained, by timm name; empty when a bundle's will be loaded


class Batch(NamedTuple):
    tiles: Tensor  # uint8 (batch, height, width, channels)
    boxes: Tensor  # (batch, most defects, 4)
    labels: Tensor  # (batch, most defects); -1 pads crops with fewer
    masks: Tensor  # uint8 (batch, height, width), class + 1; filled boxes without an outline
    outlined: Tensor  # (batch,): whether a crop's mask was drawn

    def defects(self) -> list[tuple[Tensor, Tensor]]:
        """Each crop's boxes and labels, without the padding."""
        crops = zip(self.boxes, self.labels, strict=True)
        return [(boxes[labels >= 0], labels[labels >= 0]) for boxes, labels in crops]


class Network(nn.Module, ABC):
    # From this share of a run on, batch norm keeps its statistics. A network whose batches are too
    # few to stand for the data then learns to work as it will in use.
    settle_norms_at = 1.0

    @abstractmethod
    def forward(self, tiles: Tensor) -> tuple[Tensor, ...]:
        """The graph that is exported, with its normalisation and decoding.

        From a uint8 tile (1, height, width, channels) to candidates' boxes (1, n, 4), scores (1, n)
        and labels (1, n), then perhaps mask chances (1, height, width), and perhaps features
        (1, height / 16, width / 16, depth). A network that looks twice gives no candidates
        here, and its mask has one value for each cell of 16 px: how far it doubts that cell.
        """

    def look(self, windows: Tensor) -> tuple[Tensor, ...]:
        """The second graph, if the recipe has views: candidates and mask in a doubted window."""
        raise NotImplementedError

    @abstractmethod
    def losses(self, batch: Batch) -> dict[str, Tensor]:
        """Named, weighted terms. The loop minimises their sum."""

    def inherit(self, weights: dict[str, Tensor], classes: list[int | None]) -> None:
        """Start from an earlier network's weights, if the recipe `inherits`.

        `classes` gives the number that each class had there, or None for a new one.
        """
        raise NotImplementedError

    def weights(self, pretrained: bool) -> list[nn.Parameter]:
        """The pretrained weights or the new ones, which learn at different rates."""
        named = self.named_parameters()
        return [weight for name, weight in named if name.startswith("backbone.") == pretrained]


class Objective(nn.Module):
    """What a run minimises: by default, the network's own losses on labelled crops."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, batch: Batch | None, step: int) -> dict[str, Tensor]:
        """Named, weighted terms. `batch` is None if the data has no boxes."""
        assert batch is not None
        return self.network.losses(batch)


class TrainingContext(NamedTuple):
    """What an objective may be built from."""

    dataset: Dataset
    weights: Weights
    device: str
    precision: torch.dtype
    seed: int
    loaders: int = 0  # processes that may draw examples
    batch_factor: int = 1  # how many of the recipe's batches a step takes


class DataSize(NamedTuple):
    """How much there is to train on."""

    defects: int
    images: int  # for each process
    styles: int


@dataclass(frozen=True)
class Recipe:
    """How a method meets one task."""

    build: Callable[[Weights], Network]
    optimizer: Callable[[Network], torch.optim.Optimizer]  # at its peak rates
    default_steps: Callable[[DataSize], int]
    crop: int
    batch_size: int
    mining_share: float  # pixels in each search for false alarms, over all that a run trains on
    preprocessing: Preprocessing
    gpu_batch_factor: int = 1  # a GPU takes so many batches at a step
    try_int8: bool = False
    inherits: bool = False  # whether a run may start from the champion
    warps: bool = False  # whether its crops are also stretched and tilted
    outlines_only: bool = False  # whether it passes over images whose defects have only boxes
    diet: Diet | None = None  # a paper's own, in place of the `augment` settings
    gradient_limit: float = GRADIENT_LIMIT  # the norm to which gradients are clipped
    anneals: bool = True  # whether the learning rate falls after the warm-up
    objective: Callable[[Any, TrainingContext], Objective] = lambda network, _: Objective(network)
