"""A roll's defects and gaps: as the inspector found them, and as they stand after review."""

import json
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, Literal, NamedTuple, get_args

from weftscan.rolls.defects import RollDefect
from weftscan.rolls.grading import points_of
from weftscan.rolls.settings import GradeSettings
from weftscan.station.area import Area
from weftscan.station.errors import NotFound
from weftscan.station.store.database import Database

FIRST_ADDED = 1_000_000_001  # an operator's defects get ids that the inspector's never reach
BOX = "x_mm, y_mm, width_mm, length_mm"
FOUND = f"label, score, {BOX}, reason"
AS_REVIEWED = """
    coalesce(named, label), score,
    coalesce(json_extract(resized, '$[0]'), x_mm) AS x,
    coalesce(json_extract(resized, '$[1]'), y_mm) AS y,
    coalesce(json_extract(resized, '$[2]'), width_mm),
    coalesce(json_extract(resized, '$[3]'), length_mm), reason
"""
LISTED = "FROM defects WHERE roll = ? AND NOT gone"
AMONG = "id IN (SELECT value FROM json_each(?))"

Verdict = Literal["confirmed", "rejected"]


class Kind(NamedTuple):
    """What a label says of its row."""

    name: str  # the class, without the mark of doubt
    is_fault: bool
    is_doubtful: bool
    is_cloth: bool  # a stretch that is uninspected, or was, and so no defect


@lru_cache(1024)
def kind_of(label: str) -> Kind:
    """A long list has few labels, and each is read once."""
    row = RollDefect(label, 1, 0, 0, 0, 0)
    is_cloth = row.is_gap or row.is_inspected_by_hand
    return Kind(row.confirmed().label, row.is_fault, row.is_doubtful, is_cloth)


class Defect(NamedTuple):
    """A row of a roll's list, with what its reviews have changed."""

    id: int
    row: RollDefect
    is_open: bool  # it may still grow
    review: Verdict | None
    is_added: bool

    @property
    def area(self) -> Area:
        return Area(*self.row[2:6])

    @property
    def name(self) -> str:
        return kind_of(self.row.label).name

    @property
    def is_cloth(self) -> bool:
        return kind_of(self.row.label).is_cloth

    def as_json(self, rules: GradeSettings) -> dict[str, Any]:
        row = self.row
        name, is_fault, is_doubtful, is_cloth = kind_of(row.label)
        return {
            "id": self.id,
            "label": row.label,
            "score": row.score,
            "x_mm": row.x_mm,
            "y_mm": row.y_mm,
            "width_mm": row.width_mm,
            "length_mm": row.length_mm,
            "open": self.is_open,
            "review": self.review,
            "kind": "gap" if is_cloth else "defect",
            "class": name,
            "doubtful": is_doubtful,
            "reason": row.reason,
            "points": points_of(row, rules) if is_fault and self.review != "rejected" else 0,
            "added": self.is_added,
        }


class Marks(NamedTuple):
    """All that a review can change of a defect."""

    review: Verdict | None = None
    named: str | None = None
    resized: str | None = None  # an area, as JSON
    gone: bool = False
    seen: str | None = None  # an area, as JSON, beyond which an open defect's review lapses


