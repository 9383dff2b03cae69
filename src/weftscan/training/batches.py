"""Each step's batch depends on the seed and the step alone, so a resumed run sees the same ones."""

import itertools
from collections.abc import Iterator

import numpy as np
import torch
from torch.utils.data import DataLoader

from weftscan.data.augment.crops import Crops
from weftscan.data.dataset import Dataset, Sample
from weftscan.inference.bundle import Bundle
from weftscan.inference.detector import Detector
from weftscan.methods.common.interface import Batch, Network, Recipe
from weftscan.methods.common.torch_runtime import TorchRuntime
from weftscan.training import mining
from weftscan.training.hardware import Hardware
from weftscan.training.record import TrainingRecord


def collate(samples: list[Sample]) -> Batch:
    most = max(1, *(len(sample.boxes) for sample in samples))
    boxes = np.zeros((len(samples), most, 4), np.float32)
    labels = np.full((len(samples), most), -1, np.int64)
    for index, sample in enumerate(samples):
        boxes[index, : len(sample.boxes)] = sample.boxes
        labels[index, : len(sample.labels)] = sample.labels
    tiles = np.stack([sample.pixels for sample in samples])
    masks = np.stack([sample.filled_mask() for sample in samples])
    return Batch(*map(torch.from_numpy, (tiles, boxes, labels, masks)))


class Batches(torch.utils.data.Dataset[Batch]):
    def __init__(
        self, dataset: Dataset, crops: Crops, bundle: Bundle, recipe: Recipe, seed: int
    ) -> None:
        self.seed = seed
        self._dataset = dataset
        self._crops = crops
        self._bundle = bundle
        self._size = recipe.batch_size
        self._mined_per_step = recipe.mining_share * recipe.batch_size * recipe.crop**2

    def __getitem__(self, step: int) -> Batch:
        rng = np.random.default_rng([self.seed, step])
        return collate([self._crops.draw(rng) for _ in range(self._size)])

    def mine(self, network: Network, record: TrainingRecord, hardware: Hardware) -> None:
        """Add the network's present false alarms to the record."""
        detector = Detector(
            self._bundle, TorchRuntime(network, hardware.device, hardware.precision)
        )
        pixels = self._mined_per_step * (record.steps or 0)
        rng = np.random.default_rng([self.seed, record.done, 1])
        record.false_alarms += mining.find_false_alarms(detector, self._dataset, pixels, rng)
        network.train()

    def stream(self, record: TrainingRecord, hardware: Hardware) -> Iterator[Batch]:
        """The batches from this point of a run on."""
        self._crops.false_alarms = record.false_alarms
        loader = DataLoader(
            self,
            batch_size=None,
            sampler=itertools.count(record.done),
            num_workers=hardware.loaders,
            pin_memory=hardware.device == "cuda",
        )
        for batch in loader:
            yield Batch(*(part.to(hardware.device, non_blocking=True) for part in batch))
