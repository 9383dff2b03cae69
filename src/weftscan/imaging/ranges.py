"""From floats, and from signed or wide integers, to unsigned pixels of 8 or 16 bits.

Such pixels take one of a few usual ranges, by most of the image. Stretching each image from its own
least to its own greatest value would blow even cloth up into blotches, and flatten it by a defect.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from weftscan.imaging.arrays import Pixels
from weftscan.imaging.depth import TOP, sample_of
from weftscan.imaging.unreadable import UnreadableImage

Range = tuple[float, float]  # the values of black and of white

FLOAT_WHITES = (1, 2, 255, TOP)  # 2 is for a picture that was divided by its lighting
INTEGER_WHITES = (255, TOP, 2**24 - 1, 2**32 - 1)
TAILS = (0.01, 0.5, 0.99)
OVERSHOOT, WELL_INSIDE = 2, 0.8  # glare may pass white so far, if the cloth itself is so far below
UNDERSHOOT = 0.25  # of the bright values; a dark ground may dip so far below 0


def as_unsigned(values: NDArray[Any], declared: Range | None = None) -> Pixels:
    """The values as uint8 or uint16. `declared` is the range that their file gives them."""
    kind, bits = values.dtype.kind, 8 * values.itemsize
    if kind == "b":
        return np.asarray(values * np.uint8(255))
    if kind == "u" and bits <= 16:
        return values
    if kind not in "uif":
        raise UnreadableImage(f"has {values.dtype} pixels; save it with 8 or 16 bits")
    extremes = float(values.min()), float(values.max())
    if not np.isfinite(extremes).all():
        raise UnreadableImage("has pixels that are NaN or infinite; fill them in")
    # Many programs declare the image's own extremes, which say nothing of black and white.
    if declared and declared[0] < declared[1] and not np.allclose(declared, extremes, 1e-4, 1e-6):
        black, white = declared
    elif kind == "i" and bits <= 16:
        return np.asarray(values.view(f"u{values.itemsize}") ^ 1 << bits - 1)  # 0 is middle grey
    else:
        black, white = _usual_range(values, FLOAT_WHITES if kind == "f" else INTEGER_WHITES)
    exact = np.promote_types(values.dtype, np.float32)
    scaled = (values.astype(exact).clip(black, white) - black) * (TOP / (white - black))
    return np.asarray(np.rint(scaled), np.uint16)


def _usual_range(values: NDArray[Any], whites: tuple[int, ...]) -> Range:
    dark, middle, bright = np.quantile(sample_of(values).astype(float), TAILS).tolist()
    is_signed, most = dark < -UNDERSHOOT * abs(bright), max(-dark, bright)
    for white in whites:
        if most <= white or (most <= OVERSHOOT * white and abs(middle) <= WELL_INSIDE * white):
            return -white if is_signed else 0, white
    raise UnreadableImage(f"has values up to {most:g}; scale them to lie from 0 to 1")
