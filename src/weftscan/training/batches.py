"""Batches of labelled crops. Each depends on the seed and its number alone, so runs resume."""

from collections.abc import Iterator

import numpy as np
import torch

from weftscan.data.augment.crops import Crops
from weftscan.data.dataset import Sample
from weftscan.methods.common.ahead import drawn_ahead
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
    outlined = np.array([sample.mask is not None for sample in samples])
    return Batch(*map(torch.from_numpy, (tiles, boxes, labels, masks, outlined)))


class Batches:
    """A run's batches, by number. Without `crops` there are no boxes, and every batch is None."""

    def __init__(self, crops: Crops | None, size: int, seed: int) -> None:
        self.seed = seed
        self._crops = crops
        self._size = size

    def __getitem__(self, number: int) -> Batch:
        assert self._crops is not None
        rng = np.random.default_rng([self.seed, number])
        return collate([self._crops.draw(rng) for _ in range(self._size)])

    def stream(
        self, record: TrainingRecord, hardware: Hardware, processes: ProcessGroup
    ) -> Iterator[tuple[int, Batch | None]]:
        """Give this process's batch for each step, with its number, until the run is finished."""
        loader, mined = iter(list[Batch]()), None
        while not record.is_finished:
            number = record.done * processes.size + processes.rank
            if self._crops is None:
                yield number, None
                continue
            if mined != len(record.false_alarms):  # loaders work ahead, on copies of the crops
                self._crops.false_alarms, mined = record.false_alarms, len(record.false_alarms)
                loaders = hardware.loaders(processes.size)
                loader = drawn_ahead(self.__getitem__, number, processes.size, loaders)
            parts = (part.to(hardware.device, non_blocking=True) for part in next(loader))
            yield number, Batch(*parts)
