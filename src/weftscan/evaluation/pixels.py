"""Measures of predicted masks against true ones."""

from typing import NamedTuple

import numpy as np

from weftscan.evaluation import wnet, zju
from weftscan.evaluation.rates import ratio
from weftscan.evaluation.scores import Curve, Measures
from weftscan.imaging.arrays import Floats, Integers, Mask

MASK_THRESHOLDS = (0.5, 0.4, 0.6, 0.3, 0.7, 0.2, 0.8)  # the first wins a tie
LEVELS = 256


def dice(predicted: Mask, labelled: Mask) -> float:
    """Twice the area that two masks share, over the sum of their areas."""
    shared = int(np.count_nonzero(np.logical_and(predicted, labelled)))
    total = int(np.count_nonzero(predicted) + np.count_nonzero(labelled))
    return ratio(2 * shared, total) or 0


class PixelCounts(NamedTuple):
    """The pixels of one image's predicted mask, of its true mask, and of both."""

    shared: int
    predicted: int
    labelled: int
    heat: Integers  # (2, LEVELS): histograms of the raw heat map, on good cloth and on defects
    regions: zju.RegionCounts

    @staticmethod
    def of(predicted: Mask, labelled: Mask, heat: Mask) -> PixelCounts:
        on_defects = np.bincount(heat[labelled > 0], minlength=LEVELS)
        on_cloth = np.bincount(heat[heat > 0], minlength=LEVELS) - on_defects  # most pixels are 0
        on_cloth[0] += heat.size - np.count_nonzero(heat)
        masks = (np.logical_and(predicted, labelled), predicted, labelled)
        shared, marked, true = (int(np.count_nonzero(mask)) for mask in masks)
        histograms = np.stack([on_cloth, on_defects])
        return PixelCounts(shared, marked, true, histograms, zju.count_regions(predicted, labelled))


class PixelScorer:
    """Measures a split's masks. Mean Dice and WNet's average its images, and the rest pool them."""

    def __init__(self, counts: list[PixelCounts]) -> None:
        self._masks = np.array([count[:3] for count in counts], float)
        self._regions = np.array([count.regions for count in counts], float)
        heat = np.array([count.heat for count in counts], float)
        chances = np.linspace(0, 1, LEVELS)
        self._errors = heat[:, 0] @ chances + heat[:, 1] @ (1 - chances)
        self._pixels = heat.sum((1, 2))
        self._heat = heat.sum(0)
        self._wnet = wnet.image_rates(heat, self._errors)
        self.touched = int(np.count_nonzero(self._masks[:, 0]))
        self.defective = int(np.count_nonzero(self._masks[:, 2]))

    def measures(self, weights: Floats) -> Measures:
        shared, predicted, labelled = weights @ self._masks
        pixels = float(weights @ self._pixels)
        defective = weights * (self._masks[:, 2] > 0)
        each_dice = 2 * self._masks[:, 0] / np.maximum(self._masks[:, 1:].sum(1), 1)
        f1 = ratio(2 * shared, predicted + labelled)
        return {
            "mean_dice": ratio(defective @ each_dice, defective.sum()),
            "pixel_precision": ratio(shared, predicted),
            "pixel_recall": ratio(shared, labelled),
            "pixel_f1": f1,
            "pixel_iou": ratio(shared, predicted + labelled - shared),
            "pixel_fpr": ratio(predicted - shared, pixels - labelled),
            "pixel_npv": ratio(pixels - predicted - labelled + shared, pixels - predicted),
            "pixel_mae": ratio(weights @ self._errors, pixels),
            **wnet.measures(self._wnet, defective),
            **zju.measures(f1, weights @ self._regions),
        }

    def curves(self) -> dict[str, Curve]:
        """Precision over recall, and TPR over FPR, at each of the heat map's 256 levels."""
        false, true = np.cumsum(self._heat[:, ::-1], axis=1)
        if not (true[-1] and false[-1]):
            return {}
        marked = false + true > 0
        recall, false_rate = true[marked] / true[-1], false[marked] / false[-1]
        precision = true[marked] / (true + false)[marked]
        pairs = {"precision_recall": (recall, precision), "roc": (false_rate, recall)}
        return {
            name: list(zip(x.tolist(), y.tolist(), strict=True)) for name, (x, y) in pairs.items()
        }
