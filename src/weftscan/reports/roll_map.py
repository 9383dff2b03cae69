"""The geometry of the roll report's two drawings: the map, and the bars of points."""

import math
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from weftscan.rolls.defects import RollDefect
from weftscan.rolls.grading import MOST_POINTS, SCALES, Grade, points_along

MAP_WIDTH, GUTTER = 1000, 20  # in the drawing's units
MOST_BARS = 250


class Patch(NamedTuple):
    x: float
    y: float
    width: float
    height: float


class RollMap:
    """The roll cut into lanes that lie under one another, at one scale along and across."""

    def __init__(self, length_mm: float, across: tuple[float, float]) -> None:
        self._left, self._breadth = across[0], across[1] - across[0]
        self._length = length_mm
        shortest = max(4 * self._breadth, math.sqrt(2 * length_mm * self._breadth), length_mm / 40)
        self.lane_mm = _round_up(shortest)
        self._scale = MAP_WIDTH / self.lane_mm
        self._pitch = self._breadth * self._scale + GUTTER
        self.lanes = list(self._patches(0, length_mm, self._left, self._breadth))
        self.height = len(self.lanes) * self._pitch + 6

    def patches(self, defect: RollDefect) -> list[Patch]:
        """Where a row of the list lies: a rectangle in each lane that it touches."""
        start = min(defect.y_mm, self._length * 0.999999)
        end = min(start + defect.length_mm, self._length)
        return list(self._patches(start, end, defect.x_mm, defect.width_mm))

    def across(self, start_m: float, end_m: float) -> list[Patch]:
        """Where a whole piece of the roll lies."""
        return list(self._patches(1000 * start_m, 1000 * end_m, self._left, self._breadth))

    def _patches(self, start: float, end: float, x: float, width: float) -> Iterator[Patch]:
        first = int(start // self.lane_mm)
        for lane in range(first, max(first + 1, math.ceil(end / self.lane_mm))):
            left = max(start - lane * self.lane_mm, 0)
            right = min(end - lane * self.lane_mm, self.lane_mm)
            top = lane * self._pitch + GUTTER + (x - self._left) * self._scale
            sides = (left * self._scale, top, (right - left) * self._scale, width * self._scale)
            yield Patch(*(round(side, 1) for side in sides))


class Bars(NamedTuple):
    """The points along the roll."""

    each: int  # metres or yards to a bar
    width: float
    sums: Counter[int]  # by the bar's number
    top: int
    ticks: list[tuple[float, int]]  # a place in the drawing, and its metres or yards


def bars_of(rows: list[RollDefect], grade: Grade) -> Bars:
    stretches = grade.length_m * 1000 / SCALES[grade.rules.units].stretch
    each = max(1, int(_round_up(stretches / MOST_BARS)))
    sums: Counter[int] = Counter()
    for stretch, points in points_along(rows, grade.length_m * 1000, grade.rules).items():
        sums[stretch // each] += points
    count = math.ceil(stretches / each)
    tick = max(each, int(_round_up(stretches / 10)))
    ticks = [(at / each / count * MAP_WIDTH, at) for at in range(0, count * each, tick)]
    return Bars(each, MAP_WIDTH / count, sums, max([MOST_POINTS, *sums.values()]), ticks)


def _round_up(value: float) -> float:
    """Round up to 1, 2 or 5 times a power of ten."""
    power = 10.0 ** math.floor(math.log10(value))
    return next(step * power for step in (1, 2, 5, 10) if step * power >= value)
