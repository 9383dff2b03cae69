"""Whether two pictures, laid one on the other, show the same cloth.

Two pieces of one fabric share its weave and print, and may share a mark. Those stand out, in the
picture or in its spectrum. So only the quiet places and the weak frequencies are compared.
"""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np
from scipy import fft

from weftscan.data.copies.alignment import Pose
from weftscan.data.copies.grain import Picture, quantile
from weftscan.imaging.arrays import Flags, Floats

MOST_ZOOM = 6
LEAST_SHARED = 48**2  # pixels
LARGE = 200**2  # so many hold enough of the third octave to judge it
BAND = (0.12, 0.36)  # cycles for each pixel of an octave
EDGE = 2.5  # times the contrast of the quietest quarter of the cloth
FLAT = 0.003  # grey levels; such a place is fill
# Different pieces agree by about 0, and a picture with itself by 1.
SAME = 0.3  # in every octave; a sharp print in exact register has reached 0.27
EXACT = 0.86  # in one of the finest two; two photographs of one piece seldom agree so well
ASKEW = 0.05  # radians out of square


class Match(NamedTuple):
    is_exact: bool
    is_askew: bool


def compare(first: Picture, second: Picture, pose: Pose) -> Match | None:
    """How well two pictures agree in this pose, or None if they are of different cloth."""
    octaves = []
    for agreement in _agreements(first, second, pose):
        if agreement < SAME:
            return None
        octaves.append(agreement)
    return Match(max(octaves[:2]) >= EXACT, _is_askew(pose[:, :2]))


def _agreements(first: Picture, second: Picture, pose: Pose) -> Iterator[float]:
    """The agreement in two or three octaves, finest first. Compression ruins any finer one."""
    zoom = abs(np.linalg.det(pose[:, :2])) ** 0.5
    if not 1 / MOST_ZOOM < zoom < MOST_ZOOM:
        yield 0
        return
    if zoom > 1:  # compare at the resolution that both have
        first, second, zoom = second, first, 1 / zoom
        pose = np.asarray(cv2.invertAffineTransform(pose), float)
    size = second.grey.shape[::-1]
    cloth = cv2.warpAffine(first.is_cloth.view(np.uint8), pose, size, flags=cv2.INTER_NEAREST)
    shared = cloth.view(bool) & second.is_cloth
    if (area := np.count_nonzero(shared)) < min(LEAST_SHARED, shared.size / 2):
        yield 0
        return
    smooth = cv2.GaussianBlur(first.grey, (0, 0), 0.4 / zoom) if zoom < 0.8 else first.grey
    laid = cv2.warpAffine(smooth, pose, size, borderMode=cv2.BORDER_REFLECT)
    x, y, width, height = cv2.boundingRect(shared.view(np.uint8))
    window = np.s_[y : y + height, x : x + width]
    greys = [laid[window], second.grey[window]]
    for step in (2, 4, 8) if area >= LARGE else (2, 4):
        greys = [cv2.pyrDown(grey) for grey in greys]
        ours, theirs = (grey - cv2.blur(grey, (3, 3)) for grey in greys)
        yield _coherence(ours, theirs, shared[window][::step, ::step])


def _coherence(first: Floats, second: Floats, shared: Flags) -> float:
    """The mean cosine between the phases of two details, where neither has an edge or a peak."""
    contrasts = [np.asarray(cv2.blur(abs(own), (3, 3)), np.float32) for own in (first, second)]
    usable = shared & (np.minimum(*contrasts) > FLAT)
    if not usable.any():
        return 0
    quiet = usable.copy()
    for contrast in contrasts:
        quiet &= contrast < EDGE * quantile(contrast[usable][::3], 0.25)
    # Tapered, or a pattern that is cut off at the border would fill every frequency.
    weights = quiet * np.outer(*(np.hanning(side).astype(np.float32) for side in shared.shape))
    shape = [fft.next_fast_len(side, real=True) for side in shared.shape]
    ours, theirs = fft.rfft2(np.array([first, second]) * weights, shape)
    radius = np.hypot(fft.fftfreq(shape[0])[:, None], fft.rfftfreq(shape[1]))
    band = (radius > BAND[0]) & (radius < BAND[1])
    if not band.any():
        return 0
    power = cv2.blur(abs(ours) ** 2, (3, 3))[band]
    cross = (ours * theirs.conj())[band][power <= quantile(power, 0.5)]
    return float(np.mean(cross.real / (abs(cross) + 1e-12)))


def _is_askew(linear: Floats) -> bool:
    """Whether a map is more than a turn, a flip and a stretch along one image's sides."""
    cosines = (abs(a @ b) / np.hypot(*a) / np.hypot(*b) for a, b in (linear, linear.T))
    return bool(min(cosines) > ASKEW)
