"""Training crops as the papers draw them, with nothing favoured."""

import numpy as np

from weftscan.data.augment.crops import DEFECT_SHARE, Crops, aim_at
from weftscan.data.augment.settings import Diet
from weftscan.data.dataset import Dataset
from weftscan.imaging.arrays import Floats


class PlainCrops(Crops):
    """Draws every image equally often. Nothing is pasted or patched, and no class is lifted."""

    def __init__(
        self, dataset: Dataset, diet: Diet, scale: float, side: int, outlines_only: bool
    ) -> None:
        super().__init__(dataset, None, diet.draw, scale, side, outlines_only=outlines_only)
        self._images = [
            index
            for index, record in enumerate(self.records)
            if diet.good_images or not record.is_good
        ]

    def _pick_place(self, span: float, rng: np.random.Generator) -> tuple[int, Floats]:
        index = int(rng.choice(self._images))
        sample = self._samples[index]
        # The papers show an image whole, where a blind crop of a large one would miss its defects.
        if len(sample.boxes) and rng.random() < DEFECT_SHARE:
            return index, aim_at(sample.boxes[rng.integers(len(sample.boxes))], span, rng)
        return index, rng.random(2) * sample.pixels.shape[1::-1]
