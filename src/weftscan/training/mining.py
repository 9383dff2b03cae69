"""Finding the good cloth that a half-trained network still mistakes for defects.

A million pixels may hold one speck that looks like a defect, so random crops would seldom meet it.
"""

import numpy as np

from weftscan.data.augment.crops import Spot
from weftscan.data.boxes import intersections
from weftscan.data.dataset import Dataset
from weftscan.inference.detector import Detector
from weftscan.training.schedule import WARM_UP

AT_SHARES = (0.25, 0.5, 0.75)  # of the run
TIME_SHARE = 0.05  # what the searches together cost, roughly
LOWEST_SCORE = 0.05
MOST_PER_IMAGE = 4


def mining_steps(steps: int | None) -> set[int]:
    return {step for share in AT_SHARES if steps and (step := round(share * steps)) > WARM_UP}


def find_false_alarms(
    detector: Detector, dataset: Dataset, pixels: float, rng: np.random.Generator
) -> list[Spot]:
    """Search training images in random order, until about this many scaled pixels are seen."""
    records, spots = dataset.split("train"), []
    for index in rng.permutation(len(records)).tolist():
        record = records[index]
        found = detector.inspect(dataset.pixels(record)).candidates.above(LOWEST_SCORE)
        false = found[~intersections(found.boxes, record.boxes).any(1)][:MOST_PER_IMAGE]
        for box, score, _ in false:
            x, y = ((box[:2] + box[2:]) / 2).tolist()
            spots.append(Spot(index, x, y, score))
        pixels -= record.width * record.height * detector.bundle.preprocessing.scale**2
        if pixels <= 0:
            break
    return spots