class Defects:
    """The table of one roll's defects."""

    def __init__(self, database: Database, roll: int) -> None:
        self._db, self._roll = database, roll

    def standing(self, ids: Iterable[int] | None = None) -> list[Defect]:
        """The list along the roll, or those of its rows that have these ids."""
        sql, values = f"SELECT id, open, review, added, {AS_REVIEWED} {LISTED}", []
        if ids is not None:
            sql += f" AND {AMONG}"
            values.append(json.dumps(list(ids)))
        return [
            Defect(row[0], RollDefect._make(row[4:]), bool(row[1]), row[2], bool(row[3]))
            for row in self._db.run(f"{sql} ORDER BY y, x", self._roll, *values)
        ]

    def graded(self) -> list[RollDefect]:
        """The list as a person would leave `defects.csv`: without the rejected rows."""
        sql = f"SELECT {AS_REVIEWED} {LISTED} AND review IS NOT 'rejected' ORDER BY y, x"
        return list(map(RollDefect._make, self._db.run(sql, self._roll)))

    def counts(self) -> dict[str, Any]:
        """How many rows await review, how many defects have had one, and those of each class."""
        sql = f"SELECT coalesce(named, label), review, count(*) {LISTED} GROUP BY 1, 2"
        reviews, classes = Counter[Verdict | None](), Counter[str]()
        for label, review, count in self._db.run(sql, self._roll):
            kind = kind_of(label)
            reviews[review] += 0 if review and kind.is_cloth else count
            if kind.is_fault and review != "rejected":
                classes[label] += count
        counted = {name: reviews[name] for name in get_args(Verdict)}
        return counted | {"to_review": reviews[None], "classes": classes}

    def get(self, number: int) -> Defect:
        if found := self.standing([number]):
            return found[0]
        raise NotFound(f"This roll has no defect {number}. It may have been joined to another.")

    def as_found(self) -> dict[int, RollDefect]:
        """The list as it would be with no review, by id."""
        sql = f"SELECT id, {FOUND} FROM defects WHERE roll = ? AND NOT added ORDER BY y_mm, x_mm"
        return {number: RollDefect(*found) for number, *found in self._db.run(sql, self._roll)}

    def area_as_found(self, number: int) -> Area:
        sql = f"SELECT {BOX} FROM defects WHERE roll = ? AND id = ?"
        return Area(*self._db.run(sql, self._roll, number)[0])

    def outgrown(self, ids: Iterable[int], slack_mm: float) -> list[int]:
        """Those of these defects that now reach further than this beyond what a review saw."""
        sql = f"SELECT id, seen, {BOX} FROM defects WHERE roll = ? AND {AMONG} AND seen IS NOT NULL"
        return [
            number
            for number, seen, *found in self._db.run(sql, self._roll, json.dumps(list(ids)))
            if not Area(*json.loads(seen)).grown(slack_mm, slack_mm).holds(Area(*found))
        ]

    def put(self, number: int, row: RollDefect, is_open: bool) -> None:
        """Store what the inspector says of a defect now. Its reviews stay."""
        self._db.run(
            f"""INSERT INTO defects (roll, id, {FOUND}, open)
            VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10)
            ON CONFLICT DO UPDATE SET ({FOUND}, open) = (?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10)""",
            *(self._roll, number, *row, is_open),
        )

    def withdraw(self, number: int) -> None:
        """Drop a defect that the inspector has taken back, unless an operator has reviewed it."""
        which = "WHERE roll = ? AND id = ?"
        self._db.run(f"DELETE FROM defects {which} AND review IS NULL", self._roll, number)
        self._db.run(f"UPDATE defects SET open = 0 {which}", self._roll, number)

    def close_all(self) -> None:
        self._db.run("UPDATE defects SET open = 0 WHERE roll = ? AND open", self._roll)

    def add(self, row: RollDefect) -> int:
        """Make a row for an operator's defect. It is not listed until its marks are set."""
        last = self._db.value("SELECT max(id) FROM defects WHERE roll = ?", self._roll)
        number: int = max((last or 0) + 1, FIRST_ADDED)
        self.put(number, row, is_open=False)
        sql = "UPDATE defects SET added = 1, gone = 1 WHERE roll = ? AND id = ?"
        self._db.run(sql, self._roll, number)
        return number

    def marks(self, number: int) -> Marks:
        sql = "SELECT review, named, resized, gone, seen FROM defects WHERE roll = ? AND id = ?"
        return Marks(*self._db.run(sql, self._roll, number)[0])

    def set_marks(self, number: int, marks: Marks) -> None:
        self._db.run(
            """UPDATE defects SET (review, named, resized, gone, seen) = (?, ?, ?, ?, ?)
            WHERE roll = ? AND id = ?""",
            *(*marks, self._roll, number),
        )


def named_classes(database: Database) -> list[str]:
    """The classes that operators have confirmed, on any roll."""
    sql = "SELECT DISTINCT named FROM defects WHERE review IS NOT NULL AND named IS NOT NULL"
    names = (row[0] for row in database.run(sql))
    return sorted(name for name in names if kind_of(name).is_fault)
