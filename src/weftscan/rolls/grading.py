"""The four-point system (ASTM D5430), as the trade applies it."""

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from typing import Literal, NamedTuple

from pydantic import BaseModel

from weftscan.common.errors import UserError
from weftscan.common.names import fold
from weftscan.rolls.defects import RollDefect
from weftscan.rolls.settings import GradeSettings

INCH, YARD, METRE = 25.4, 914.4, 1000.0  # in millimetres
HUNDRED = {"100 yd2": 100 * YARD**2, "100 m2": 100 * METRE**2}
MOST_POINTS = 4  # for one defect, and for one metre or yard
ROUNDING = 1e-6


class Scale(NamedTuple):
    sizes: tuple[float, float, float]  # the longest defects that score 1, 2 and 3
    small_hole: float
    stretch: float


SCALES = {
    "metric": Scale((75, 150, 230), 25, METRE),
    "imperial": Scale((3 * INCH, 6 * INCH, 9 * INCH), INCH, YARD),
}


class Grade(BaseModel):
    points: int
    points_per_100_m2: float
    points_per_100_yd2: float
    accepted: bool
    verdict: Literal["accepted", "rejected", "incomplete"]
    defects: int
    length_m: float
    uninspected_m: float
    width_mm: float
    rules: GradeSettings


def grade(
    defects: Sequence[RollDefect], length_mm: float, width_mm: float, rules: GradeSettings
) -> Grade:
    """Rates are of the inspected cloth, and a roll with any other is never accepted."""
    if not (0 < length_mm < math.inf and 0 < width_mm < math.inf):
        raise UserError("A roll's length and width must be above 0.")
    points = points_along(defects, length_mm, rules).total()
    gaps = [defect for defect in defects if defect.is_gap]
    unseen = min(_covered(gaps), length_mm)
    density = points / (((length_mm - unseen) or length_mm) * width_mm)
    # Even if the rest were perfect.
    fails = points / (length_mm * width_mm) * HUNDRED[rules.limit_per] > rules.limit + ROUNDING
    return Grade(
        points=points,
        points_per_100_m2=round(density * HUNDRED["100 m2"], 2),
        points_per_100_yd2=round(density * HUNDRED["100 yd2"], 2),
        accepted=not fails and not gaps,
        verdict="rejected" if fails else "incomplete" if gaps else "accepted",
        defects=sum(defect.is_fault for defect in defects),
        length_m=round(length_mm / METRE, 5),
        uninspected_m=round(unseen / METRE, 5),
        width_mm=round(width_mm, 2),
        rules=rules,
    )


def points_along(
    defects: Sequence[RollDefect], length_mm: float, rules: GradeSettings
) -> Counter[int]:
    """The points of each metre or yard, counted from the roll's start."""
    points: Counter[int] = Counter()
    for defect in defects:
        for stretch in (
            _stretches(defect, length_mm, SCALES[rules.units]) if defect.is_fault else ()
        ):
            points[stretch] = min(points[stretch] + points_of(defect, rules), MOST_POINTS)
    return points


def points_of(defect: RollDefect, rules: GradeSettings) -> int:
    scale, size = SCALES[rules.units], max(defect.width_mm, defect.length_mm) - ROUNDING
    if fold(defect.label) in map(fold, rules.holes):
        return 2 if size <= scale.small_hole and not rules.every_hole_4 else MOST_POINTS
    return 1 + bisect_left(scale.sizes, size)


def _stretches(defect: RollDefect, length_mm: float, scale: Scale) -> range:
    """Where it starts; or all that it touches, if it is longer than one."""
    count = math.ceil(length_mm / scale.stretch - ROUNDING)
    first = min(math.floor(defect.y_mm / scale.stretch + ROUNDING), max(count - 1, 0))
    if defect.length_mm <= scale.stretch + ROUNDING:
        return range(first, first + 1)
    end = math.ceil((defect.y_mm + defect.length_mm) / scale.stretch - ROUNDING)
    return range(first, min(end, count))


def _covered(gaps: Sequence[RollDefect]) -> float:
    total = reached = 0.0
    for start, end in sorted((gap.y_mm, gap.y_mm + gap.length_mm) for gap in gaps):
        total += max(end - max(start, reached), 0)
        reached = max(reached, end)
    return total
