"""The table of rolls: their details, what was measured of them, and their grades."""

import json
import secrets
import sqlite3
from dataclasses import asdict
from datetime import date
from functools import cached_property
from typing import Any, NamedTuple

from pydantic import BaseModel

from weftscan.rolls.camera import Camera
from weftscan.rolls.coverage import Extent, gaps_beyond
from weftscan.rolls.defects import RollDefect, gap_at
from weftscan.rolls.gaps import NOT_YET_JUDGED
from weftscan.rolls.grading import grade
from weftscan.rolls.record import RollRecord
from weftscan.rolls.settings import GradeSettings
from weftscan.station.errors import Conflict, NotFound
from weftscan.station.names import Name
from weftscan.station.store.database import Database, now
from weftscan.station.store.defects import Defects

STYLE = "coalesce(style, json_extract(record, '$.styles[0]'))"  # as chosen, or else as seen
COLUMNS = f"*, {STYLE} AS seen_style"


class Details(BaseModel):
    """What the operator says of a roll."""

    name: Name = ""
    lot: Name = ""
    order: Name = ""
    customer: Name = ""


class Search(NamedTuple):
    """Which rolls to list. The dates are local ones, and both count."""

    words: str = ""
    style: str | None = None
    verdict: str | None = None
    since: date | None = None
    until: date | None = None


class Roll:
    """A stored roll. Its larger parts are parsed when they are first asked for."""

    def __init__(self, row: sqlite3.Row) -> None:
        self._row = row
        self.id: int = row["id"]
        self.key: str = row["key"]
        self.name: str = row["name"]
        self.started: str = row["started"]
        self.chosen_style: str | None = row["style"]
        self.style: str | None = row["seen_style"]
        self.is_running: bool = row["ended"] is None
        self.has_cloth: bool = row["record"] is not None
        self.judged_mm: float = row["judged_mm"]
        self.corrections_due: int = row["corrections_due"]
        self.summary: dict[str, Any] = json.loads(row["summary"])

    @property
    def details(self) -> Details:
        return Details.model_construct(**{key: self._row[key] for key in Details.model_fields})

    @cached_property
    def rules(self) -> GradeSettings:
        return GradeSettings.model_validate_json(self._row["rules"])

    @cached_property
    def camera(self) -> Camera:
        return Camera(**json.loads(self._row["camera"]))

    @cached_property
    def record(self) -> RollRecord:
        """What its inspection knew, without the defects and their pictures."""
        if not self.has_cloth:
            raise Conflict(f"No cloth of {self.name} has passed the camera yet.")
        return RollRecord.model_validate_json(self._row["record"])

    @property
    def extent(self) -> Extent:
        return Extent(self.record.length_mm, self._row["width_mm"])

    def gaps_beside(self) -> list[RollDefect]:
        """A running roll's cloth that lies beside the cameras' view. Only its end lists that."""
        record = self.record
        return gaps_beyond(self.extent, record.seen, record.seen_mm) if self.is_running else []

    def gaps_so_far(self, reason: str = NOT_YET_JUDGED) -> list[RollDefect]:
        """All that a running roll's list lacks to stand as a result: also its latest cloth."""
        (left, right), rest = self.record.seen_mm, self.record.length_mm - self.judged_mm
        if not self.is_running or rest <= 0:
            return self.gaps_beside()
        return [*self.gaps_beside(), gap_at(left, self.judged_mm, right - left, rest, reason)]

    def as_json(self) -> dict[str, Any]:
        row, record = self._row, json.loads(self._row["record"] or "{}")
        return {
            **{key: row[key] for key in ("id", *Details.model_fields)},
            "running": self.is_running,
            "length_m": round(record.get("length_mm", 0) / 1000, 5),
            "grade": self.summary.get("grade"),
            "style": self.style,
            "chosen_style": self.chosen_style,
            **{key: row[key] for key in ("operator", "started", "ended", "width_mm", "model")},
            "bundle_id": record.get("model", {}).get("bundle_id"),
            "view_mm": record.get("seen_mm", [0, 0]),
            "mm_per_px": record.get("mm_per_px"),
            "imported": bool(row["imported"]),
            "to_review": self.summary.get("to_review", 0),
            "styles": record.get("styles", []),
            "cautions": record.get("cautions", []),
        }


