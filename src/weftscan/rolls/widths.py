"""The cloth's width along a roll, from the edges that were found in each frame."""

from typing import NamedTuple

import numpy as np

from weftscan.imaging.arrays import Flags, Floats
from weftscan.imaging.edges import Edges
from weftscan.rolls.gaps import Gap

HIDDEN = "part of the width is hidden"
USUAL = 0.8  # the quantile of the frames' widths that the others are compared with
NARROWEST = 0.6  # of that width
ALIKE = 0.05  # of a frame's width


class Run(NamedTuple):
    """Consecutive frames with about the same edges, which are kept as one to save memory."""

    low: float
    start: int
    high: float
    stop: int
    rows: int  # that were seen between start and stop


class Widths:
    """One frame can't tell ground from a shadow over its side. The rest of the roll can."""

    def __init__(self) -> None:
        self.runs: list[Run] = []

    def add(self, edges: Edges, start: int, stop: int) -> None:
        run = Run(float(edges.low.mean()), start, float(edges.high.mean()), stop, stop - start)
        last = self.runs[-1] if self.runs else None
        if last and _are_alike(last, run, ALIKE * edges.across):
            rows = last.rows + run.rows
            low = last.low + (run.low - last.low) * run.rows / rows
            high = last.high + (run.high - last.high) * run.rows / rows
            self.runs[-1] = Run(low, last.start, high, stop, rows)
        else:
            self.runs.append(run)

    def mean_edges(self) -> tuple[float, float] | None:
        """Where the cloth began and ended when all of it showed, or None before any did."""
        if not self.runs:
            return None
        runs, is_narrow = self._table()
        low, _, high, _, _ = np.average(runs[~is_narrow], 0, runs[~is_narrow, 4]).tolist()
        return low, high

    def hidden(self) -> list[Gap]:
        """The cloth that is missing from frames which show far less of it than the others."""
        if not (usual := self.mean_edges()):
            return []
        (left, right), (runs, is_narrow), sides = usual, self._table(), []
        for low, start, high, stop, _ in runs[is_narrow].tolist():
            sides += [np.array([left, start, low, stop]), np.array([high, start, right, stop])]
        wander = (right - left) * (1 - NARROWEST) / 4
        return [Gap(box, HIDDEN) for box in sides if box[2] - box[0] > wander]

    def _table(self) -> tuple[Floats, Flags]:
        runs = np.array(self.runs, float)
        widths = runs[:, 2] - runs[:, 0]
        usual = np.quantile(widths, USUAL, method="inverted_cdf", weights=runs[:, 4])
        return runs, widths < NARROWEST * usual


def _are_alike(first: Run, second: Run, slack: float) -> bool:
    """Whether two runs are as wide. Cloth wanders, so it may lie further aside than that."""
    low, high = second.low - first.low, second.high - first.high
    return abs(high - low) < slack and abs(low) < 2 * slack
