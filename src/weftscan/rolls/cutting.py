"""The cut plan: the pieces of a roll that give the most first-quality length.

A piece is first quality if all of it was inspected and, with its metres or yards counted from its
own start, its points are within the limit. Doubtful defects count, as nobody has ruled them out.
"""

import math
from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel, ValidationError

from weftscan.common.errors import UserError
from weftscan.common.tables import format_table
from weftscan.imaging.arrays import Floats, Integers
from weftscan.rolls.coverage import open_gaps
from weftscan.rolls.defects import RollDefect
from weftscan.rolls.grading import (
    HUNDRED,
    METRE,
    MOST_POINTS,
    ROUNDING,
    SCALES,
    Grade,
    checked_extent,
    points_of,
)
from weftscan.rolls.settings import GradeSettings

STEPS = 10  # places to cut in each metre or yard
LONGEST_ROLL_MM = 1e8
CUT_COST_MM = 1e-4  # of two plans of one length, this prefers the one with fewer pieces


class Piece(BaseModel):
    """One length of first quality. It is measured from the roll's start."""

    start_m: float
    end_m: float
    length_m: float
    points: int
    points_per_100_m2: float
    points_per_100_yd2: float


class CutPlan(BaseModel):
    pieces: list[Piece]
    first_quality_m: float
    rest_m: float  # seconds, remnants and uninspected cloth


def with_pieces(
    rules: GradeSettings, shortest: float | None, longest: float | None
) -> GradeSettings:
    """The rules with these lengths of a piece, where they are given."""
    lengths = {"shortest_piece": shortest, "longest_piece": longest}
    given = {name: length for name, length in lengths.items() if length is not None}
    try:
        return GradeSettings.model_validate(rules.model_dump() | given)
    except ValidationError as error:
        raise UserError(
            "A piece must be 1 metre or yard at least, and the longest no less than the shortest."
        ) from error


def plan_cuts(
    rows: Sequence[RollDefect], length_mm: float, width_mm: float, rules: GradeSettings
) -> CutPlan:
    """The best plan of those whose cuts lie at tenths of a metre or yard, or at the roll's end."""
    checked_extent(length_mm, width_mm)
    if rules.shortest_piece is None:
        raise UserError("A cut plan needs the shortest length of a piece: grade.shortest_piece.")
    if length_mm > LONGEST_ROLL_MM:
        raise UserError("A cut plan is for a roll of up to 100 km. Check its length.")
    stretch = SCALES[rules.units].stretch
    count = math.ceil(length_mm / stretch * STEPS - ROUNDING)
    places = np.minimum(np.arange(count + 1) * stretch / STEPS, length_mm)
    points = _Points([row.confirmed() for row in rows], places, rules)

    shortest, longest = rules.shortest_piece * stretch, (rules.longest_piece or math.inf) * stretch
    nearest = np.searchsorted(places, places + shortest - ROUNDING)
    reach = np.minimum(places + longest, _next_gap(open_gaps(rows, width_mm), places))
    beyond = np.searchsorted(places, reach + ROUNDING)
    allowed = (rules.limit + ROUNDING) * width_mm / HUNDRED[rules.limit_per]
    pieces = [
        _piece(places[start], places[end], points.between(start, end), width_mm)
        for start, end in _best_cuts(places, points, allowed, nearest, beyond)
    ]
    total = round(sum(piece.length_m for piece in pieces), 5)
    rest = max(0.0, round(length_mm / METRE - total, 5))
    return CutPlan(pieces=pieces, first_quality_m=total, rest_m=rest)


def plan_for(rows: Sequence[RollDefect], graded: Grade) -> CutPlan | None:
    """The plan for a roll as it was graded, if its rules give the length of a piece."""
    if graded.rules.shortest_piece is None:
        return None
    return plan_cuts(rows, graded.length_m * METRE, graded.width_mm, graded.rules)


def format_plan(plan: CutPlan) -> bytes:
    """The pieces as CSV."""
    rows = ((number, *piece.model_dump().values()) for number, piece in enumerate(plan.pieces, 1))
    return format_table([("piece", *Piece.model_fields), *rows])


