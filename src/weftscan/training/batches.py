"""Each step's batch depends on the seed and the step alone, so a resumed run sees the same ones."""

import itertools
from collections.abc import Iterator

import numpy as np
import torch
from torch.utils.data import DataLoader

from weftscan.data.augment.crops import Crops
from weftscan.data.dataset import Sample
from weftscan.methods.common.interface import Batch
from weftscan.training.distributed import ProcessGroup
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
    def __init__(self, crops: Crops, size: int, seed: int) -> None:
        self.seed = seed
        self._crops = crops
        self._size = size

    def __getitem__(self, number: int) -> Batch:
        rng = np.random.default_rng([self.seed, number])
        return collate([self._crops.draw(rng) for _ in range(self._size)])

    def stream(
        self, record: TrainingRecord, hardware: Hardware, processes: ProcessGroup
    ) -> Iterator[Batch]:
        """This member's batches, from this point of a run on."""
        self._crops.false_alarms = record.false_alarms
        loader = DataLoader(
            self,
            batch_size=None,
            sampler=itertools.count(record.done * processes.size + processes.rank, processes.size),
            num_workers=hardware.loaders(processes.size),
            pin_memory=hardware.device == "cuda",
        )
        for batch in loader:
            yield Batch(*(part.to(hardware.device, non_blocking=True) for part in batch))
