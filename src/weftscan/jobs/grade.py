"""`weftscan grade`: from a list of defects, perhaps reviewed, to its grade and report."""

import os
from pathlib import Path
from typing import NamedTuple

from weftscan.common.console import note
from weftscan.common.files import digest
from weftscan.jobs.results import results_folder, write_grade
from weftscan.rolls.coverage import open_gaps, settle_extent
from weftscan.rolls.defects import RollDefect, read_defects
from weftscan.rolls.grading import Grade, checked_extent, grade
from weftscan.rolls.record import RollRecord
from weftscan.rolls.settings import GradeSettings


class GradedList(NamedTuple):
    grade: Grade
    gaps: list[RollDefect]  # what is still to be inspected


def grade_file(
    path: Path, length_mm: float, width_mm: float, rules: GradeSettings, out: Path | None
) -> GradedList:
    """Grade a list, and with `out` write `grade.json` and `report.html`.

    If the list's inspection lies beside it, only `inspected` rows clear what the camera missed.
    """
    roll = checked_extent(length_mm, width_mm)
    rows, record = read_defects(path, roll.length), None
    if (path.parent / RollRecord.FILE).exists():
        record = RollRecord.load(path.parent)
        roll = settle_extent(roll, record.seen)
        rows = record.gaps_in(roll) + rows
    else:
        note(f"grade: no {RollRecord.FILE} lies beside the list, so it is taken on trust.")
    result = grade(rows, *roll, rules)
    if out:
        with results_folder(out, "grade", _fingerprint(path, record)) as folder:
            write_grade(folder, rows, result, record)
    return GradedList(result, open_gaps(rows, roll.width))


def _fingerprint(path: Path, record: RollRecord | None) -> str:
    """Tells this roll from others: by its inspection, or else by where its list lies."""
    return digest(record.model_dump_json() if record else os.fsencode(path.resolve()))
