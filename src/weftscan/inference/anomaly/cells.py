"""An image as a grid of cells, each with all that is measured of it before any style is known."""

from dataclasses import dataclass

import cv2
import numpy as np

from weftscan.imaging import images
from weftscan.imaging.arrays import Flags, Floats, Integers, Pixels
from weftscan.inference.anomaly.shade import shade_of

CELL = 16  # pixels, at the working scale
DARK_LEVEL = 8  # added before taking logarithms, so that noise in black is not a contrast

# Filters on the image at an eighth of its size: the length of a line, and whether it runs down.
LINES = ((15, False), (15, True), (61, False), (61, True))
FILTERS = ("speck", "spot", "short pick", "short end", "long pick", "long end", "shade")

# Good cloth looks less like itself at the image's border, and near the cloth's edge.
INSIDE, BORDER, SELVEDGE = 0, 1, 2  # the zones from SELVEDGE on lie ever further from the ground
SELVEDGE_CELLS = 7
ZONES = SELVEDGE + SELVEDGE_CELLS


@dataclass(frozen=True, eq=False)
class Cells:
    features: Floats  # (rows, columns, depth), from the network
    responses: Floats  # (filters, rows, columns)
    zones: Integers  # (rows, columns)
    judged: Flags  # (rows, columns): on cloth that could be seen

    @staticmethod
    def of(pixels: Pixels, features: Floats, on_cloth: Flags, seen: Flags) -> "Cells":
        """`pixels` has whole cells. `on_cloth` and `seen` may end before its padding does."""
        rows, columns = on_cloth.shape
        judged = on_cloth & seen
        pixels = pixels[: rows * CELL, : columns * CELL]
        responses = np.stack([*_spots_and_lines(pixels), shade_of(pixels, judged)])
        return Cells(features[:rows, :columns], responses, _zones(on_cloth), judged)


def _spots_and_lines(pixels: Pixels) -> list[Floats]:
    """Plain filters. They see specks too small for the network, and lines too long and faint."""
    half = cv2.pyrDown(images.with_channels(pixels, 1)).astype(np.float32)
    quarter = np.log(cv2.pyrDown(half) + DARK_LEVEL)
    eighth = cv2.pyrDown(quarter)
    found = [_strongest(quarter - cv2.blur(quarter, (9, 9)), CELL // 4)]
    found.append(_strongest(eighth - cv2.blur(eighth, (9, 9)), CELL // 8))
    for length, runs_down in LINES:
        along, across = ((1, length), (7, 1)) if runs_down else ((length, 1), (1, 7))
        found.append(_strongest(cv2.blur(eighth - cv2.blur(eighth, across), along), CELL // 8))
    return found


def _strongest(response: Floats, side: int) -> Floats:
    """The largest response in each cell, without the outermost pixels, which filters get wrong."""
    size = np.abs(response)
    size[[0, -1]] = size[:, [0, -1]] = 0
    return cv2.dilate(size, np.ones((side, side), np.uint8), anchor=(0, 0))[::side, ::side]


def _zones(on_cloth: Flags) -> Integers:
    zones = np.full(on_cloth.shape, BORDER)
    zones[1:-1, 1:-1] = INSIDE
    if on_cloth.all():
        return zones
    from_ground = cv2.distanceTransform(on_cloth.astype(np.uint8), cv2.DIST_C, 3).astype(int)
    return np.where(from_ground <= SELVEDGE_CELLS, SELVEDGE + (from_ground - 1).clip(0), zones)
