"""Gaps as the frames arrive. Those of consecutive frames are joined into one row of the list."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from weftscan.imaging.arrays import Floats

MISSING = "missing frames"
UNREADABLE = "unreadable frames"
OTHER_SIZE = "frames of another size"
BETWEEN_FRAMES = "between frames"
BETWEEN_CAMERAS = "between cameras"
ONE_CAMERA_ONLY = "seen by other cameras only"
ENCODER_JUMPED = "the encoder jumped back"
ENCODER_STUCK = "the encoder stands while the cloth moves"
LOST_TRACK = "motion could not be followed"
INTERRUPTED = "inspection was interrupted"
NOT_YET_JUDGED = "inspection was still under way"
FELL_BEHIND = "inspection fell behind"
CAMERA_DOWN = "the camera was down"


class Lost(NamedTuple):
    """Frames that the roll should have here."""

    why: str  # a sentence for the operator
    frames: int = 1
    reason: str = UNREADABLE  # a few words for the buyer
    camera: int = 0


class Gap(NamedTuple):
    box: Floats  # in the roll's pixels
    reason: str


class OpenGaps:
    """The gaps that the next frame may still continue."""

    def __init__(self) -> None:
        self._open: list[Gap] = []

    def __iter__(self) -> Iterator[Gap]:
        return iter(self._open)

    def add(self, box: Floats, reason: str) -> None:
        """Join a box to the gaps of the same reason that it touches."""
        touching, others = [], []
        for gap in self._open:
            touches = (gap.box[:2] <= box[2:]).all() and (box[:2] <= gap.box[2:]).all()
            if touches and gap.reason == reason:
                touching.append(gap.box)
            else:
                others.append(gap)
        corners = np.array([box, *touching])
        hull = np.r_[corners[:, :2].min(0), corners[:, 2:].max(0)]
        self._open = [*others, Gap(hull, reason)]

    def close_before(self, row: float) -> list[Gap]:
        """Give out the gaps that end before this row."""
        ended = [gap for gap in self._open if gap.box[3] < row]
        self._open = [gap for gap in self._open if gap.box[3] >= row]
        return ended
