"""A piece of cloth's grain: the chance unevenness that no other piece of its fabric shares.

It is what remains of a picture without its lighting, and without all that repeats: the weave, a
print, and the streaks that run along a whole yarn.
"""

from typing import NamedTuple, Self

import cv2
import numpy as np
from scipy import fft

from weftscan.imaging.arrays import Flags, Floats, Pixels
from weftscan.imaging.images import with_channels

# A picture has a quarter of its image's pixels, within these limits.
FEWEST_PIXELS, MOST_PIXELS = 256**2, 640**2
MOST_ENLARGED = 2
LIGHTING_STEP = 8  # pixels; lighting varies over several such steps
BLACK, WHITE = 6, 252  # fill, with room for JPEG's ripples
LIMIT = 4.0  # times the usual deviation, so that no edge or defect outweighs the cloth
PEAK = 8.0  # times the power of the frequencies around; what is stronger repeats
FAINTEST = 0.01  # grey levels; less is rounding


class Picture(NamedTuple):
    """An image in grey, at the size at which images are compared."""

    grey: Floats
    is_cloth: Flags  # and not the black corners of a turn, or a blank margin

    @classmethod
    def of(cls, pixels: Pixels) -> Self:
        """The picture of an 8-bit image."""
        grey = with_channels(pixels, 1)[..., 0].astype(np.float32)
        area = np.clip(grey.size / 4, FEWEST_PIXELS, MOST_PIXELS)
        small = _resized(grey, min(float(area / grey.size) ** 0.5, MOST_ENLARGED))
        return cls(small, _without_fill(small))


def grain_of(picture: Picture) -> Floats | None:
    """The grain, around 0 and mostly within 2 of it, or None if the picture is blank."""
    grey, is_cloth = picture
    if min(grey.shape) < 2 * LIGHTING_STEP or not is_cloth.any():
        return None
    detail = _without_lighting(grey, is_cloth)
    deviation = quantile(abs(detail[is_cloth][::17]), 0.5)
    if deviation < FAINTEST:
        return None
    grain = _without_repeats((detail / deviation).clip(-LIMIT, LIMIT))
    strength = abs(grain)
    grain /= cv2.blur(strength, (25, 25)) + 0.2 * strength.mean()  # all parts count alike
    return np.asarray(grain.clip(-LIMIT, LIMIT) * is_cloth)


def quantile(values: Floats, share: float) -> float:
    """The value that this share of a row lies below. NumPy's own is several times slower."""
    rank = int(share * len(values))
    return float(np.partition(values, rank)[rank])


def halved(values: Floats) -> Floats:
    """Smoothed, at half the size."""
    return np.asarray(cv2.pyrDown(values), values.dtype)


def _resized(grey: Floats, scale: float) -> Floats:
    size = [max(1, round(side * scale)) for side in grey.shape[::-1]]
    if scale > 1:
        return np.asarray(cv2.resize(grey, size, interpolation=cv2.INTER_CUBIC), np.float32)
    # Averaging alone turns a fine weave into moiré, which differs from copy to copy.
    smooth = cv2.GaussianBlur(grey, (0, 0), 0.5 / scale) if scale < 0.9 else grey
    return np.asarray(cv2.resize(smooth, size, interpolation=cv2.INTER_LINEAR), np.float32)


def _without_fill(grey: Floats) -> Flags:
    extreme = ((grey < BLACK) | (grey > WHITE)).view(np.uint8)
    fill = cv2.dilate(cv2.erode(extreme, np.ones((3, 3))), np.ones((9, 9)))
    return np.asarray(fill == 0)


def _without_lighting(grey: Floats, is_cloth: Flags) -> Floats:
    size = [side // LIGHTING_STEP for side in grey.shape[::-1]]
    weights = is_cloth.astype(np.float32)
    light, weight = (
        cv2.GaussianBlur(cv2.resize(layer, size, interpolation=cv2.INTER_AREA), (0, 0), 2.5)
        for layer in (grey * weights, weights)
    )
    lighting = cv2.resize(light / (weight + 1e-9), grey.shape[::-1], interpolation=cv2.INTER_CUBIC)
    return np.asarray((grey - lighting) * weights)


def _without_repeats(detail: Floats) -> Floats:
    """Take out the frequencies that stand far above those around them."""
    shape = [fft.next_fast_len(side, real=True) for side in detail.shape]
    spectrum = fft.rfft2(detail, shape)
    power = cv2.blur(np.abs(spectrum) ** 2, (5, 5)) + 1e-6
    usual = np.exp(cv2.blur(np.log(power), (31, 31)))
    spectrum *= np.minimum(1, PEAK * usual / power)
    return np.asarray(fft.irfft2(spectrum, shape)[: detail.shape[0], : detail.shape[1]])
