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
DIM = 36  # a picture with no weave is too dark below it
BRIGHT = 235  # and too bright above it
WHITE = 252  # nothing can be judged above it

FINE = FREQUENCIES >= 0.17  # a blur of 3 px leaves only noise here
MIDDLE = (FREQUENCIES >= 0.1) & ~FINE  # compression leaves this alone
COARSE = (FREQUENCIES > 0.03) & (FREQUENCIES < 0.1)
SOFT_SHARE = 0.3  # of the coarse detail; a picture with less fine detail may be blurred

# The fine detail in grey levels, and as a share of the level.
FLAT = 0.7  # rounding and compression leave this much
FAINT = 1.5  # and this much of a camera's noise
QUIET_NOISE = 0.02  # the weakest real cloth that was measured looks like noise of 0.025
LOUD_NOISE = 0.06

# The power in fine bins over its median. White noise has more of both, the fewer the patches.
EVEN_MEAN = 1.4  # most cloth has 3 or more
CHANCE_PEAK = 9  # over the root of the number of patches
CLEAR_PEAK = 25  # compressed noise stays under it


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
    mean, median = float(power.mean()), float(power[len(power) // 2])
    detail = math.sqrt(mean) * (spectrum.level + DARK_OFFSET)
    if detail < FLAT:
        return True
    peak, patches = float(power[-4:].mean()) / median, spectrum.patches
    is_faint = detail < FAINT and peak < CLEAR_PEAK * (1 + 4 / patches)
    if _is_soft(spectrum):
        is_noise = mean < (EVEN_MEAN + 1 / patches) * median and mean < LOUD_NOISE**2
        return is_faint or is_noise
    if spectrum.level < DIM:
        return peak < CLEAR_PEAK
    is_noise = peak < 1 + CHANCE_PEAK / math.sqrt(patches) + 12 / patches
    is_quiet = max(mean, float(spectrum.power[MIDDLE].mean())) < QUIET_NOISE**2
    return is_quiet and (is_faint or is_noise)


def _is_soft(spectrum: Spectrum) -> bool:
    return bool(spectrum.power[FINE].mean() < SOFT_SHARE**2 * spectrum.power[COARSE].mean())
