"""From the cells that a scan doubts to the windows that get a second look."""

import cv2
import numpy as np

from weftscan.imaging.arrays import Flags, Floats, Integers
from weftscan.inference.anomaly.cells import CELL

DOUBT, FAINT_DOUBT = 0.15, 0.07  # a place needs a cell of the first, and spans those of the second
MARGIN = 2  # cells of cloth around the doubted ones, as a faint end may reach beyond them
STEP = 4  # cells. Larger windows grow by these, since each new size takes time to set up.

Window = tuple[slice, slice]  # rows and columns, in pixels


def doubted_cells(doubts: Floats, judged: Flags) -> Flags:
    """The cells that need a second look. `judged` may end before the padding does."""
    if doubts.max() < DOUBT:
        return np.zeros(doubts.shape, bool)
    rows, columns = judged.shape
    on_cloth = np.zeros(doubts.shape, np.uint8)
    # A cell that the cloth's edge runs through may count as ground.
    on_cloth[:rows, :columns] = cv2.dilate(judged.view(np.uint8), np.ones((3, 3), np.uint8))
    doubts = doubts * on_cloth
    _, places = cv2.connectedComponents((doubts >= FAINT_DOUBT).view(np.uint8))
    return np.isin(places, np.unique(places[doubts >= DOUBT]))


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
