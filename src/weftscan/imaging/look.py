"""The look of a piece of cloth: a few numbers for its weave, contrast and colour.

A lamp's level, a flip, a turn or a defect hardly moves them. The distance between two looks is
Euclidean, and is about the typical difference in the logarithm of their contrast at any one scale.
"""

from collections.abc import Sequence

import numpy as np

from weftscan.imaging.arrays import Floats, Integers, Pixels
from weftscan.imaging.ground import find_edges
from weftscan.imaging.spectrum import Spectrum

Look = Floats

CONTRAST_WEIGHT = 0.5  # lamps and lenses change the contrast more than the spectrum's shape

MOST_GROUPED = 2000  # looks that decide the groups; the others join the nearest
SMALLEST_GROUP = 8  # images, and
SMALLEST_SHARE = 0.005  # of all of them
LEAST_APART = 0.18  # between the centres of two groups
LEAST_SEPARATION = 4.0  # of two groups, in their deviations; halves of one even crowd have 3.5


def look_of(pixels: Pixels) -> Look:
    """The look of the cloth in an 8-bit image, without the ground beside it."""
    return look_from(Spectrum.of(find_edges(pixels).crop(pixels)))


def look_from(spectrum: Spectrum) -> Look:
    amplitudes, peaks = spectrum.rings()
    contrast, per_ring = amplitudes.mean(), len(amplitudes) ** -0.5
    parts = [
        per_ring * (amplitudes - contrast),
        per_ring * peaks,
        [CONTRAST_WEIGHT * contrast],
        spectrum.tint,
    ]
    return np.concatenate(parts, dtype=np.float32)


def distances(first: Floats, second: Floats) -> Floats:
    """(n, m): the distance between each pair of n and m looks."""
    squares = (first**2).sum(1)[:, None] + (second**2).sum(1) - 2 * first @ second.T
    return np.sqrt(squares.clip(0))


def group_by_look(looks: Sequence[Look]) -> Integers:
    """A group's number for each look, from 0 for the largest."""
    table = np.array(looks)
    groups = np.full(len(table), -1)
    while (groups < 0).any():
        leader = table[(groups < 0).argmax()]
        groups[(groups < 0) & (distances(leader[None], table)[0] < 0.6)] = groups.max() + 1
    return np.asarray(np.argsort(np.argsort(-np.bincount(groups), kind="stable"))[groups])
