"""From the cells that a scan doubts to the windows that get a second look."""

import cv2
import numpy as np

from weftscan.imaging.arrays import Flags, Integers
from weftscan.inference.anomaly.cells import CELL

LEAST_DOUBT = 0.05
MARGIN = 2  # cells of cloth around the doubted ones, as a faint end may reach beyond them
STEP = 4  # cells. Larger windows grow by these, since each new size takes time to set up.

Window = tuple[slice, slice]  # rows and columns, in pixels


def windows_around(doubted: Flags, least_side: int) -> list[Window]:
    """Windows that hold all these cells well inside them, and that don't overlap.

    So they never add up to more than the image, however much of it is in doubt.
    """
    if not doubted.any():
        return []
    size = np.array(doubted.shape[::-1])
    _, _, stats, _ = cv2.connectedComponentsWithStats(doubted.view(np.uint8))
    corners = stats[1:, :2]
    unplaced = list(np.hstack([corners, corners + stats[1:, 2:4]]))  # boxes of doubted cells
    cores, windows = np.empty((2, 0, 4), int)
    while unplaced:
        core = unplaced.pop()
        window = _window(core, least_side // CELL, size)
        meets = ((window[:2] < windows[:, 2:]) & (windows[:, :2] < window[2:])).all(1)
        if meets.any():
            joined = np.vstack([core, cores[meets]])
            unplaced.append(np.r_[joined[:, :2].min(0), joined[:, 2:].max(0)])
            cores, windows = cores[~meets], windows[~meets]
        else:
            cores, windows = np.vstack([cores, core]), np.vstack([windows, window])
    return [(slice(y1, y2), slice(x1, x2)) for x1, y1, x2, y2 in (CELL * windows).tolist()]


def _window(core: Integers, least_side: int, size: Integers) -> Integers:
    """The window for a box of cells, centred on it as far as an image of this size allows."""
    beyond = np.maximum(core[2:] - core[:2] + 2 * MARGIN - least_side, 0)
    sides = np.minimum(least_side + beyond + -beyond % STEP, size)
    corner = ((core[:2] + core[2:] - sides) // 2).clip(0, size - sides)
    return np.concatenate([corner, corner + sides])
