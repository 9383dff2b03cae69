"""The four-point system (ASTM D5430), as the trade applies it."""

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from typing import Literal, NamedTuple

from pydantic import BaseModel

from weftscan.common.errors import UserError
from weftscan.common.names import mentions
from weftscan.rolls.coverage import Extent, measure_gaps, open_gaps
from weftscan.rolls.defects import LONGEST_MM, RollDefect
from weftscan.rolls.settings import GradeSettings

INCH, YARD, METRE = 25.4, 914.4, 1000.0  # in millimetres
HUNDRED = {"100 yd2": 100 * YARD**2, "100 m2": 100 * METRE**2}
MOST_POINTS = 4  # for one defect, and for one metre or yard
ROUNDING = 1e-6
SHORTEST_MM = 0.01

Scored = list[tuple[RollDefect, int]]  # defects, each with its points


class Scale(NamedTuple):
    """The four-point system's sizes in one system of units, in millimetres."""

    sizes: tuple[float, float, float]  # the longest defects that score 1, 2 and 3
    small_hole: float
    stretch: float  # the length that scores at most 4


SCALES = {
    "metric": Scale((75, 150, 230), 25, METRE),
    "imperial": Scale((3 * INCH, 6 * INCH, 9 * INCH), INCH, YARD),
}


class Grade(BaseModel):
    """A roll's result, as in `grade.json`. The rates are of the cloth that was inspected."""

    points: int
    points_per_100_m2: float
    points_per_100_yd2: float
    accepted: bool
    verdict: Literal["accepted", "rejected", "incomplete"]
    defects: int  # that score
    too_small: int = 0  # defects under the smallest size that scores
    doubtful: int  # defects that score only once they are confirmed
    points_with_doubtful: int
    doubtful_decide: bool  # the roll would fail with them, and doesn't without
    length_m: float
    uninspected_m: float  # the length of which any part was not inspected
    width_mm: float
    inspected_m2: float
    uninspected_m2: float
    uninspected_reasons: dict[str, float]  # metres for each
    rules: GradeSettings


def grade(
    rows: Sequence[RollDefect], length_mm: float, width_mm: float, rules: GradeSettings
) -> Grade:
    """Grade a list. A roll is `incomplete` while gaps or doubtful defects could still fail it."""
    roll = checked_extent(length_mm, width_mm)
    faults, doubtful, others = _sort_out(rows, rules)
    gaps = open_gaps(others, width_mm)
    unseen_length, unseen_area = measure_gaps(gaps, roll)
    area = length_mm * width_mm
    seen_area = area - unseen_area if unseen_area < area * (1 - ROUNDING) else 0

    def exceeds_limit(points: int) -> bool:  # even if the unseen cloth were perfect
        return points / area * HUNDRED[rules.limit_per] > rules.limit + ROUNDING

    along = _tally(faults, length_mm, rules, Counter())
    points, with_doubtful = along.total(), _tally(doubtful, length_mm, rules, along.copy()).total()
    scoring = sum(own > 0 for _, own in faults)
    fails = exceeds_limit(points)
    doubtful_decide = exceeds_limit(with_doubtful) and not fails
    is_open = bool(gaps) or doubtful_decide
    density = points / (seen_area or area)
    return Grade(
        points=points,
        points_per_100_m2=round(density * HUNDRED["100 m2"], 2),
        points_per_100_yd2=round(density * HUNDRED["100 yd2"], 2),
        accepted=not fails and not is_open,
        verdict="rejected" if fails else "incomplete" if is_open else "accepted",
        defects=scoring,
        too_small=len(faults) - scoring,
        doubtful=sum(own > 0 for _, own in doubtful),
        points_with_doubtful=with_doubtful,
        doubtful_decide=doubtful_decide,
        length_m=round(length_mm / METRE, 5),
        uninspected_m=round(unseen_length / METRE, 5),
        width_mm=round(width_mm, 2),
        inspected_m2=round(seen_area / METRE**2, 5),
        uninspected_m2=round(unseen_area / METRE**2, 5),
        uninspected_reasons=_metres_by_reason(gaps, roll),
        rules=rules,
    )


def checked_extent(length_mm: float, width_mm: float) -> Extent:
    if not (SHORTEST_MM <= length_mm <= LONGEST_MM and SHORTEST_MM <= width_mm <= LONGEST_MM):
        raise UserError("A roll's length and width must be above 0, and under 1,000 km.")
    return Extent(length_mm, width_mm)


def points_along(
    rows: Sequence[RollDefect], length_mm: float, rules: GradeSettings
) -> Counter[int]:
    """The points of each metre or yard, counted from the roll's start."""
    return _tally(_sort_out(rows, rules)[0], length_mm, rules, Counter())


def points_of(defect: RollDefect, rules: GradeSettings) -> int:
    """A defect's own points. They are 0 under the smallest size that scores, but for a hole."""
    return _points(defect, is_hole(defect.label, rules), rules)


def is_hole(label: str, rules: GradeSettings) -> bool:
    return any(mentions(label, word) for word in rules.holes)


def _points(defect: RollDefect, as_hole: bool, rules: GradeSettings) -> int:
    scale, size = SCALES[rules.units], max(defect.width_mm, defect.length_mm)
    if as_hole:
        return 2 if size - ROUNDING <= scale.small_hole and not rules.every_hole_4 else MOST_POINTS
    if size + ROUNDING < rules.smallest_mm:
        return 0
    return 1 + bisect_left(scale.sizes, size - ROUNDING)


def _sort_out(
    rows: Sequence[RollDefect], rules: GradeSettings
) -> tuple[Scored, Scored, list[RollDefect]]:
    """The defects, the doubtful defects and the other rows. Each label is read only once."""
    faults: Scored = []
    doubtful: Scored = []
    others, kinds = [], {}
    for label, row in {row.label: row for row in rows}.items():
        if row.is_fault or row.is_doubtful:
            kinds[label] = (
                faults if row.is_fault else doubtful,
                is_hole(row.confirmed().label, rules),
            )
    for row in rows:
        if kind := kinds.get(row.label):
            kind[0].append((row, _points(row, kind[1], rules)))
        else:
            others.append(row)
    return faults, doubtful, others


def _tally(
    defects: Scored, length_mm: float, rules: GradeSettings, points: Counter[int]
) -> Counter[int]:
    """Add each defect to the metre or yard where it starts; or to all that it touches, if long."""
    stretch = SCALES[rules.units].stretch
    count = max(math.ceil(length_mm / stretch - ROUNDING), 1)
    for defect, own in defects:
        first = min(int(defect.y_mm / stretch + ROUNDING), count - 1)
        stop = first + 1
        if defect.length_mm > stretch + ROUNDING:
            stop = min(math.ceil((defect.y_mm + defect.length_mm) / stretch - ROUNDING), count)
        for place in range(first, stop) if own else ():
            points[place] = min(points.get(place, 0) + own, MOST_POINTS)
    return points


def _metres_by_reason(gaps: Sequence[RollDefect], roll: Extent) -> dict[str, float]:
    lengths = {
        reason: measure_gaps([gap for gap in gaps if gap.reason == reason], roll)[0]
        for reason in dict.fromkeys(gap.reason for gap in gaps)
    }
    return {reason: round(length / METRE, 5) for reason, length in lengths.items()}
