"""A coarse map of a frame's brightness and fine texture, from a sample of its rows."""

from typing import NamedTuple

import cv2
import numpy as np

from weftscan.imaging.arrays import Flags, Floats, Integers, Pixels
from weftscan.imaging.spectrum import to_grey

ROW_STEP = 9  # about; the rows are spread evenly over the frame
BAND_ROWS = 4  # sampled rows in a band
BAND = ROW_STEP * BAND_ROWS  # a cell's height in pixels
CELL = 16  # and its width
SMALLEST = 56  # two bands, rounded; a frame with a shorter side is judged only as a whole

LEVEL, ACROSS, ALONG = range(3)  # the planes: grey level, and its steps to the right and down
OFFSETS = np.array([10, 1, 1], np.float32)  # grey levels, which steady the logarithms of dark cells


class Survey(NamedTuple):
    """Three planes of a frame in which the cloth runs down, in bands of rows and in cells."""

    columns: Pixels  # (3 planes, bands, width): sums over each band's sampled rows
    cells: Floats  # (3 planes, bands, width // CELL): means, in grey levels
    rows: Integers  # those that were sampled
    row_planes: tuple[Pixels, Pixels]  # their LEVEL and ACROSS
    height: int
    width: int

    @staticmethod
    def of(pixels: Pixels) -> Survey:
        height, width = pixels.shape[:2]
        bands, count = round(height / BAND), width // CELL
        rows = np.arange(bands * BAND_ROWS) * (height - 2) // (bands * BAND_ROWS - 1)
        level, below = to_grey(pixels[rows]), to_grey(pixels[rows + 1])
        beside = cv2.copyMakeBorder(level[:, 1:], 0, 0, 0, 1, cv2.BORDER_REFLECT_101)
        planes = level, cv2.absdiff(level, beside), cv2.absdiff(level, below)
        columns = np.empty((3, bands, width), np.uint16)
        for plane, sums in zip(planes, columns, strict=True):
            plane.reshape(bands, BAND_ROWS, width).sum(1, dtype=np.uint16, out=sums)
        totals = np.einsum("pbcx->pbc", columns[..., : count * CELL].reshape(3, bands, count, CELL))
        totals[..., -1] = columns[..., -CELL:].sum(2)  # narrow ground shows at the very border
        cells = totals / np.float32(CELL * BAND_ROWS)
        return Survey(columns, cells, rows, planes[:2], height, width)

    @property
    def band_height(self) -> float:
        return self.height / int(self.cells.shape[1])

    def mirrored(self) -> Survey:
        """The survey with its columns and cells from right to left."""
        return self._replace(columns=self.columns[..., ::-1], cells=self.cells[..., ::-1])

    def columns_around(self, places: Integers, reach: int) -> Floats:
        """(3 planes, bands, 2 * reach): the columns on both sides of a place in each band."""
        chosen = (places[:, None] + np.arange(-reach, reach)).clip(0, self.width - 1)
        return self.columns[:, np.arange(len(places))[:, None], chosen] / np.float32(BAND_ROWS)


def features_of(planes: Floats) -> Floats:
    """The logarithms of the planes (3, bands, n), in which a lamp's level is only a shift."""
    return np.asarray(np.log(planes + OFFSETS[:, None, None]))


def runs(flags: Flags) -> Integers:
    """(n, 2): where each run of true values starts and stops."""
    padded = np.concatenate([[False], flags, [False]])
    return np.flatnonzero(padded[1:] != padded[:-1]).reshape(-1, 2)
