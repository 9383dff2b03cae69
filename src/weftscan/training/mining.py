"""Finding the good cloth that a half-trained network still mistakes for defects.

A million pixels may hold one speck that looks like a defect, so random crops would seldom meet it.
"""

from dataclasses import dataclass

import numpy as np

from weftscan.data.augment.crops import Spot
from weftscan.data.dataset import Dataset
from weftscan.imaging.boxes import intersections
from weftscan.inference.bundle import Bundle
from weftscan.inference.detector import Detector
from weftscan.methods.common.interface import Network, Recipe
from weftscan.methods.common.torch_runtime import TorchRuntime
from weftscan.training.distributed import ProcessGroup
from weftscan.training.hardware import Hardware
from weftscan.training.record import TrainingRecord
from weftscan.training.schedule import WARM_UP

AT_SHARES = (0.25, 0.5, 0.75)  # of the run
TIME_SHARE = 0.05  # what the searches together cost, roughly
LOWEST_SCORE = 0.05
MOST_PER_IMAGE = 4


def mining_steps(steps: int | None) -> set[int]:
    return {step for share in AT_SHARES if steps and (step := round(share * steps)) > WARM_UP}


@dataclass(frozen=True)
class Miner:
    dataset: Dataset
    bundle: Bundle
    recipe: Recipe
    seed: int

    def search(
        self, network: Network, record: TrainingRecord, hardware: Hardware, processes: ProcessGroup
    ) -> list[Spot]:
        """Training images in random order, shared out, for a time in proportion to the run's."""
        detector = Detector(self.bundle, TorchRuntime(network, hardware.device, hardware.precision))
        recipe, records, spots = self.recipe, self.dataset.split("train"), []
        pixels = recipe.mining_share * recipe.batch_size * recipe.crop**2 * (record.steps or 0)
        order = np.random.default_rng([self.seed, record.done, 1]).permutation(len(records))
        for index in order[processes.rank :: processes.size].tolist():
            image = records[index]
            found = detector.inspect(self.dataset.pixels(image)).candidates.above(LOWEST_SCORE)
            false = found[~intersections(found.boxes, image.boxes).any(1)][:MOST_PER_IMAGE]
            for box, score, _ in false:
                x, y = ((box[:2] + box[2:]) / 2).tolist()
                spots.append(Spot(index, x, y, score))
            pixels -= image.width * image.height * recipe.preprocessing.scale**2
            if pixels <= 0:
                break
        network.train()
        return [spot for own in processes.gather(spots) for spot in own]
