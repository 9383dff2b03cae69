"""Telling a frozen camera, whose frames repeat the one before."""

import cv2
import numpy as np

from weftscan.imaging.arrays import Floats, Pixels

REPEATED = "the same frame repeated"

SAMPLED_ROWS, SAMPLED_COLUMNS = 8, 1024  # from the middle, where the cloth is
# Moving cloth has about 1 or more, and a copy that was compressed again or has fresh noise 0.2.
LEAST_CHANGE = 0.3


class RepeatWatch:
    """Compares each frame with the one before it, in the fine detail of a few rows."""

    def __init__(self) -> None:
        self._shape: tuple[int, ...] = ()
        self._detail: Floats = np.zeros(0)

    def is_repeat(self, frame: Pixels) -> bool:
        rows = np.arange(SAMPLED_ROWS) * (len(frame) - 1) // (SAMPLED_ROWS - 1)
        left = max(frame.shape[1] - SAMPLED_COLUMNS, 0) // 2
        sample = np.atleast_3d(frame)[rows, left : left + SAMPLED_COLUMNS, 0].astype(np.float32)
        # What a whole column shares is the lamp, the sensor or a warp yarn, and never moves.
        detail = sample - sample.sum(0) / SAMPLED_ROWS
        detail = detail[:, 1:] - detail[:, :-1]
        shape, before = self._shape, self._detail
        self._shape, self._detail = frame.shape, detail
        if frame.shape != shape or not detail.size:
            return False
        return cv2.norm(detail, before, cv2.NORM_L1) <= LEAST_CHANGE * cv2.norm(detail, cv2.NORM_L1)
