"""Telling whether a frame's picture runs on from the one before.

Where it doesn't, the network would take the seam for a bar, so the two are inspected apart.
"""

from itertools import pairwise

import cv2
import numpy as np

from weftscan.imaging.arrays import Floats, Pixels

ROWS = 16  # compared on each side, which takes in a JPEG's block borders too
BLOCK = 64  # columns over which the light is averaged
BLOCKS = 24
WEAVE_JUMP = 1.1  # times the largest change between any other two rows
LIGHT_STEP = 2.0  # times the largest step between other bands of rows
LEAST_STEP = 0.01  # of the grey level
USUALLY, REMEMBERED = 0.85, 20  # the share of about so many seams


class SeamWatch:
    """Compares the rows beside each seam with their neighbours inside the frames."""

    def __init__(self) -> None:
        self._last_rows: Floats | None = None
        self._stepped_before = True
        self._seams, self._share_run_on = 0, 0.0  # of the latest seams

    @property
    def mostly_runs_on(self) -> bool:
        """Whether this camera's frames usually continue one another."""
        return self._share_run_on > USUALLY

    def runs_on(self, rows: Pixels) -> bool:
        """Take the roll's next rows, and tell whether they continue those before them."""
        before, after = self._last_rows, _sample(rows[:ROWS])
        self._last_rows = _sample(rows[-ROWS:])
        if before is None or min(len(before), len(after)) < ROWS:
            return True
        seam = np.vstack([before, after])
        # An area camera's shading steps at every seam. A single step is a bar in the cloth.
        steps = _light_steps(seam)
        is_shading, self._stepped_before = steps and self._stepped_before, steps
        runs_on = not is_shading and not _weave_jumps(seam)
        self._seams = min(self._seams + 1, REMEMBERED)
        self._share_run_on += (runs_on - self._share_run_on) / self._seams
        return runs_on


def _sample(rows: Pixels) -> Floats:
    """One channel of a few blocks of columns, spread across the rows."""
    length, width, channels = rows.shape
    count = min(BLOCKS, max(width // BLOCK, 1))
    parts = rows[:, : width - width % count, channels // 2].reshape(length, count, -1)
    return parts[..., :BLOCK].astype(np.float32).reshape(length, -1)


def _weave_jumps(seam: Floats) -> bool:
    levels = np.maximum(seam.mean(1, keepdims=True), 1)
    detail = np.diff(seam, axis=1) / levels  # so that a bar changes nothing
    changes = np.array([cv2.norm(*pair, cv2.NORM_L1) for pair in pairwise(detail)])
    return bool(changes[ROWS - 1] > WEAVE_JUMP * np.delete(changes, ROWS - 1).max())


def _light_steps(seam: Floats) -> bool:
    blocks = max(seam.shape[1] // BLOCK, 1)
    bands = cv2.resize(seam, (blocks, 4), interpolation=cv2.INTER_AREA)
    before, across, after = np.abs(np.diff(bands, axis=0)).mean(1)
    return bool(across > max(LIGHT_STEP * max(before, after), LEAST_STEP * bands.mean()))
