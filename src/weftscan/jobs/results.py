"""The folder that `roll` and `grade` write. It is replaced only by results of the same roll."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from weftscan.common.errors import UserError
from weftscan.common.files import output_folder, write_json
from weftscan.common.stored import Stored
from weftscan.reports.roll_page import roll_page
from weftscan.rolls.cutting import format_plan, plan_for
from weftscan.rolls.defects import RollDefect
from weftscan.rolls.grading import Grade
from weftscan.rolls.order import Order
from weftscan.rolls.record import RollRecord

GRADE, REPORT, CUT_PLAN = "grade.json", "report.html", "cut-plan.csv"


class RollSource(Stored):
    """Which roll a folder's results are of."""

    FILE = "source.json"
    MADE_BY = "roll"

    fingerprint: str


@contextmanager
def results_folder(out: Path, command: str, fingerprint: str) -> Iterator[Path]:
    """Yield a draft folder that becomes `out` on success."""
    _refuse_another_rolls(out, fingerprint)
    with output_folder(out, command) as folder:
        yield folder
        RollSource(fingerprint=fingerprint).save(folder)
        _refuse_another_rolls(out, fingerprint)  # one may have been written meanwhile


def write_grade(
    folder: Path,
    rows: list[RollDefect],
    result: Grade,
    record: RollRecord | None,
    order: Order | None = None,
) -> None:
    """Write the grade and the report, with the order and the cut plan where there are any."""
    plan = plan_for(rows, result)
    write_json(folder / GRADE, result.model_dump())
    (folder / REPORT).write_text(roll_page(rows, result, record, order, plan), "utf-8")
    if order and order.details:
        order.save(folder)
    if plan:
        (folder / CUT_PLAN).write_bytes(format_plan(plan))


def _refuse_another_rolls(out: Path, fingerprint: str) -> None:
    if not any((out / name).exists() for name in (GRADE, REPORT, RollRecord.FILE)):
        return
    if not (out / RollSource.FILE).exists() or RollSource.load(out).fingerprint != fingerprint:
        raise UserError(f"{out} holds results that may be another roll's. Name a new folder.")