class _Points:
    """The points of any piece of at least a metre or yard, as the sum of two looked-up terms.

    A defect that is cut through keeps its points, in each piece that it touches.
    """

    def __init__(self, rows: Sequence[RollDefect], places: Floats, rules: GradeSettings) -> None:
        count, stretch = len(places) - 1, SCALES[rules.units].stretch
        in_step = np.zeros(count + STEPS, int)  # of the defects that count there
        reaching_in = np.zeros(count + 1, int)  # of those that start before a place, and pass it
        for defect in (row for row in rows if row.is_fault):
            own, end = points_of(defect, rules), defect.y_mm + defect.length_mm
            first = min(math.floor(defect.y_mm / stretch * STEPS + ROUNDING), count - 1)
            stop = min(math.ceil(end / stretch * STEPS - ROUNDING), count)
            if defect.length_mm > stretch + ROUNDING:
                in_step[first : max(stop, first + 1)] += own
            else:
                in_step[first] += own
                reaching_in[first + 1 : stop] += own
        before = np.r_[0, in_step.cumsum()]
        in_stretch = before[STEPS:] - before[:-STEPS]  # that starts at each place

        # A piece's metres start at one of ten phases. For each, the points up to every place:
        self.up_to = np.zeros((STEPS, count + 1), int)
        for phase in range(min(STEPS, count)):
            ends = np.arange(phase, count + 1)
            whole, part = np.divmod(ends - phase, STEPS)
            sums = np.r_[0, in_stretch[phase::STEPS].clip(max=MOST_POINTS).cumsum()]
            last = (before[ends] - before[ends - part]).clip(max=MOST_POINTS)
            self.up_to[phase, phase:] = sums[whole] + last
        starts = np.arange(count + 1)
        cut_through = (in_stretch + reaching_in).clip(max=MOST_POINTS)
        extra = cut_through - in_stretch.clip(max=MOST_POINTS)
        self.at_start: Integers = self.up_to[starts % STEPS, starts] - extra

    def between(self, start: int, end: int) -> int:
        return int(self.up_to[start % STEPS, end] - self.at_start[start])


def _next_gap(gaps: Sequence[RollDefect], places: Floats) -> Floats:
    """For each place, the start of the first uninspected cloth that ends after it."""
    by_end = sorted((gap.y_mm + gap.length_mm, gap.y_mm) for gap in gaps)
    ends, starts = np.array([*by_end, (math.inf, math.inf)]).T
    earliest = np.minimum.accumulate(starts[::-1])[::-1]
    return np.asarray(earliest[np.searchsorted(ends, places + ROUNDING)])


def _best_cuts(
    places: Floats, points: _Points, allowed: float, nearest: Integers, beyond: Integers
) -> list[tuple[int, int]]:
    """Each piece's two places, by dynamic programming from the roll's end.

    A piece may end from `nearest` to before `beyond`, and have `allowed` points a millimetre.
    """
    excess, most = points.up_to - allowed * places, points.at_start - allowed * places
    worth = places.copy()  # of ending a piece there: the place, and the most to be had after it
    end_of, best = np.zeros(len(places), int), 0.0
    for start in reversed(range(len(places))):
        if (first := nearest[start]) < (stop := beyond[start]):
            passes = excess[start % STEPS, first:stop] <= most[start]
            choices = np.where(passes, worth[first:stop], -np.inf)[::-1]  # the longest of equals
            choice = choices.argmax()
            if (total := choices[choice] - places[start] - CUT_COST_MM) >= best - ROUNDING:
                best, end_of[start] = max(best, total), stop - 1 - choice
        worth[start] += best
    cuts, place = [], 0
    for start in np.flatnonzero(end_of).tolist():
        if start >= place:
            place = int(end_of[start])
            cuts.append((start, place))
    return cuts


def _piece(start_mm: float, end_mm: float, points: int, width_mm: float) -> Piece:
    density = points / ((end_mm - start_mm) * width_mm)
    return Piece(
        start_m=round(start_mm / METRE, 5),
        end_m=round(end_mm / METRE, 5),
        length_m=round((end_mm - start_mm) / METRE, 5),
        points=points,
        points_per_100_m2=round(density * HUNDRED["100 m2"], 2),
        points_per_100_yd2=round(density * HUNDRED["100 yd2"], 2),
    )
