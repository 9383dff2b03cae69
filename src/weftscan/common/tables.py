"""CSV files that people open in a spreadsheet, and save again."""

import csv
import io
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from weftscan.common.errors import UserError

DELIMITERS = ",;\t"
FORMULA = re.compile(r"'*[=+\-@\t\r]")
LEAD_LINES = 20  # a title and notes may stand above the header
NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d{1,3})?", re.IGNORECASE | re.ASCII)
GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}(?P<mark>[.,])\d{3}((?P=mark)\d{3})*")
SPACES = re.compile(r"(?<=\d)[\s'\u2019](?=\d{3}\b)")  # between thousands


def format_table(rows: Iterable[Sequence[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue().encode()


def as_text(cell: str) -> str:
    """Put an apostrophe before a name such as `=1+1`, which a spreadsheet would run."""
    return f"'{cell}" if FORMULA.match(cell) else cell


@dataclass(frozen=True)
class Row:
    line: int
    cells: dict[str, str]
    decimal_mark: str | None  # the file's, where its numbers show it

    def text(self, column: str) -> str:
        """The cell, without the apostrophe that `as_text` put before it."""
        cell = self.cells.get(column, "")
        return cell.removeprefix("'") if FORMULA.match(cell) else cell

    def number(self, column: str) -> float:
        """The cell as a finite number. Raises ValueError, with words that name the cell."""
        cell = SPACES.sub("", self.cells.get(column, "")).replace("\u2212", "-")
        mark = _decimal_mark(cell) or self.decimal_mark
        if mark is None and GROUPED.fullmatch(cell):
            raise ValueError(
                f"{column} is {cell}, which may be thousands or decimals. Write it without a "
                "thousands mark, or with one more decimal"
            )
        whole, _, decimals = cell.partition(mark or ".")
        if GROUPED.fullmatch(whole):
            whole = re.sub("[.,]", "", whole)
        if not NUMBER.fullmatch(plain := f"{whole}.{decimals}" if decimals else whole):
            raise ValueError(f"{column} is {self.cells.get(column) or 'empty'}, and not a number")
        if not math.isfinite(value := float(plain)):
            raise ValueError(f"{column} is {self.cells[column]}, which is too large")
        return value


def read_table(
    path: Path, columns: Mapping[str, Sequence[str]], numeric: Sequence[str]
) -> list[Row] | None:
    """The rows under a header with the first column and all `numeric` ones, if there is one.

    `columns` gives other spellings of each. Case, spaces and punctuation in a header don't count.
    """
    try:
        text = path.read_text("utf-8-sig")
    except UnicodeError as error:
        raise UserError(f"{path} is not UTF-8 text. Save it as `CSV UTF-8`.") from error
    known = {_bare(spelt): name for name, others in columns.items() for spelt in (name, *others)}
    needed = {next(iter(columns)), *numeric}
    lines = text.split("\n")
    for number, line in enumerate(lines[:LEAD_LINES], 1):
        for delimiter in DELIMITERS:
            header = [known.get(_bare(cell)) for cell in line.split(delimiter)]
            if needed <= set(header):
                body = "\n".join(lines[number:])
                return _rows(path, body, number, delimiter, header, numeric)
    return None


def _rows(
    path: Path,
    body: str,
    above: int,
    delimiter: str,
    header: list[str | None],
    numeric: Sequence[str],
) -> list[Row]:
    if twice := [name for name in header if name and header.count(name) > 1]:
        raise UserError(f"{path} has two columns `{twice[0]}`. Remove one.")
    reader = csv.reader(io.StringIO(body), delimiter=delimiter, skipinitialspace=True, strict=True)
    found = []
    try:
        for cells in ([cell.strip() for cell in raw] for raw in reader):
            if any(cells[len(header) :]):  # or every later cell would be in the wrong column
                raise csv.Error("it has more cells than the header; quote any that hold a comma")
            if any(cells):
                named = {name: cell for name, cell in zip(header, cells, strict=False) if name}
                found.append((above + reader.line_num, named))
    except csv.Error as error:
        raise UserError(f"{path}, line {above + reader.line_num}: {error}.") from error
    numbers = [cells.get(column, "") for _, cells in found for column in numeric]
    marks = set(map(_decimal_mark, numbers)) - {None}
    if not marks and delimiter == "," and not any("," in cell for cell in numbers):
        marks = {"."}
    mark = marks.pop() if len(marks) == 1 else None
    return [Row(line, cells, mark) for line, cells in found]


def _decimal_mark(cell: str) -> str | None:
    """The decimal mark, if this number alone shows it: 1,5 and 1.234,5 do, and 1,234 doesn't."""
    marks = re.findall("[.,]", cell)
    return marks[-1] if marks and not GROUPED.fullmatch(cell) else None


def _bare(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())
