"""ZJU-Leaper's official score: 0.4 pixel F1 + 0.4 region F1 + 0.2 sample F1."""

from typing import NamedTuple

import cv2
import numpy as np

from weftscan.evaluation.rates import ratio
from weftscan.evaluation.scores import Measures
from weftscan.imaging.arrays import Floats, Mask

REGION_IOU = 0.3
REGION_SHARE = 0.51
GRID = 128  # an image is defective if a region exceeds one cell of a grid this fine


class RegionCounts(NamedTuple):
    """One image's predicted and labelled regions, and its verdict, by the benchmark's rules."""

    right: int = 0
    predicted: int = 0
    found: int = 0
    labelled: int = 0
    rightly_called: bool = False
    called: bool = False
    defective: bool = False


def count_regions(predicted: Mask, labelled: Mask) -> RegionCounts:
    if not (predicted.any() or labelled.any()):
        return RegionCounts()
    (rows, ours), (columns, theirs) = map(cv2.connectedComponents, (predicted, labelled))
    marked = np.logical_or(predicted, labelled)
    cells = ours[marked].astype(int) * columns + theirs[marked].astype(int)
    pairs = np.bincount(cells, minlength=rows * columns)
    table = pairs.reshape(rows, columns)  # predicted by labelled regions; 0 is the background
    shared, own_area, true_area = table[1:, 1:], table[1:].sum(1), table[:, 1:].sum(0)

    iou = shared / (own_area[:, None] + true_area - shared)
    right = (iou > REGION_IOU).any(1) | (shared.sum(1) > REGION_SHARE * own_area)
    covered, touching = shared.sum(0), own_area @ (shared > 0)
    found = covered > REGION_IOU * (touching + true_area - covered)
    found |= covered > REGION_SHARE * true_area
    called, defective = bool((own_area > predicted.size / GRID**2).any()), len(true_area) > 0
    return RegionCounts(
        int(right.sum()),
        len(right),
        int(found.sum()),
        len(found),
        called and defective,
        called,
        defective,
    )


def measures(pixel_f1: float | None, counts: Floats) -> Measures:
    """The score and its parts, from the sum of the images' `RegionCounts`."""
    right, predicted, found, labelled, rightly_called, called, defective = counts
    if pixel_f1 is None or not labelled:
        return dict.fromkeys(("region_f1", "sample_f1", "zju"))
    precision, recall = ratio(right, predicted) or 0, float(found / labelled)
    region_f1 = ratio(2 * precision * recall, precision + recall) or 0
    sample_f1 = float(2 * rightly_called / (called + defective))
    score = 0.4 * pixel_f1 + 0.4 * region_f1 + 0.2 * sample_f1
    return {"region_f1": region_f1, "sample_f1": sample_f1, "zju": score}
