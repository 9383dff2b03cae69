"""How far each cell's colour lies from the light that falls on it.

The network sees each pixel relative to its neighbours, so a wide stain or bar is invisible to it.
"""

from functools import lru_cache

import cv2
import numpy as np

from weftscan.imaging.arrays import Flags, Floats, Pixels

DARK_LEVEL = 8
CELLS_FITTED = 500
CURVED_CELLS = 48  # along a side of fewer, a curve of the light could not be told from a stain
ROUNDS = 5


def shade_of(pixels: Pixels, judged: Flags) -> Floats:
    """(rows, columns): each cell's difference from a smooth field of light, in logarithms."""
    rows, columns = judged.shape
    bands = pixels.reshape(rows, -1, *pixels.shape[1:])  # summing whole rows first is quicker
    sums = cv2.resize(bands.sum(1, np.uint16), (columns, rows), interpolation=cv2.INTER_AREA)
    colours = np.log(sums / np.float32(bands.shape[1]) + DARK_LEVEL).reshape(rows * columns, -1)
    terms = _smooth_terms(rows, columns)
    sampled = np.flatnonzero(judged)
    sampled = sampled[:: len(sampled) // CELLS_FITTED | 1]  # an odd step varies the column
    if len(sampled) < 4 * terms.shape[1]:
        return np.zeros(judged.shape, np.float32)
    marks = colours - terms @ _fit_light(terms[sampled], colours[sampled])
    smooth = cv2.GaussianBlur(marks.reshape(rows, columns, -1) * judged[..., None], (3, 3), 0)
    return np.asarray(np.sqrt(np.square(np.atleast_3d(smooth)).mean(2)))


@lru_cache(maxsize=4)
def _smooth_terms(rows: int, columns: int) -> Floats:
    y, x = (np.indices((rows, columns)).reshape(2, -1).T / (rows, columns) - 0.5).T
    curves = [axis**2 for axis, side in ((x, columns), (y, rows)) if side >= CURVED_CELLS]
    return np.column_stack([np.ones_like(x), x, y, x * y, *curves]).astype(np.float32)


def _fit_light(terms: Floats, colours: Floats) -> Floats:
    """Least trimmed squares: the half of the cells that fit best, so a mark may cover the rest."""
    half = (len(colours) + 1) // 2
    marks = colours - np.partition(colours, half, axis=0)[half]
    for _ in range(ROUNDS):
        distances = np.abs(marks.T).max(0)
        agree = np.argpartition(distances, half)[:half]
        light: Floats = np.linalg.lstsq(terms[agree], colours[agree], rcond=1e-3)[0]
        marks = colours - terms @ light
    return light
