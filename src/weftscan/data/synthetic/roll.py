"""A generated roll, one frame at a time, with known defects."""

from typing import NamedTuple

import numpy as np

from weftscan.data.synthetic.defects import DEFECTS, FABRICS, DrawnDefect
from weftscan.imaging.arrays import Floats, Pixels
from weftscan.imaging.boxes import region_boxes

PATCH = 256  # rows and columns that a defect is drawn in
YARN_FRAMES = 3


class Flaw(NamedTuple):
    name: str
    left: int
    top: int
    drawn: DrawnDefect

    @property
    def box(self) -> Floats:
        return np.asarray(region_boxes(self.drawn.coverage >= 0.5)[0] + [self.left, self.top] * 2)


class SyntheticRoll:
    """A roll of the sample's first fabric, with a defect every `spacing` frames, or with none.

    Every other defect lies across the seam between two frames.
    """

    def __init__(
        self, frames: int, width: int, rows: int, seed: int, spacing: int | None = 6
    ) -> None:
        self.frames, self._width, self._rows, self._seed = frames, width, rows, seed
        self.flaws: list[Flaw] = []
        rng = np.random.default_rng([seed, 1])
        for turn, frame in enumerate(
            range(2, frames - YARN_FRAMES - 1, spacing) if spacing else ()
        ):
            name = list(DEFECTS)[turn % len(DEFECTS)]
            coverage, change = DEFECTS[name]((PATCH, PATCH), rng)
            if name == "broken end":
                coverage = np.tile(coverage.max(0), (YARN_FRAMES * rows, 1))
            _, top, _, bottom = region_boxes(coverage >= 0.5)[0].astype(int).tolist()
            middle = frame * rows + (rows // 2 if turn % 2 else 0)
            left = int(rng.integers(width - PATCH + 1))
            drawn = DrawnDefect(coverage, change)
            self.flaws.append(Flaw(name, left, middle - (top + bottom) // 2, drawn))

    def frame(self, number: int) -> Pixels:
        top = number * self._rows
        cloth = FABRICS[0].weave(self._rows, self._width, self._seed, top)
        for flaw in self.flaws:
            coverage, change = flaw.drawn
            start, stop = max(flaw.top, top), min(flaw.top + len(coverage), top + self._rows)
            if start < stop:
                in_frame = DrawnDefect(coverage[start - flaw.top : stop - flaw.top], change)
                in_frame.apply(cloth[start - top : stop - top, flaw.left : flaw.left + PATCH])
        return FABRICS[0].photograph(cloth, np.random.default_rng([self._seed, 2, number]))
