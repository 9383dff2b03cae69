"""From 12- and 16-bit pixels to the 8 bits that networks see.

A line-scan camera uses a sliver of its range, and by the full range a faint defect would vanish.
"""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from weftscan.imaging.arrays import Pixels

TOP = 65535
SAMPLED = 1 << 16  # pixels that an image's extent is taken from
TAILS = (0.001, 0.999)  # beyond them a defect may saturate, and is then plain to see
HEADROOM = 1.5
USUAL_IMAGES = 0.98  # one overexposed frame should not flatten the rest


class Levels(NamedTuple):
    """The values that become black and white."""

    black: int
    white: int


FULL_RANGE = Levels(0, TOP)


def sample_of(pixels: Pixels) -> Pixels:
    """Some of an image's values, from all over it."""
    step = max(1, pixels.size // SAMPLED) | 1  # odd, or it might keep to one column
    if step % 3 == 0:  # it would keep to one colour
        step += 2
    return pixels.reshape(-1)[::step]


def extent(pixels: Pixels) -> Levels:
    """The range that holds nearly all of an image's values."""
    return Levels(*map(int, np.quantile(sample_of(pixels), TAILS)))


def choose_levels(extents: Sequence[Levels]) -> Levels:
    """A data set's levels: as wide as nearly any image needs, around the usual brightness."""
    if not extents:
        return FULL_RANGE
    black, white = np.array(extents).T
    width = int(np.clip(HEADROOM * np.quantile(white - black, USUAL_IMAGES), 255, TOP))
    start = int(np.clip(np.median(black + white) / 2 - width / 2, 0, TOP - width))
    return Levels(start, start + width)


def eight_bit(pixels: Pixels, levels: Levels) -> Pixels:
    """Convert to 8 bits by these levels, which slide only for an image that would saturate."""
    if pixels.dtype == np.uint8:
        return pixels
    width, own = levels.white - levels.black, extent(pixels)
    black: float = levels.black
    if own.black < levels.black or own.white > levels.white:
        width = max(width, own.white - own.black)  # less contrast is better than blank cloth
        black = np.clip((own.black + own.white - width) / 2, 0, TOP - width)
    gain = 255 / width
    scaled = cv2.addWeighted(pixels, gain, pixels, 0, -gain * black, dtype=cv2.CV_8U)
    return scaled.reshape(pixels.shape)
