"""`weftscan grade` and `cut`: from a list of defects, perhaps reviewed, to its grade or plan."""

import os
from pathlib import Path
from typing import NamedTuple

from weftscan.common.console import note
from weftscan.common.files import digest
from weftscan.jobs.results import results_folder, write_grade
from weftscan.rolls.coverage import Extent, open_gaps, settle_extent
from weftscan.rolls.cutting import CutPlan, plan_cuts
from weftscan.rolls.defects import RollDefect, read_defects
from weftscan.rolls.grading import Grade, checked_extent, grade
from weftscan.rolls.order import Order
from weftscan.rolls.record import RollRecord
from weftscan.rolls.settings import GradeSettings


class GradedList(NamedTuple):
    grade: Grade
    gaps: list[RollDefect]  # what is still to be inspected


def grade_file(
    path: Path,
    length_mm: float,
    width_mm: float,
    rules: GradeSettings,
    out: Path | None,
    order: Order | None = None,
) -> GradedList:
    """Grade a list, and with `out` write `grade.json` and `report.html`.

    The order that lies beside the list is kept, but for the details that `order` gives anew.
    """
    rows, roll, record = _read_list(path, length_mm, width_mm)
    result = grade(rows, *roll, rules)
    if out:
        earlier = Order.load(path.parent) if (path.parent / Order.FILE).exists() else Order()
        order = earlier.model_copy(update=order.details if order else {})
        with results_folder(out, "grade", _fingerprint(path, record)) as folder:
            write_grade(folder, rows, result, record, order)
    return GradedList(result, open_gaps(rows, roll.width))


def cut_file(path: Path, length_mm: float, width_mm: float, rules: GradeSettings) -> CutPlan:
    """The cut plan for a list."""
    rows, roll, _ = _read_list(path, length_mm, width_mm)
    return plan_cuts(rows, *roll, rules)


def _read_list(
    path: Path, length_mm: float, width_mm: float
) -> tuple[list[RollDefect], Extent, RollRecord | None]:
    """A list's rows. If its inspection lies beside it, only `inspected` rows clear its gaps."""
    roll = checked_extent(length_mm, width_mm)
    rows = read_defects(path, roll.length)
    if not (path.parent / RollRecord.FILE).exists():
        note(f"grade: no {RollRecord.FILE} lies beside the list, so it is taken on trust.")
        return rows, roll, None
    record = RollRecord.load(path.parent)
    roll = settle_extent(roll, record.seen)
    return record.gaps_in(roll) + rows, roll, record


def _fingerprint(path: Path, record: RollRecord | None) -> str:
    """Tells this roll from others: by its inspection, or else by where its list lies."""
    return digest(record.model_dump_json() if record else os.fsencode(path.resolve()))
