"""The working scale: halving it quarters the work, as long as the small defects survive."""

import math

import numpy as np

from weftscan.imaging.arrays import Floats, Integers

THIN_PIXELS = 10  # what the thinnest tenth of the boxes keeps
CLASS_PIXELS = 12  # what each class's median box keeps, however rare the class is
SMALLEST_SCALE = 0.25  # below this the weave is gone, and with it faults of texture
COARSE_SHARE = 0.75  # of those pixels
STEPS = 20  # a few added images should not change the scale


def working_scale(sizes: Floats, labels: Integers, share: float = 1.0) -> float:
    thickness = sizes.min(1)
    thinnest_class = min(np.median(thickness[labels == label]) for label in np.unique(labels))
    needed = share * max(THIN_PIXELS / np.percentile(thickness, 10), CLASS_PIXELS / thinnest_class)
    return min(1.0, max(SMALLEST_SCALE, math.ceil(needed * STEPS) / STEPS))
