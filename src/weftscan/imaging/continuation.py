"""Padding a picture with more of its weave.

A mirror that falls within a yarn doubles or splits it, which looks just like a fault.
"""

import cv2
import numpy as np

from weftscan.imaging.arrays import Pixels

REPEATS = range(4, 33)  # pixels; a longer one would carry a defect near the edge far from its place
COMPARED, MOST_ACROSS = 8, 512  # the rows and columns that a repeat is found from
LEAST_LIKENESS = 0.5


def continue_weave(pixels: Pixels, below: int, beside: int) -> Pixels:
    """Add so many rows and columns, by the weave's repeat, or by a mirror where it has none."""
    if below:
        pixels = np.concatenate([pixels, pixels[_rows_to_follow(pixels, below)]])
    if beside:
        columns = _rows_to_follow(pixels.swapaxes(0, 1), beside)
        pixels = np.concatenate([pixels, pixels[:, columns]], axis=1)
    return pixels


def _rows_to_follow(pixels: Pixels, count: int) -> np.ndarray:
    length = len(pixels)
    if repeat := _repeat_at_end(pixels):
        return length - repeat + np.arange(count) % repeat
    return np.pad(np.arange(length), (0, count), "symmetric")[length:]


def _repeat_at_end(pixels: Pixels) -> int | None:
    """How far before the last rows the cloth looks most like them, if it does at all."""
    if len(pixels) < REPEATS[-1] + COMPARED:
        return None
    end = pixels[-REPEATS[-1] - COMPARED :, :: pixels.shape[1] // MOST_ACROSS | 1]
    grey = end.mean(2, dtype=np.float32)
    grey -= grey.mean(0)  # what runs along the rows' direction would match at any distance
    likeness = cv2.matchTemplate(grey[: -REPEATS[0]], grey[-COMPARED:], cv2.TM_CCOEFF_NORMED)[:, 0]
    return REPEATS[-1] - int(likeness.argmax()) if likeness.max() >= LEAST_LIKENESS else None
