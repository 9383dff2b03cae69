"""Telling a frozen camera, whose frames repeat the one before."""

import numpy as np

from weftscan.imaging.arrays import Floats, Pixels

REPEATED = "the same frame repeated"

SAMPLED_ROWS = 8
# Moving cloth has about 1 or more, and a copy that was compressed again or has fresh noise 0.2.
LEAST_CHANGE = 0.3


class RepeatWatch:
    """Compares each frame with the one before it, in the fine detail of a few rows."""

    def __init__(self) -> None:
        self._shape: tuple[int, ...] = ()
        self._detail: Floats = np.zeros(0)

    def is_repeat(self, frame: Pixels) -> bool:
        rows = np.linspace(0, len(frame) - 1, SAMPLED_ROWS).astype(int)
        sample = np.atleast_3d(frame)[rows, :, 0].astype(np.float32)
        # What a whole column shares is the lamp, the sensor or a warp yarn, and never moves.
        detail = np.diff(sample - sample.mean(0), axis=1)
        shape, before = self._shape, self._detail
        self._shape, self._detail = frame.shape, detail
        if frame.shape != shape:
            return False
        return bool(np.abs(detail - before).sum() <= LEAST_CHANGE * np.abs(detail).sum())
