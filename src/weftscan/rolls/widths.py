"""The cloth's width along a roll, from the edges that were found in each frame."""

import numpy as np

from weftscan.imaging.arrays import Flags, Floats
from weftscan.imaging.edges import Edges
from weftscan.rolls.gaps import Gap

HIDDEN = "part of the width is hidden"
USUAL = 0.8  # the quantile of the frames' widths that the others are compared with
NARROWEST = 0.6  # of that width


class Widths:
    """One frame can't tell ground from a shadow over its side. The rest of the roll can."""

    def __init__(self) -> None:
        self._frames: list[tuple[float, int, float, int]] = []  # the cloth's box in each

    def add(self, edges: Edges, start: int, stop: int) -> None:
        self._frames.append((float(edges.low.mean()), start, float(edges.high.mean()), stop))

    def mean_px(self) -> float | None:
        """The mean width where all of it showed, or None before any cloth did."""
        if not self._frames:
            return None
        boxes, is_narrow = self._boxes()
        widths, lengths = (boxes[~is_narrow, 2:] - boxes[~is_narrow, :2]).T
        return float(np.average(widths, weights=lengths))

    def hidden(self) -> list[Gap]:
        """The cloth that is missing from frames which show far less of it than the others."""
        if not self._frames:
            return []
        boxes, is_narrow = self._boxes()
        left, _, right, _ = np.median(boxes[~is_narrow], axis=0)
        sides = []
        for low, start, high, stop in boxes[is_narrow].tolist():
            sides += [np.array([left, start, low, stop]), np.array([high, start, right, stop])]
        wander = (right - left) * (1 - NARROWEST) / 4
        return [Gap(box, HIDDEN) for box in sides if box[2] - box[0] > wander]

    def _boxes(self) -> tuple[Floats, Flags]:
        boxes = np.array(self._frames, float)
        widths = boxes[:, 2] - boxes[:, 0]
        return boxes, widths < NARROWEST * np.quantile(widths, USUAL)