class Rolls:
    """Reads and changes rolls. Its callers make the transactions."""

    def __init__(self, database: Database) -> None:
        self._db = database

    def get(self, number: int) -> Roll:
        if found := self.where("id = ?", number):
            return found[0]
        raise NotFound(f"There is no roll {number}.")

    def running(self) -> Roll | None:
        return next(iter(self.where("ended IS NULL")), None)

    def where(self, condition: str, *values: object) -> list[Roll]:
        rows = self._db.run(f"SELECT {COLUMNS} FROM rolls WHERE {condition}", *values)
        return list(map(Roll, rows))

    def find(self, search: Search, limit: int | None = None, offset: int = 0) -> list[Roll]:
        """The rolls that match, newest first."""
        condition, values = _condition(search)
        page = f"{condition} ORDER BY id DESC LIMIT ? OFFSET ?"
        return self.where(page, *values, -1 if limit is None else limit, offset)

    def count(self, search: Search) -> int:
        condition, values = _condition(search)
        return int(self._db.value(f"SELECT count(*) FROM rolls WHERE {condition}", *values))

    def create(
        self,
        details: Details,
        style: str | None,
        operator: str,
        rules: GradeSettings,
        camera: Camera,
        model: str,
    ) -> Roll:
        """Add a running roll. One with no name is called by its number."""
        started = now()
        key = f"{started[:10]}-{secrets.token_hex(6)}"
        number = self._db.value(
            """INSERT INTO rolls
            (key, name, lot, "order", customer, operator, started, rules, camera, model)
            VALUES (?, '', ?, ?, ?, ?, ?, '', '', '') RETURNING id""",
            *(key, details.lot, details.order, details.customer, operator, started),
        )
        self.reset(number, style, rules, camera, model)
        self.change(number, name=details.name or f"Roll {number}")
        return self.get(number)

    def reset(
        self, number: int, style: str | None, rules: GradeSettings, camera: Camera, model: str
    ) -> None:
        """Change what a roll that has no cloth yet is to be inspected with."""
        stored = {"rules": rules.model_dump_json(), "camera": json.dumps(asdict(camera))}
        self.change(number, style=style, model=model, **stored)

    def change(self, number: int, **columns: object) -> None:
        assignments = ", ".join(f'"{name}" = ?' for name in columns)
        self._db.run(f"UPDATE rolls SET {assignments} WHERE id = ?", *columns.values(), number)

    def delete(self, number: int) -> None:
        self._db.run("DELETE FROM rolls WHERE id = ?", number)

    def regrade(self, number: int) -> Roll:
        """Grade the roll's list as it stands, and store the result with the roll."""
        roll, defects = self.get(number), Defects(self._db, number)
        if not roll.has_cloth:
            return roll
        result = grade(defects.graded() + roll.gaps_beside(), *roll.extent, roll.rules)
        summary = defects.counts() | {"grade": result.model_dump()}
        self.change(number, summary=json.dumps(summary))
        return self.get(number)

    def note_corrections(self, number: int) -> None:
        """Note that the roll's folder of corrections is out of date."""
        self._db.run("UPDATE rolls SET corrections_due = corrections_due + 1 WHERE id = ?", number)


def _condition(search: Search) -> tuple[str, list[object]]:
    text = f"""printf('%s %s %s %s %s %s', name, lot, "order", customer, operator, {STYLE})"""
    tests: list[tuple[str, object]] = [
        *((f"instr(casefold({text}), ?)", word) for word in search.words.casefold().split()),
        (f"{STYLE} = ?", search.style),
        ("json_extract(summary, '$.grade.verdict') = ?", search.verdict),
        ("substr(started, 1, 10) >= ?", search.since and search.since.isoformat()),
        ("substr(started, 1, 10) <= ?", search.until and search.until.isoformat()),
    ]
    given = [(test, value) for test, value in tests if value]
    return " AND ".join(test for test, _ in given) or "true", [value for _, value in given]
