"""A roll's defects and gaps, and `defects.csv`, which an operator reviews in a spreadsheet."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from weftscan.common.errors import UserError
from weftscan.common.names import fold
from weftscan.common.tables import Row, as_text, format_table, read_table

UNINSPECTED = "uninspected"  # the label of a gap: cloth that was not seen, or could not be judged
INSPECTED = "inspected"  # what an operator makes of it, having looked at that cloth
DOUBTFUL = "doubtful: "  # before the class of a defect that scores only once it is confirmed
DOUBT_MARK = re.compile(r"doubtful\b[\s:\uff1a]+(?=\S)", re.IGNORECASE)
MEASURES = ("x_mm", "y_mm", "width_mm", "length_mm")
COLUMNS = ("label", "score", *MEASURES)
TOTALS = {"total", "total:", "totals", "sum", "合计", "总计"}
OVERRUN_MM, OVERRUN_SHARE = 50, 0.01  # a roll's length is given roundly
LONGEST_MM = 1e9


class RollDefect(NamedTuple):
    """A row of the list. x runs across the roll and y along it, each to the box's nearest edge."""

    label: str
    score: float
    x_mm: float
    y_mm: float
    width_mm: float
    length_mm: float
    reason: str = ""  # why a gap was not inspected; the list has no column for it

    @property
    def is_gap(self) -> bool:
        return fold(self.label) == UNINSPECTED

    @property
    def is_inspected_by_hand(self) -> bool:
        return fold(self.label) == INSPECTED

    @property
    def is_doubtful(self) -> bool:
        return bool(DOUBT_MARK.match(self.label))

    @property
    def is_fault(self) -> bool:
        """Whether it scores points."""
        return not (self.is_gap or self.is_inspected_by_hand or self.is_doubtful)

    def confirmed(self) -> RollDefect:
        """The same defect without the mark of doubt."""
        mark = DOUBT_MARK.match(self.label)
        return self._replace(label=self.label[mark.end() :]) if mark else self


def gap_at(x_mm: float, y_mm: float, width_mm: float, length_mm: float, reason: str) -> RollDefect:
    """A gap. Its score is 1, so that deleting the low scores in review doesn't take it along."""
    x_mm, y_mm, width_mm, length_mm = (round(mm, 2) for mm in (x_mm, y_mm, width_mm, length_mm))
    return RollDefect(UNINSPECTED, 1, x_mm, y_mm, width_mm, length_mm, reason)


def format_defects(defects: Iterable[RollDefect]) -> bytes:
    rows = ((as_text(d.label), d.score, d.x_mm, d.y_mm, d.width_mm, d.length_mm) for d in defects)
    return format_table([COLUMNS, *rows])


def read_defects(path: Path, length_mm: float) -> list[RollDefect]:
    rows = read_table(path, dict.fromkeys(COLUMNS, ()), MEASURES)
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


def _parse(row: Row, roll_length_mm: float) -> RollDefect:
    label = row.text("label")
    if fold(label) in TOTALS:
        raise ValueError("this is a row of totals, and no defect; delete it")
    try:
        score = row.number("score")
    except ValueError:  # it counts for nothing, and a defect that a person adds has none
        score = 1.0
    x, y, width, length = map(row.number, MEASURES)
    if "\ufffd" in label or not label.strip("?"):
        raise ValueError("the label is empty or lost; save the file as `CSV UTF-8`")
    if min(x, y, width, length) < 0 or max(width, length) == 0:
        raise ValueError("a position or size is negative, or the defect has no size")
    if max(x, y, width, length) > LONGEST_MM:
        raise ValueError("a position or size is over 1,000 km; they are in millimetres")
    defect = RollDefect(label, score, x, y, width, length)
    overruns = y + length > roll_length_mm * (1 + OVERRUN_SHARE) + OVERRUN_MM
    if overruns and not defect.is_inspected_by_hand:  # as of the bare table after the roll's end
        raise ValueError(
            f"the defect reaches {(y + length) / 1000:g} m, beyond the roll's "
            f"{roll_length_mm / 1000:g} m. Check --length-m"
        )
    return defect
