"""The spectrum of a piece of cloth, from a few small patches of it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from weftscan.imaging.arrays import Box, Floats, Pixels

PATCH = 32  # pixels on a side
PATCHES = 40  # for a whole image
FEWEST_PATCHES = 6
DARK_OFFSET = 2  # grey levels, which keep ratios finite on black

_POSITIONS = np.arange(PATCH) + 0.5
_TAPER = np.sin(np.pi * _POSITIONS / PATCH) ** 2
_WAVES = np.cos(np.pi * np.arange(PATCH)[:, None] * _POSITIONS / PATCH) * _TAPER
# A tapered cosine transform, scaled so that white noise has its variance in every bin.
_TRANSFORM = (_WAVES / np.linalg.norm(_WAVES, axis=1, keepdims=True)).astype(np.float32)
# Of each bin, in cycles per pixel.
FREQUENCIES = np.hypot(*np.mgrid[:PATCH, :PATCH]).ravel() / (2 * PATCH)
RING_LIMITS = np.array([0.035, 0.07, 0.105, 0.14, 0.18, 0.22, 0.265, 0.315, 0.37, 0.44, 0.52, 0.71])
RINGS = len(RING_LIMITS) - 1
_IN_RING = np.digitize(FREQUENCIES, RING_LIMITS) == 1 + np.arange(RINGS)[:, None]
_SHARES = np.r_[0.5, np.ones(PATCH - 1)]  # a bin on an axis has no mirror image to stand for
_WEIGHTS = _IN_RING * np.outer(_SHARES, _SHARES).ravel()
_RING_MEANS = (_WEIGHTS / _WEIGHTS.sum(1, keepdims=True)).astype(np.float32)
LEAST_POWER = 0.004**2  # about what rounding to grey levels and compression leave
LEAST_SHARE = 0.0015  # of the mean power; compression spoils what is weaker
_GOLDEN = (math.sqrt(5) - 1) / 2


class Spectrum(NamedTuple):
    """The typical patch of an area. Patches unlike the rest, such as defects, are left out."""

    power: Floats  # for each of FREQUENCIES, as a share of the level squared
    level: float  # the mean grey level
    tint: Floats  # the logarithms of red and of blue over green
    colourfulness: float  # how far a pixel's channels lie apart, as a share of the level
    patches: int  # how many it is the mean of

    @staticmethod
    def of(pixels: Pixels, count: int = PATCHES, avoiding: Sequence[Box] = ()) -> Spectrum:
        """From patches that are spread evenly over an image, and out of step with any pattern."""
        height, width = pixels.shape[:2]
        even, scattered = (np.arange(count) + 0.5) / count, (np.arange(count) * _GOLDEN + 0.5) % 1
        places = np.column_stack([scattered, even] if height > width else [even, scattered])
        centres = places * [width - PATCH, height - PATCH] + PATCH / 2
        for box in avoiding:
            outside = ((centres < box[:2]) | (centres > box[2:])).any(1)
            if outside.sum() >= FEWEST_PATCHES:
                centres = centres[outside]
        return Spectrum.around(pixels, centres)

    @staticmethod
    def around(pixels: Pixels, centres: Floats) -> Spectrum:
        """From patches at these places (x, y), or at some of them if they are many."""
        patches = _cut_patches(pixels, centres[:: math.ceil(len(centres) / PATCHES)])
        count = len(patches)
        grey = to_grey(patches.reshape(-1, PATCH, pixels.shape[2])).reshape(count, -1)
        levels = grey.mean(1, dtype=np.float32)
        relative = (grey - levels[:, None]) / (levels[:, None] + DARK_OFFSET)
        by_contrast = np.argsort(np.einsum("ij,ij->i", relative, relative))
        typical = by_contrast[count // 5 : count - count // 5]
        waves = _TRANSFORM @ relative[typical].reshape(-1, PATCH, PATCH) @ _TRANSFORM.T
        power = np.einsum("ijk,ijk->jk", waves, waves).ravel() / len(typical)
        level = float(levels[typical].mean())
        return Spectrum(power, level, *_colour(patches[typical]), len(typical))

    def rings(self) -> tuple[Floats, Floats]:
        """For each ring of frequencies, its log amplitude, and how much of that lies in peaks.

        Neither changes when the cloth is flipped or turned.
        """
        power = self.power + LEAST_POWER + LEAST_SHARE * (_RING_MEANS @ self.power).mean()
        amplitudes = np.log(_RING_MEANS @ power) / 2
        return amplitudes, amplitudes - _RING_MEANS @ np.log(power) / 2


def texture_gap(first: Spectrum, second: Spectrum) -> float:
    """How far two spectra differ in shape, whatever their brightness and contrast."""
    return float(np.std(first.rings()[0] - second.rings()[0]))


def to_grey(pixels: Pixels) -> Pixels:
    """Grey levels as (height, width)."""
    return pixels[..., 0] if pixels.shape[2] == 1 else cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)


def _cut_patches(pixels: Pixels, centres: Floats) -> Pixels:
    """(centres, PATCH, PATCH, channels), each moved as far as it takes to lie in the image."""
    if min(pixels.shape[:2]) < PATCH:
        missing = [(0, max(PATCH - side, 0)) for side in pixels.shape[:2]]
        pixels = np.pad(pixels, [*missing, (0, 0)], "symmetric")
    corners = (centres - PATCH / 2).astype(int).clip(0, np.array(pixels.shape[1::-1]) - PATCH)
    return np.array([pixels[y : y + PATCH, x : x + PATCH] for x, y in corners.tolist()])


def _colour(patches: Pixels) -> tuple[Floats, float]:
    if patches.shape[3] == 1:
        return np.zeros(2, np.float32), 0.0
    red, green, blue = cv2.split(patches.reshape(len(patches), -1, 3))
    means = np.array([plane.mean(1, dtype=np.float32) for plane in (red, green, blue)])
    means += DARK_OFFSET
    apart = cv2.mean(cv2.absdiff(red, green))[0] + cv2.mean(cv2.absdiff(blue, green))[0]
    return np.median(np.log(means[::2] / means[1]), axis=1), apart / float(means.mean())
