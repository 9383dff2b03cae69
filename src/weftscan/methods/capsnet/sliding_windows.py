"""Section 2.3: overlapping windows, cut and resized in batches.

Cutting and resizing along one axis is a matrix product, which every runtime does fast.
"""

import math
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from weftscan.methods.capsnet.settings import WINDOW

SMALLEST = 12  # pixels; smaller windows would only be more of them


class Grid(NamedTuple):
    """The windows of one size: where its columns' and rows' spans lie among all spans."""

    columns: range
    rows: range


def spans(side: int, length: float, overlap: float) -> np.ndarray:
    """(n, 2): starts and stops, evenly spread from one edge of the tile to the other."""
    length = min(max(length, SMALLEST), side)
    count = math.ceil((side - length) / (length * (1 - overlap))) + 1
    starts = np.linspace(0, side - length, count)
    return np.stack([starts, starts + length], 1)


def resamplers(cuts: np.ndarray, side: int, margin: float) -> np.ndarray:
    """(n, WINDOW, side): each pixel of a resized span, as a mean of the tile's pixels."""
    step = (cuts[:, 1:] - cuts[:, :1] + 2 * margin) / WINDOW
    centres = cuts.mean(1, keepdims=True) + step * (np.arange(WINDOW) + 0.5 - WINDOW / 2)
    distance = np.abs(centres.clip(0.5, side - 0.5)[..., None] - (np.arange(side) + 0.5))
    width = np.maximum(step, 1)[..., None]
    covered = ((width + 1) / 2 - distance).clip(0, 1)
    return np.asarray(covered / covered.sum(-1, keepdims=True), np.float32)


class SlidingWindows(nn.Module):
    boxes: Tensor  # (windows, 4), by size, row and column
    places: Tensor  # (windows, 2): each one's column span and row span
    resamplers: Tensor
    odds: Tensor  # of drawing each window, so that all sizes are drawn alike

    def __init__(
        self, sizes: list[tuple[float, float]], side: int, overlap: float, margin: float
    ) -> None:
        super().__init__()
        cuts, self.grids = np.empty((0, 2)), []
        for width, height in sizes:
            across, down = spans(side, width, overlap), spans(side, height, overlap)
            middle = len(cuts) + len(across)
            self.grids.append(Grid(range(len(cuts), middle), range(middle, middle + len(down))))
            cuts = np.vstack([cuts, across, down])
        places = np.array([(x, y) for grid in self.grids for y in grid.rows for x in grid.columns])
        counts = np.array([len(grid.rows) * len(grid.columns) for grid in self.grids])
        tables = {
            "boxes": cuts[places].transpose(0, 2, 1).reshape(-1, 4).astype(np.float32),
            "places": places,
            "resamplers": resamplers(cuts, side, margin),
            "odds": np.repeat(counts**-0.5, counts).astype(np.float32),
        }
        for name, table in tables.items():
            self.register_buffer(name, torch.from_numpy(table), persistent=False)

    def cut(self, pixels: Tensor, chosen: Tensor) -> Tensor:
        """Some windows of one tile (channels, side, side), as (n, channels, WINDOW, WINDOW)."""
        columns, rows = self.resamplers[self.places[chosen]].unbind(1)
        strips = (rows.flatten(0, 1) @ pixels).unflatten(1, (-1, WINDOW))
        return torch.matmul(strips, columns.transpose(1, 2)).transpose(0, 1)

    def cut_grid(self, pixels: Tensor, grid: Grid) -> Tensor:
        """All windows of one size. Those in a row share the work of resizing it."""
        columns, rows = (self.resamplers[own.start : own.stop].flatten(0, 1) for own in grid)
        sheet = (rows @ pixels @ columns.T).reshape(
            -1, len(grid.rows), WINDOW, len(grid.columns), WINDOW
        )
        return sheet.permute(1, 3, 0, 2, 4).flatten(0, 1)
