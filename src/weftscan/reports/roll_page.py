"""The roll report, for a buyer. It has no scripts, so it works in any mail viewer and on paper."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from weftscan.common.names import fold
from weftscan.reports.pages import render_page
from weftscan.rolls.defects import RollDefect
from weftscan.rolls.grading import MOST_POINTS, SCALES, Grade, points_along, points_of
from weftscan.rolls.record import RollRecord, spot

MAP_WIDTH, GUTTER = 1000, 20  # in the drawing's units
MOST_BARS, MOST_PRINTED = 250, 120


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
        start = min(defect.y_mm, self._length * 0.999999)
        end = min(start + defect.length_mm, self._length)
        return list(self._patches(start, end, defect.x_mm, defect.width_mm))

    def _patches(self, start: float, end: float, x: float, width: float) -> Iterator[Patch]:
        first = int(start // self.lane_mm)
        for lane in range(first, max(first + 1, math.ceil(end / self.lane_mm))):
            left = max(start - lane * self.lane_mm, 0)
            right = min(end - lane * self.lane_mm, self.lane_mm)
            top = lane * self._pitch + GUTTER + (x - self._left) * self._scale
            sides = (left * self._scale, top, (right - left) * self._scale, width * self._scale)
            yield Patch(*(round(side, 1) for side in sides))


def roll_page(defects: list[RollDefect], grade: Grade, record: RollRecord | None) -> str:
    rules, length = grade.rules, grade.length_m * 1000
    faults = sorted((d for d in defects if d.is_fault), key=lambda d: (d.y_mm, d.x_mm))
    left, right = record.seen_mm if record else (0, grade.width_mm)
    across = (
        min([left, *(d.x_mm for d in faults)]),
        max([right, *(d.x_mm + d.width_mm for d in faults)]),
    )
    chart, pictures = RollMap(length, across), record.picture_of() if record else {}
    printed = set(sorted(faults, key=lambda d: (-points_of(d, rules), -d.score))[:MOST_PRINTED])
    by_class: dict[str, Counter[int]] = defaultdict(Counter)
    for fault in faults:
        by_class[fault.label][points_of(fault, rules)] += 1
    return render_page(
        "roll.html",
        grade=grade,
        record=record,
        map=chart,
        scale=SCALES[rules.units],
        faults=[
            {
                "defect": fault,
                "points": points_of(fault, rules),
                "patches": chart.patches(fault),
                "picture": pictures.get(spot(fault)),
                "printed": fault in printed,
            }
            for fault in faults
        ],
        printed=len(printed),
        gaps=[(gap, chart.patches(gap)) for gap in defects if gap.is_gap],
        by_hand=[d for d in defects if not d.is_fault and not d.is_gap],
        by_class=dict(sorted(by_class.items())),
        bars=_bars(defects, grade),
        review=_review(faults, record) if record else None,
        knows_holes=not record
        or bool({*map(fold, record.model.classes)} & {*map(fold, rules.holes)}),
    )


def _bars(defects: list[RollDefect], grade: Grade) -> dict[str, Any]:
    stretches = grade.length_m * 1000 / SCALES[grade.rules.units].stretch
    each = max(1, int(_round_up(stretches / MOST_BARS)))
    sums: Counter[int] = Counter()
    for stretch, points in points_along(defects, grade.length_m * 1000, grade.rules).items():
        sums[stretch // each] += points
    count = math.ceil(stretches / each)
    tick = max(each, int(_round_up(stretches / 10)))
    ticks = [(at / each / count * MAP_WIDTH, at) for at in range(0, count * each, tick)]
    top = max([MOST_POINTS, *sums.values()])
    return {"each": each, "width": MAP_WIDTH / count, "sums": sums, "top": top, "ticks": ticks}


def _review(faults: list[RollDefect], record: RollRecord) -> tuple[int, int]:
    """How many defects a person removed and added; a changed one is both."""

    def listed(defects: list[RollDefect]) -> Counter[object]:
        sized = ((d, int(max(d.width_mm, d.length_mm) + 0.5)) for d in defects if d.is_fault)
        return Counter((fold(d.label), spot(d), size) for d, size in sized)

    now, before = listed(faults), listed(record.defects)
    return (before - now).total(), (now - before).total()


def _round_up(value: float) -> float:
    """To 1, 2 or 5 times a power of ten."""
    power = 10.0 ** math.floor(math.log10(value))
    return next(step * power for step in (1, 2, 5, 10) if step * power >= value)
