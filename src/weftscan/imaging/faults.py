"""Why a picture shows no cloth, as far as its spectrum tells with no knowledge of the fabric."""

import math

import numpy as np

from weftscan.imaging.spectrum import DARK_OFFSET, FREQUENCIES, Spectrum

TOO_DARK = "too dark"
TOO_BRIGHT = "too bright"
OUT_OF_FOCUS = "out of focus"
NO_CLOTH = "no cloth in view"

# Grey levels.
BLACK = 12  # nothing can be judged below it
DIM = 40  # a picture with no weave is too dark below it
BRIGHT = 235  # and too bright above it
WHITE = 252  # nothing can be judged above it

FINE = FREQUENCIES >= 0.17  # a blur of 3 px leaves only noise here
COARSE = (FREQUENCIES > 0.03) & (FREQUENCIES < 0.1)

# Of the fine detail. The faintest real cloth that was measured has twice this.
FAINT = 1.0  # grey levels
FAINT_SHARE = 0.012  # of the level
NOISE_SHARE = 0.025  # of the level; a grain that is stronger than a camera's noise is felt or pile
SOFT_SHARE = 0.3  # of the coarse detail

# Of the power in fine bins over its median, which are about 1 and 2 for white noise.
EVEN_MEAN = 1.5
EVEN_PEAK = 3.0


def fault_in(spectrum: Spectrum) -> str | None:
    """The reason that this can't be judged, or None if a weave shows."""
    level = spectrum.level
    if BLACK <= level <= WHITE and not _lacks_weave(spectrum):
        return None
    return fault_at(level, OUT_OF_FOCUS if _is_soft(spectrum) else NO_CLOTH)


def fault_at(level: float, otherwise: str = NO_CLOTH) -> str:
    """The reason to give for a place of this grey level that shows no weave."""
    if level < DIM:
        return TOO_DARK
    return TOO_BRIGHT if level > BRIGHT else otherwise


def _lacks_weave(spectrum: Spectrum) -> bool:
    power = np.sort(spectrum.power[FINE])
    share = math.sqrt(power.mean())
    detail = share * (spectrum.level + DARK_OFFSET)
    if detail < FAINT or (share < FAINT_SHARE and detail < 1.5 * FAINT):
        return True
    median = power[len(power) // 2]
    if power.mean() < EVEN_MEAN * median and _is_soft(spectrum):
        return True  # a blurred picture under the camera's noise
    is_noise = power[-4:].mean() < EVEN_PEAK * median
    return bool(is_noise and (share < NOISE_SHARE or spectrum.level < DIM))


def _is_soft(spectrum: Spectrum) -> bool:
    return bool(spectrum.power[FINE].mean() < SOFT_SHARE**2 * spectrum.power[COARSE].mean())
