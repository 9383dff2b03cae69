"""A coarse map of a frame's brightness and fine texture, from a sample of its rows."""

from typing import NamedTuple

import cv2
import numpy as np

from weftscan.imaging.arrays import Flags, Floats, Integers, Pixels
from weftscan.imaging.spectrum import to_grey

ROW_STEP = 7  # a prime, so that few weaves keep in step with it
BAND_ROWS = 5  # sampled rows in a band
BAND = ROW_STEP * BAND_ROWS  # a cell's height in pixels
CELL = 16  # and its width
SMALLEST = 2 * BAND  # a frame with a shorter side is judged only as a whole

LEVEL, ACROSS, ALONG = range(3)  # the planes: grey level, and its steps to the right and down


class Survey(NamedTuple):
    """Three planes of a frame in which the cloth runs down, in bands of rows and in cells."""

    columns: Pixels  # (3 planes, bands, width): sums over each band's sampled rows
    cells: Floats  # (3 planes, bands, width // CELL): means, in grey levels
    rows: Integers  # those that were sampled
    row_planes: tuple[Pixels, Pixels]  # their LEVEL and ACROSS
    height: int
    width: int

    @staticmethod
    def of(pixels: Pixels) -> "Survey":
        height, width = pixels.shape[:2]
        bands, count = round(height / BAND), width // CELL
        rows = np.linspace(0, height - 2, bands * BAND_ROWS).astype(int)
        level, below = to_grey(pixels[rows]), to_grey(pixels[rows + 1])
        beside = cv2.copyMakeBorder(level[:, 1:], 0, 0, 0, 1, cv2.BORDER_REFLECT_101)
        planes = level, cv2.absdiff(level, beside), cv2.absdiff(level, below)
        columns = np.empty((3, bands, width), np.uint16)
        for plane, sums in zip(planes, columns, strict=True):
            plane.reshape(bands, BAND_ROWS, width).sum(1, dtype=np.uint16, out=sums)
        # The last cell is moved to end at the frame's border, where narrow ground shows.
        whole = np.concatenate([columns[..., : (count - 1) * CELL], columns[..., -CELL:]], axis=2)
        weights = np.full(CELL, 1 / (CELL * BAND_ROWS), np.float32)
        cells = (whole.reshape(-1, CELL).astype(np.float32) @ weights).reshape(3, bands, count)
        return Survey(columns, cells, rows, planes[:2], height, width)

    @property
    def band_height(self) -> float:
        return self.height / int(self.cells.shape[1])

    def mirrored(self) -> "Survey":
        """The bands and cells from right to left."""
        return self._replace(columns=self.columns[..., ::-1], cells=self.cells[..., ::-1])


def runs(flags: Flags) -> Integers:
    """(n, 2): where each run of true values starts and stops."""
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)
