"""A stand-in for a network that gives features, and cloth to teach it."""

import numpy as np
from helpers import cloth, stand_in_detector, write_image

from weftscan.inference.detector import Detector
from weftscan.inference.learning.lesson import learn_style
from weftscan.inference.result import Detections
from weftscan.inference.runtime import TileResult

SPOT = (100, 60, 112, 72)
TWILL, DENIM, CANVAS = 3, 7, 16  # pitches that look plainly different


class CellStatistics:
    """A runtime whose features are each cell's mean, spread and extremes, plus `offset`."""

    name, lanes, is_exact = "cell statistics", 1, True

    def __init__(self, offset=0):
        self.offset = offset

    def run(self, tile):
        cells = tile.mean(2, np.float32).reshape(len(tile) // 16, 16, -1, 16)
        features = [measure(cells, axis=(1, 3)) for measure in (np.mean, np.std, np.min, np.max)]
        return TileResult(Detections.none(), None, np.dstack(features) + self.offset)


def woven(pitch, seed, *spots):
    return cloth(160, 192, *spots, level=110, seed=seed, pitch=pitch)


def swatches(pitch, seeds):
    return {f"{pitch}-{seed}.png": woven(pitch, seed) for seed in seeds}


def write_swatches(folder, pitch, seeds):
    for name, pixels in swatches(pitch, seeds).items():
        write_image(folder / name, pixels)
    return folder


def twill_detector():
    """A float32 detector that knows one style."""
    bundle = stand_in_detector().bundle
    bundle.preprocessing.gives_features = True
    bundle.thresholds.anomaly_budget = 0.02
    blank = Detector(bundle, CellStatistics())
    return blank.with_bundle(learn_style(blank, blank, "twill", swatches(TWILL, range(6))).bundle)
