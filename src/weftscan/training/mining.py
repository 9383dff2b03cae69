"""Hard negative mining: finding the good cloth that a half-trained network takes for defects.

A million pixels may hold one speck that looks like a defect, so random crops would seldom meet it.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass

import numpy as np

from weftscan.data.augment.crops import FalseAlarmSpot
from weftscan.data.dataset import Dataset, Record
from weftscan.imaging.boxes import intersections
from weftscan.inference.detector import Detector
from weftscan.training.distributed import ProcessGroup
from weftscan.training.record import TrainingRecord
from weftscan.training.schedule import progress

AT_SHARES = (0.25, 0.5, 0.75)  # of the run
LOWEST_SCORE = 0.05
MOST_PER_IMAGE = 4


@dataclass(frozen=True)
class Miner:
    """Searches the training images a few times in a run, and notes the false alarms."""

    open_detector: Callable[[], AbstractContextManager[Detector]]  # on the network as it stands
    dataset: Dataset
    records: list[Record]
    pixels_a_step: float  # of the images, that a search looks at for each step taken so far
    seed: int
    processes: ProcessGroup

    def after_step(self, record: TrainingRecord) -> None:
        before, now = (progress(step, record.plan) for step in (record.done - 1, record.done))
        for share in AT_SHARES:
            if before < share <= now and not record.is_finished:
                found = self.search(self.pixels_a_step * record.done / share, record.done)
                record.false_alarms += [s for own in self.processes.gather(found) for s in own]

    def search(self, pixels: float, step: int) -> list[FalseAlarmSpot]:
        """Inspect this process's share of the images, in random order, up to so many pixels."""
        order = np.random.default_rng([self.seed, step, 1]).permutation(len(self.records))
        spots = []
        with self.open_detector() as detector:
            for index in order[self.processes.rank :: self.processes.size].tolist():
                image = self.records[index]
                found = detector.inspect(self.dataset.pixels(image)).candidates.above(LOWEST_SCORE)
                false = found[~intersections(found.boxes, image.boxes).any(1)][:MOST_PER_IMAGE]
                for box, score, _ in false:
                    x, y = ((box[:2] + box[2:]) / 2).tolist()
                    spots.append(FalseAlarmSpot(index, x, y, score))
                pixels -= image.width * image.height
                if pixels <= 0:
                    break
        return spots
