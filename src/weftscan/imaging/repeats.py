"""Telling a frame that repeats the last, and whether the cloth or the camera has stopped."""

from enum import Enum, auto

import cv2
import numpy as np

from weftscan.imaging.arrays import Floats, Pixels
from weftscan.imaging.motion import Trace, travel

REPEATED = "the same frame repeated"

SAMPLED_ROWS, SAMPLED_COLUMNS = 8, 1024  # from the middle, where the cloth is
TRACED_ROWS = 256
# Moving cloth changes by about 1 or more, and a copy that was compressed again by 0.2. Cloth that
# stands changes by the sensor's noise, which on a faint weave lies between the two.
LEAST_CHANGE, MOST_NOISE = 0.3, 1.0
TREMBLE = 1.5  # pixels


class Likeness(Enum):
    NEW = auto()
    STILL = auto()  # a fresh picture of the same cloth
    FROZEN = auto()  # the same picture


class RepeatWatch:
    """Compares each frame with the latest new one, in the fine detail of a few rows."""

    def __init__(self) -> None:
        self._sample: Floats = np.zeros(0)
        self._new: tuple[tuple[int, ...], Floats, Trace] | None = None

    def compare(self, frame: Pixels) -> Likeness:
        frame = np.atleast_3d(frame)
        rows = np.arange(SAMPLED_ROWS) * (len(frame) - 1) // (SAMPLED_ROWS - 1)
        left = max(frame.shape[1] - SAMPLED_COLUMNS, 0) // 2
        sample = frame[rows, left : left + SAMPLED_COLUMNS, 0].astype(np.float32)
        is_copy, self._sample = np.array_equal(sample, self._sample), sample
        # What a whole column shares is the lamp, the sensor or a warp yarn, and never moves.
        detail = np.diff(sample - sample.mean(0), axis=1)
        trace = Trace(frame[:TRACED_ROWS])
        if self._new and detail.size and frame.shape == self._new[0]:
            if is_copy:  # a working sensor never gives the same noise twice
                return Likeness.FROZEN
            change = cv2.norm(detail, self._new[1], cv2.NORM_L1)
            size = cv2.norm(detail, cv2.NORM_L1)
            moved = travel(self._new[2], trace) if change < MOST_NOISE * size else None
            if moved is not None and abs(moved) < TREMBLE:
                return Likeness.STILL
            if moved is None and change <= LEAST_CHANGE * size:
                return Likeness.FROZEN
        self._new = frame.shape, detail, trace
        return Likeness.NEW
