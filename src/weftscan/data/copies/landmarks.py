"""Spots in a cloth's grain that are found again in a turned, rescaled or cropped copy.

SIFT finds each spot, with a size and a direction. Its code is the signs of the cosine transform of
the grain around it. A mirror keeps half of those signs and inverts the others.
"""

import cv2
import numpy as np
from numpy.typing import NDArray

from weftscan.data.copies.grain import Picture, grain_of, halved
from weftscan.imaging.arrays import Flags, Floats, Integers

# Places and sizes are in the grain's pixels. `even` and `odd` are the two halves of the code.
LANDMARK = np.dtype(
    [("even", "u8"), ("odd", "u8"), ("x", "f2"), ("y", "f2"), ("size", "f2"), ("angle", "f2")]
)
Landmarks = NDArray[np.void]

PIXELS_EACH = 250  # of the grain, for one landmark
FEWEST, MOST = 320, 800
SIDE = 20  # samples across the patch that is coded
REACH = 4.0  # the patch's radius, in the spot's sizes
LEAST_ON_CLOTH = 0.7  # of that radius
CONTRAST = 28  # the deviation in grey levels of what SIFT is shown


def _basis() -> Floats:
    """(SIDE², 128): the lowest tapered cosines, first 64 that a mirror keeps and then 64 others."""
    places = (np.arange(SIDE) + 0.5) / SIDE
    cosines = np.cos(np.pi * np.arange(SIDE)[:, None] * places)
    radius = np.hypot(*np.meshgrid(2 * places - 1, 2 * places - 1))
    taper = np.exp(-1.2 * radius**2)
    # The very lowest are alike in all spots, as they are what makes one.
    waves = sorted((v * v + u * u, v, u) for v, u in np.ndindex(SIDE, SIDE) if v + u > 2)
    halves = [[(v, u) for _, v, u in waves if v % 2 == odd][:64] for odd in (0, 1)]
    basis = np.array([np.outer(cosines[v], cosines[u]) for half in halves for v, u in half])
    basis -= (basis * taper).sum((1, 2), keepdims=True) / taper.sum()
    return np.asarray((basis * taper).reshape(128, -1).T, np.float32)


_BASIS = _basis()
_DOWN, _ACROSS = (np.indices((SIDE, SIDE)).reshape(2, -1) + 0.5) * 2 / SIDE - 1
_GRID = np.array([_ACROSS, _DOWN, np.ones(SIDE**2)], np.float32)


def find_landmarks(picture: Picture) -> Landmarks:
    """The grain's largest and plainest spots, as those outlast shrinking and compression."""
    if (grain := grain_of(picture)) is None:
        return np.zeros(0, LANDMARK)
    half = halved(grain)  # SIFT doubles what it is given
    spots = _spots(half)
    spots = spots[_room(picture.is_cloth, spots) > LEAST_ON_CLOTH * REACH * spots[:, 2]]
    spots = spots[: np.clip(grain.size // PIXELS_EACH, FEWEST, MOST)]
    signs = _patches([grain, half, halved(half)], spots) @ _BASIS > 0
    landmarks = np.zeros(len(spots), LANDMARK)
    landmarks["x"], landmarks["y"], landmarks["size"], landmarks["angle"] = spots.T
    landmarks["even"], landmarks["odd"] = np.packbits(signs, axis=1).view(np.uint64).T
    return landmarks


def compare_codes(first: Landmarks, second: Landmarks) -> tuple[Integers, Flags]:
    """How many of 128 signs differ, and whether it takes a mirror for them to be so few."""
    even, odd = (np.bitwise_count(first[half] ^ second[half]) for half in ("even", "odd"))
    return even + np.minimum(odd, 64 - odd), odd > 32


def _spots(half: Floats) -> Floats:
    """(n, 4): the x, y, size and angle of each spot in a grain of twice this size, best first."""
    gain = CONTRAST / max(float(half.std()), 1e-3)
    shown = cv2.addWeighted(half, gain, half, 0, 128, dtype=cv2.CV_8U)
    sift = cv2.SIFT.create(contrastThreshold=0.04, sigma=1.4, enable_precise_upscale=True)
    found = [(*spot.pt, spot.size, spot.angle, spot.response) for spot in sift.detect(shown)]
    spots = np.array(found).reshape(-1, 5)
    best_first = np.argsort(-spots[:, 2] * spots[:, 4], kind="stable")
    return np.asarray(spots[best_first, :4] * [2, 2, 2, np.pi / 180], np.float32)


def _room(is_cloth: Flags, spots: Floats) -> Floats:
    """How far each spot is from the end of the cloth."""
    cloth = np.pad(is_cloth[::2, ::2], 1).view(np.uint8)
    columns, rows = (spots[:, :2].T / 2).astype(int) + 1
    return np.asarray(2 * cv2.distanceTransform(cloth, cv2.DIST_L2, 3)[rows, columns])


def _patches(pyramid: list[Floats], spots: Floats) -> Floats:
    """(n, SIDE²): the grain around each spot, turned to the spot's direction."""
    x, y, size, angle = spots.T
    cos, sin = REACH * size * np.cos(angle), REACH * size * np.sin(angle)
    columns, rows = (np.column_stack(row) @ _GRID for row in ((cos, -sin, x), (sin, cos, y)))
    levels = np.log2(2 * REACH * size / SIDE).round().clip(0, len(pyramid) - 1)
    patches = np.zeros((len(spots), SIDE**2), np.float32)
    for level, values in enumerate(pyramid):
        if (own := levels == level).any():
            places = columns[own] / 2**level, rows[own] / 2**level
            patches[own] = cv2.remap(values, *places, cv2.INTER_LINEAR)
    return patches
