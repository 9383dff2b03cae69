"""Who changed what on a roll, and what it takes to undo each change."""

import json
from typing import Any, NamedTuple

from weftscan.station.errors import Conflict, NotFound
from weftscan.station.store.database import Database, now
from weftscan.station.store.defects import Marks

COLUMNS = "id, at, by, action, text, before, undone_at, undone_by"
STANDING = "undone_at IS NULL AND before != '{}'"
TOUCHES = "EXISTS (SELECT 1 FROM json_each(before) WHERE key IN (SELECT value FROM json_each(?)))"


class Entry(NamedTuple):
    """A review, or another of an operator's acts, which changes no defect and can't be undone."""

    id: int
    at: str
    by: str
    action: str
    text: str
    before: str
    undone_at: str | None
    undone_by: str | None

    @property
    def marks_before(self) -> dict[int, Marks]:
        return {int(number): Marks(*marks) for number, marks in json.loads(self.before).items()}

    def as_json(self) -> dict[str, Any]:
        undone = {"at": self.undone_at, "by": self.undone_by} if self.undone_at else None
        told = {key: getattr(self, key) for key in ("id", "at", "by", "action", "text")}
        return told | {"defects": list(self.marks_before), "undone": undone}


class History:
    """The entries of one roll. None is ever deleted: an undone one says who undid it."""

    def __init__(self, database: Database, roll: int) -> None:
        self._db, self._roll = database, roll

    def add(self, by: str, action: str, text: str, before: dict[int, Marks] | None = None) -> Entry:
        [row] = self._db.run(
            f"""INSERT INTO reviews (roll, at, by, action, text, before)
            VALUES (?, ?, ?, ?, ?, ?) RETURNING {COLUMNS}""",
            *(self._roll, now(), by, action, text, json.dumps(before or {})),
        )
        return Entry(*row)

    def latest(self, limit: int) -> list[Entry]:
        return self._where("true", limit=limit)

    def of_defect(self, number: int) -> list[Entry]:
        return self._where(TOUCHES, json.dumps([str(number)]))

    def undo(self, number: int | None, by: str) -> Entry:
        """Mark a review as undone: the latest by default. No later one may rest on it."""
        found = self._where(f"{STANDING} AND coalesce(id = ?, true)", number, limit=1)
        if not found:
            raise NotFound("There is no such review to undo. It may have been undone already.")
        entry = found[0]
        if later := self._resting_on(entry):
            raise Conflict(f"A later change must be undone first: {later[0].text}.")
        entry = entry._replace(undone_at=now(), undone_by=by)
        sql = "UPDATE reviews SET undone_at = ?, undone_by = ? WHERE id = ?"
        self._db.run(sql, entry.undone_at, by, entry.id)
        return entry

    def next_to_undo(self, defect: int) -> Entry:
        """A defect's latest review, or a later one that must be undone before it."""
        [entry] = self._where(f"{STANDING} AND {TOUCHES}", json.dumps([str(defect)]), limit=1)
        while later := self._resting_on(entry):
            entry = later[0]
        return entry

    def _resting_on(self, entry: Entry) -> list[Entry]:
        touched = json.dumps(list(map(str, entry.marks_before)))
        return self._where(f"{STANDING} AND id > ? AND {TOUCHES}", entry.id, touched)

    def _where(self, condition: str, *values: object, limit: int = -1) -> list[Entry]:
        sql = (
            f"SELECT {COLUMNS} FROM reviews WHERE roll = ? AND {condition} ORDER BY id DESC LIMIT ?"
        )
        return [Entry(*row) for row in self._db.run(sql, self._roll, *values, limit)]
