"""The roll report, for a buyer. It has no scripts, so it works in any mail viewer and on paper."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from weftscan.common.names import fold
from weftscan.reports.pages import render_page
from weftscan.reports.roll_map import Patch, RollMap, bars_of
from weftscan.rolls.coverage import open_gaps
from weftscan.rolls.cutting import CutPlan, plan_for
from weftscan.rolls.defects import RollDefect
from weftscan.rolls.grading import SCALES, Grade, is_hole, points_of
from weftscan.rolls.order import Order
from weftscan.rolls.record import RollRecord, spot

MOST_PRINTED = 120  # pictures


class Card(NamedTuple):
    """A defect as the page shows it."""

    defect: RollDefect
    points: int
    patches: list[Patch]
    picture: str | None
    is_printed: bool


class Review(NamedTuple):
    """What a person did to the list. A changed defect is both removed and added."""

    removed: int
    added: int
    confirmed: int  # of the doubtful ones
    dismissed: int


def roll_page(
    rows: list[RollDefect],
    grade: Grade,
    record: RollRecord | None,
    order: Order | None = None,
    plan: CutPlan | None = None,
) -> str:
    """The report. It works out the cut plan that the rules ask for, unless it is given it."""
    rules, details = grade.rules, order.details if order else {}
    gaps = open_gaps(rows, grade.width_mm)
    faults = [row for row in rows if row.is_fault and points_of(row, rules)]
    doubtful = [row.confirmed() for row in rows if row.is_doubtful]
    doubtful = [row for row in doubtful if points_of(row, rules)]
    plan = plan or plan_for(rows, grade)
    chart = RollMap(grade.length_m * 1000, _across([*faults, *doubtful, *gaps], grade, record))
    by_class: dict[str, Counter[int]] = defaultdict(Counter)
    for fault in faults:
        by_class[fault.label][points_of(fault, rules)] += 1
    return render_page(
        "roll.html",
        grade=grade,
        record=record,
        roll=details.pop("roll", record.roll if record else ""),
        details=details,
        plan=plan,
        pieces=[(own, chart.across(own.start_m, own.end_m)) for own in plan.pieces] if plan else [],
        map=chart,
        scale=SCALES[rules.units],
        faults=_cards(faults, chart, grade, record),
        doubtful=_cards(doubtful, chart, grade, record),
        gaps=[(gap, chart.patches(gap)) for gap in gaps],
        by_hand=[row for row in rows if row.is_inspected_by_hand],
        by_class=dict(sorted(by_class.items())),
        bars=bars_of(rows, grade),
        review=_review(rows, record) if record else None,
        knows_holes=not record or any(is_hole(name, rules) for name in record.model.classes),
        holes=[name for name in sorted(by_class) if is_hole(name, rules)],
    )


def _across(rows: list[RollDefect], grade: Grade, record: RollRecord | None) -> tuple[float, float]:
    """The breadth of the map, which holds the camera's view and every row."""
    left, right = record.seen_mm if record else (0, grade.width_mm)
    return (
        min([left, *(row.x_mm for row in rows)]),
        max([right, *(row.x_mm + row.width_mm for row in rows)]),
    )


def _cards(
    defects: list[RollDefect], chart: RollMap, grade: Grade, record: RollRecord | None
) -> list[Card]:
    pictures = record.picture_of() if record else {}
    points = {defect: points_of(defect, grade.rules) for defect in defects}
    worst = set(sorted(defects, key=lambda d: (-points[d], -d.score))[:MOST_PRINTED])
    return [
        Card(d, points[d], chart.patches(d), pictures.get(spot(d)), d in worst)
        for d in sorted(defects, key=lambda d: (d.y_mm, d.x_mm))
    ]


def _review(rows: list[RollDefect], record: RollRecord) -> Review:
    before, now = (_tally(row for row in each if row.is_fault) for each in (record.defects, rows))
    doubted, still_doubted = (
        _tally(row.confirmed() for row in each if row.is_doubtful)
        for each in (record.defects, rows)
    )
    settled, new = doubted - still_doubted, now - before
    return Review(
        removed=(before - now).total(),
        added=(new - settled).total(),
        confirmed=(settled & new).total(),
        dismissed=(settled - new).total(),
    )


def _tally(defects: Iterable[RollDefect]) -> Counter[object]:
    """Defects by class, place and size, to the millimetre."""
    return Counter(
        (fold(defect.label), spot(defect), int(max(defect.width_mm, defect.length_mm) + 0.5))
        for defect in defects
    )
