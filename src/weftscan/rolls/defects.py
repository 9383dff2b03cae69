"""A roll's defects, and `defects.csv`, which an operator reviews in a spreadsheet."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from weftscan.common.errors import UserError
from weftscan.common.names import fold
from weftscan.common.tables import Row, as_text, format_table, read_table

UNINSPECTED = "uninspected"  # the label of a length that no frame showed
INSPECTED = "inspected"  # what an operator makes of it, having looked at that cloth
MEASURES = ("x_mm", "y_mm", "width_mm", "length_mm")
TOTALS = {"total", "total:", "totals", "sum", "合计", "总计"}
OVERRUN_MM, OVERRUN_SHARE = 50, 0.01  # a roll's length is given roundly


class RollDefect(NamedTuple):
    """x runs across the roll and y along it, each to the box's nearest edge."""

    label: str
    score: float
    x_mm: float
    y_mm: float
    width_mm: float
    length_mm: float

    @property
    def is_gap(self) -> bool:
        return fold(self.label) == UNINSPECTED

    @property
    def is_fault(self) -> bool:
        return fold(self.label) not in (UNINSPECTED, INSPECTED)


def format_defects(defects: Iterable[RollDefect]) -> bytes:
    return format_table([RollDefect._fields, *((as_text(d.label), *d[1:]) for d in defects)])


def read_defects(path: Path, length_mm: float) -> list[RollDefect]:
    rows = read_table(path, dict.fromkeys(RollDefect._fields, ()), MEASURES)
    if rows is None:
        raise UserError(
            f"{path} has no header with label, {', '.join(MEASURES)}. Keep the one that "
            "`weftscan roll` wrote, and save the file as CSV."
        )
    defects = []
    for row in rows:
        try:
            defects.append(_parse(row, length_mm))
        except ValueError as error:
            raise UserError(f"{path}, line {row.line}: {error}.") from error
    return defects


def _parse(row: Row, length_mm: float) -> RollDefect:
    if fold(row.text("label")) in TOTALS:
        raise ValueError("this is a row of totals, and no defect; delete it")
    try:
        score = row.number("score")
    except ValueError:  # it counts for nothing, and a defect that a person adds has none
        score = 1.0
    defect = RollDefect(row.text("label"), score, *map(row.number, MEASURES))
    if not defect.label or "\ufffd" in defect.label or not defect.label.strip("?"):
        raise ValueError("the label is empty or lost; save the file as `CSV UTF-8`")
    if min(defect[2:]) < 0 or max(defect.width_mm, defect.length_mm) == 0:
        raise ValueError("a position or size is negative, or the defect has no size")
    end = defect.y_mm + defect.length_mm
    if end > length_mm * (1 + OVERRUN_SHARE) + OVERRUN_MM:
        raise ValueError(
            f"the defect reaches {end / 1000:g} m, beyond the roll's {length_mm / 1000:g} m. "
            "Check --length-m"
        )
    return defect
