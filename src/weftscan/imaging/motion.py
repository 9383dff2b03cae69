"""How far the cloth moved between two overlapping frames, by phase correlation.

A weave matches itself at every yarn. Phase correlation weighs all frequencies alike, so the match
rests on the yarns' irregularities, which occur only once.
"""

from functools import cached_property, lru_cache

import cv2
import numpy as np

from weftscan.imaging.arrays import Floats, Pixels

BAND = 256  # columns from the middle, where the cloth is
SWAY = 12  # pixels that the cloth may move sideways
LEAST_OVERLAP = 16  # rows
CLIP = 3  # times the typical departure from the mean
TAPER = 16  # pixels over which the band fades out
SOFTNESS = 0.7  # pixels of blur, as compression leaves only noise in the finest detail
PEAK = 3  # pixels around a peak that are part of it
LEAST_HEIGHT = 7.5  # of a true peak, in standard deviations of the others
LEAST_SPREAD = 0.3  # of the widest, as frames without noise have none beside their peak
LEAST_LEAD = 1.7  # over the next highest
LEAST_LIKENESS = 0.4  # the correlation of two pictures of standing cloth


class Trace:
    """The part of a frame that motion is measured on. Its rows run along the cloth."""

    def __init__(self, rows: Pixels) -> None:
        left = max(rows.shape[1] - BAND, 0) // 2
        self.band = rows[:, left : left + BAND, rows.shape[2] // 2].copy()

    @cached_property
    def detail(self) -> Floats:
        """The band without what a whole column shares: the lamp, the sensor or a warp yarn.

        It is clipped, or two halves of one hole would pass for the same cloth.
        """
        band = self.band.astype(np.float32)
        detail = band - band.mean(0)
        limit = CLIP * np.median(abs(detail[::2, ::3]))
        return np.asarray(detail.clip(-limit, limit))

    @cached_property
    def phases(self) -> Floats:
        # Twice the length tells a long step forward from a short one back.
        size = cv2.getOptimalDFTSize(2 * len(self.band)), cv2.getOptimalDFTSize(self.band.shape[1])
        spectrum = np.fft.rfft2(self.detail * _taper(*self.band.shape), size)
        return np.asarray(spectrum * (_soft(*size) / (np.abs(spectrum) + 1e-3)))


def travel(before: Trace, after: Trace) -> float | None:
    """How many rows further along the cloth `after` begins, or None if no match stands out."""
    length, width = before.band.shape
    if after.band.shape != (length, width) or length <= 2 * LEAST_OVERLAP or width <= 2 * SWAY:
        return None
    size = len(before.phases), cv2.getOptimalDFTSize(width)
    surface = np.fft.irfft2(before.phases * after.phases.conj(), size)
    reach: int = length - LEAST_OVERLAP
    steps = np.arange(-reach, reach + 1)
    # Chance matches grow with the overlap, so each step is measured against its own.
    spread = 1.25 * abs(surface).mean(1, keepdims=True) + 1e-12
    sharp = surface[:, np.arange(-SWAY, SWAY + 1)][steps]
    heights = sharp / np.maximum(spread[steps], LEAST_SPREAD * spread.max())

    # Dust and the sensor's own pattern match at rest, even while the cloth moves.
    others = heights.copy()
    at_rest = _take_peak(others, reach, SWAY)
    row, column = np.unravel_index(others.argmax(), others.shape)
    best = _take_peak(others, int(row), int(column))
    if at_rest > max(LEAST_HEIGHT, LEAST_LEAD * best):
        moved = _summit(sharp, reach, SWAY) - reach
        if abs(moved) > 1 or _likeness(before, after) >= LEAST_LIKENESS:
            return moved
    if best < max(LEAST_HEIGHT, LEAST_LEAD * others.max()):
        return None
    return _summit(sharp, int(row), int(column)) - reach


def _take_peak(heights: Floats, row: int, column: int) -> float:
    """Clear the peak at this place, and give its height."""
    rows, columns = _around(row), _around(column)
    height = float(heights[rows, columns].max())
    heights[rows, columns] = 0
    return height


def _around(at: int) -> slice:
    return slice(max(at - PEAK, 0), at + PEAK + 1)


def _summit(surface: Floats, row: int, column: int) -> float:
    """The top of the peak at this place, to a fraction of a row, by a parabola."""
    heights = surface[:, _around(column)].max(1)
    at = _around(row).start + int(heights[_around(row)].argmax())
    if not 0 < at < len(heights) - 1:
        return float(at)
    before, top, after = heights[at - 1 : at + 2].tolist()
    bend = before - 2 * top + after
    return float(at + (np.clip((before - after) / (2 * bend), -1, 1) if bend < 0 else 0))


def _likeness(first: Trace, second: Trace) -> float:
    """The correlation of what is coarser than the sensor's noise and finer than shading."""
    one, other = (
        (cv2.GaussianBlur(trace.detail, (0, 0), 1.5) - cv2.blur(trace.detail, (15, 15))).ravel()
        for trace in (first, second)
    )
    return float(one @ other / (np.linalg.norm(one) * np.linalg.norm(other) + 1e-9))


@lru_cache(8)
def _taper(rows: int, columns: int) -> Floats:
    """Without it the borders of two frames would match wherever their weaves are in step."""
    ramps = (np.minimum(np.arange(1, n + 1), np.arange(n, 0, -1)) / TAPER for n in (rows, columns))
    along, across = (np.sin(np.pi / 2 * np.minimum(ramp, 1)) ** 2 for ramp in ramps)
    return np.outer(along, across).astype(np.float32)


@lru_cache(8)
def _soft(rows: int, columns: int) -> Floats:
    squares = np.fft.fftfreq(rows)[:, None] ** 2 + np.fft.rfftfreq(columns) ** 2
    return np.asarray(np.exp(-2 * (np.pi * SOFTNESS) ** 2 * squares), np.float32)
