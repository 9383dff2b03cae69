"""Measures of predicted masks against drawn ones."""

from typing import NamedTuple

import numpy as np

from weftscan.data.arrays import Floats, Mask
from weftscan.evaluation.rates import ratio

MASK_THRESHOLDS = (0.5, 0.4, 0.6, 0.3, 0.7, 0.2, 0.8)  # the first wins a tie


class PixelCounts(NamedTuple):
    shared: int
    predicted: int
    labelled: int

    @staticmethod
    def of(predicted: Mask, labelled: Mask) -> "PixelCounts":
        masks = (np.logical_and(predicted, labelled), predicted, labelled)
        return PixelCounts(*(int(np.count_nonzero(mask)) for mask in masks))

    @property
    def dice(self) -> float:
        return 2 * self.shared / max(self.predicted + self.labelled, 1)


def pixel_measures(counts: list[PixelCounts], weights: Floats) -> dict[str, float | None]:
    """Pooled over all pixels, except mean Dice: over defective images, misses included."""
    table = np.array(counts, float)
    shared, predicted, labelled = weights @ table
    defective = weights * (table[:, 2] > 0)
    return {
        "mean_dice": ratio(defective @ [count.dice for count in counts], defective.sum()),
        "pixel_precision": ratio(shared, predicted),
        "pixel_recall": ratio(shared, labelled),
        "pixel_f1": ratio(2 * shared, predicted + labelled),
        "pixel_iou": ratio(shared, predicted + labelled - shared),
    }
