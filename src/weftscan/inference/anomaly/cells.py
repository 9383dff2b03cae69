"""An image as a grid of cells, each with all that is measured of it before any style is known."""

from dataclasses import dataclass

import cv2
import numpy as np

from weftscan.imaging import images
from weftscan.imaging.arrays import Flags, Floats, Integers, Pixels
from weftscan.inference.anomaly.shade import shade_of

CELL = 16  # pixels, at the working scale
DARK_LEVEL = 8  # added before taking logarithms, so that noise in black is not a contrast

# The width and height of each line filter, on the image at an eighth of its size.
LINES = {"short pick": (15, 1), "short end": (1, 15), "long pick": (61, 1), "long end": (1, 61)}
FILTERS = ("dark speck", "light speck", "spot", *LINES, "shade")

# Good cloth looks less like itself at the image's border, and near the cloth's edge.
INSIDE, BORDER, SELVEDGE = 0, 1, 2  # the zones from SELVEDGE on lie ever further from the ground
ZONE_ENDS = (1, 2, 3, 4, 6, 8, 11, 15, 22)  # in cells: the longest filters reach as far as the last
ZONES = SELVEDGE + len(ZONE_ENDS)


@dataclass(frozen=True, eq=False)
class Cells:
    """What was measured of each cell of one image."""

    features: Floats  # (rows, columns, depth), from the network
    responses: Floats  # (filters, rows, columns)
    zones: Integers  # (rows, columns)
    judged: Flags  # (rows, columns): on cloth that could be seen

    @staticmethod
    def of(pixels: Pixels, features: Floats, on_cloth: Flags, seen: Flags) -> Cells:
        """`pixels` has whole cells. `on_cloth` and `seen` may end before its padding does."""
        rows, columns = on_cloth.shape
        judged = on_cloth & seen
        pixels = pixels[: rows * CELL, : columns * CELL]
        responses = np.stack([*_spots_and_lines(pixels), shade_of(pixels, judged)])
        return Cells(features[:rows, :columns], responses, _zones(on_cloth), judged)


def _spots_and_lines(pixels: Pixels) -> list[Floats]:
    """Plain filters. They see specks too small for the network, and lines too long and faint."""
    half = np.add(cv2.pyrDown(images.with_channels(pixels, 1)), DARK_LEVEL, dtype=np.float32)
    eighth = np.log(cv2.pyrDown(cv2.pyrDown(half)))
    specks = cv2.divide(cv2.GaussianBlur(half, (5, 5), 0.9), cv2.blur(half, (5, 5))) - 1
    # Apart, since good cloth often carries lint of one kind only.
    found = [_strongest(-specks, CELL // 2), _strongest(specks, CELL // 2)]
    found.append(_strongest(abs(eighth - cv2.blur(eighth, (9, 9))), CELL // 8))
    for along in LINES.values():
        across = (7, 1) if along[0] == 1 else (1, 7)
        line = cv2.blur(eighth - cv2.blur(eighth, across), along)
        found.append(_strongest(np.abs(line), CELL // 8))
    return found


def _strongest(response: Pixels, side: int) -> Floats:
    """The largest response in each cell, without the outermost pixels, which filters get wrong."""
    response[[0, -1]] = response[:, [0, -1]] = 0
    highest: Pixels = cv2.dilate(response, np.ones((side, side), np.uint8), anchor=(0, 0))
    return highest[::side, ::side]


def _zones(on_cloth: Flags) -> Integers:
    zones = np.full(on_cloth.shape, BORDER)
    zones[1:-1, 1:-1] = INSIDE
    if on_cloth.all():
        return zones
    from_ground = cv2.distanceTransform(on_cloth.astype(np.uint8), cv2.DIST_C, 3)
    beside_ground = SELVEDGE + np.searchsorted(ZONE_ENDS, from_ground)
    return np.where(beside_ground < ZONES, beside_ground, zones)
