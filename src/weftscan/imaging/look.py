"""The look of a piece of cloth: a few numbers for its weave, contrast and colour.

A lamp's level, a flip, a turn or a defect hardly moves them. The distance between two looks is
Euclidean, and is about the typical difference in the logarithm of their contrast at any one scale.
"""

import numpy as np

from weftscan.imaging.arrays import Floats, Integers, Pixels
from weftscan.imaging.ground import find_edges
from weftscan.imaging.spectrum import Spectrum

Look = Floats

CONTRAST_WEIGHT = 0.5  # lamps and lenses change the contrast more than the spectrum's shape
PEAK_WEIGHT = 1.0
TINT_WEIGHT = 1.0


def look_of(pixels: Pixels) -> Look:
    """The look of the cloth in an 8-bit image, without the ground beside it."""
    return look_from(Spectrum.of(find_edges(pixels).crop(pixels)))


def look_from(spectrum: Spectrum) -> Look:
    amplitudes, peaks = spectrum.rings()
    contrast, per_ring = amplitudes.mean(), len(amplitudes) ** -0.5
    parts = [
        per_ring * (amplitudes - contrast),
        per_ring * PEAK_WEIGHT * peaks,
        [CONTRAST_WEIGHT * contrast],
        TINT_WEIGHT * spectrum.tint,
    ]
    return np.concatenate(parts, dtype=np.float32)


def distances(first: Floats, second: Floats) -> Floats:
    """(n, m): the distance between each pair of n and m looks."""
    squares = (first**2).sum(1)[:, None] + (second**2).sum(1) - 2 * first @ second.T
    return np.sqrt(squares.clip(0))
