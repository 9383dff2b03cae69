"""The data folder, opened: its rolls, their cloth and pictures, and the news of their changes."""

import fcntl
import os
import threading
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from weftscan.common.errors import UserError
from weftscan.common.files import is_clutter
from weftscan.formats.corrections import REVIEWED_ROLLS, StationMark, is_station, mark_station
from weftscan.rolls.corrections import Mark, save_reviews
from weftscan.rolls.defects import LONGEST_MM, UNINSPECTED
from weftscan.station.area import Area
from weftscan.station.broadcast import Broadcast
from weftscan.station.store.cap import Cap
from weftscan.station.store.cloth import Box, Cloth
from weftscan.station.store.database import Database
from weftscan.station.store.defects import Defects, named_classes
from weftscan.station.store.disk import Disk, flush_names
from weftscan.station.store.history import History
from weftscan.station.store.pictures import Pictures
from weftscan.station.store.rolls import Roll, Rolls


class Archive:
    """All that a station stores. A screen is told of a change only once it is on the disk."""

    def __init__(self, folder: Path, gigabytes: float) -> None:
        self.folder, self._claim = folder, _claim(folder)
        self.db = Database(folder)
        self.rolls, self.disk = Rolls(self.db), Disk(folder)
        self.cap = Cap(self.disk, self.db, gigabytes)
        self.broadcast = Broadcast()
        self.live_cloth: dict[int, Cloth] = {}  # the running roll's, by its id
        self.named_classes = named_classes(self.db)
        self.saving_corrections = threading.RLock()
        self.last_report: tuple[object, bytes] | None = None  # with all that it rests on
        self.warning: str | None = None  # why the corrections are out of date

    def defects(self, roll: Roll) -> Defects:
        return Defects(self.db, roll.id)

    def history(self, roll: Roll) -> History:
        return History(self.db, roll.id)

    def pictures(self, roll: Roll) -> Pictures:
        return Pictures(self.db, self.cap, roll.id, roll.key)

    def cloth(self, roll: Roll) -> Cloth:
        return self.live_cloth.get(roll.id) or Cloth(self.disk.cloth_of(roll.key), roll.camera)

    def limits(self, roll: Roll) -> Box:
        """The part of a roll that the cameras saw, in pixels."""
        left, right = roll.record.seen_mm
        return self.cloth(roll).box_of(Area.between(left, 0, right, roll.record.length_mm))

    def revision(self, roll: Roll) -> tuple[object, ...]:
        """What differs after any change to a roll that has ended."""
        acts = "SELECT count(*), count(undone_at) FROM reviews WHERE roll = ?"
        # A new box gets its picture a moment after its review.
        pictures = "SELECT sum(length(thumbnail)) FROM pictures WHERE roll = ?"
        return roll.key, *self.db.run(acts, roll.id)[0], self.db.value(pictures, roll.id)

    def change_details(self, number: int, given: dict[str, str], by: str) -> dict[str, Any]:
        """Change a roll's name, lot, order or customer. It can't be left without a name."""
        with self.db.lock:
            with self.db.transaction():
                roll = self.rolls.get(number)
                for key, old in roll.details:
                    if (new := given.get(key, old)) != old and (new or key != "name"):
                        self.rolls.change(number, **{key: new})
                        text = f"Changed the {key} from {old or 'none'} to {new or 'none'}"
                        self.history(roll).add(by, "details", text)
            return self.tell_of_roll(self.rolls.get(number))

    def tell_of_roll(self, roll: Roll) -> dict[str, Any]:
        self.broadcast.publish("roll", told := roll.as_json())
        return told

    def tell_of_defects(self, roll: Roll, changed: Iterable[int]) -> dict[str, Any]:
        """Send these rows as they now stand. Hold the lock, so that news keeps its order."""
        ids = set(changed)
        listed = self.defects(roll).standing(ids)
        told = {
            "defects": [defect.as_json(roll.rules) for defect in listed],
            "removed": sorted(ids - {defect.id for defect in listed}),
        }
        if ids:
            self.broadcast.publish("defects", {"roll": roll.id, **told})
        return told

    def count_corrections(self) -> dict[str, int]:
        """The reviews that can teach, which are those that have a picture at full resolution."""
        sql = """SELECT review, count(*) FROM defects JOIN pictures USING (roll)
        WHERE review IS NOT NULL AND id = defect AND NOT gone AND area IS NOT NULL GROUP BY 1"""
        counts = {"confirmed": 0, "rejected": 0} | dict(map(tuple, self.db.run(sql)))
        return counts | {"pictures": sum(counts.values())}

    def save_corrections(self) -> None:
        """Bring the folder that `weftscan run` reads up to date with the reviews."""
        with self.saving_corrections:
            due = self.rolls.where("corrections_due")
            for roll in due:
                self._save_corrections(roll)
                sql = "UPDATE rolls SET corrections_due = corrections_due - ? WHERE id = ?"
                self.db.run(sql, roll.corrections_due, roll.id)
            if due:
                self.cap.measure()

    def _save_corrections(self, roll: Roll) -> None:
        with self.db.lock:
            defects, pictures = self.defects(roll).standing(), self.pictures(roll).reviewed()
        marks = [
            Mark(own.name, own.area.corners, None if own.is_cloth or own.is_open else own.review)
            for own in defects
        ]
        if roll.is_running:  # a picture may reach into cloth whose defects are yet to come
            marks.append(Mark(UNINSPECTED, (0, roll.judged_mm, LONGEST_MM, LONGEST_MM), None))
        save_reviews(self.folder, roll.key, roll.style, marks, pictures, roll.camera)
        flush_names(self.folder / REVIEWED_ROLLS / roll.key)

    def close(self) -> None:
        self.db.close()
        os.close(self._claim)


def _claim(folder: Path) -> int:
    """Make or take the folder for this process alone, and give the handle that holds its lock."""
    if folder.exists() and not folder.is_dir():
        raise UserError(f"{folder} is a file. Name a folder for the station with --data.")
    folder.mkdir(parents=True, exist_ok=True)
    found = [path.name for path in folder.iterdir() if not is_clutter(path.name)]
    if not is_station(folder) and set(found) - {"lost+found"}:
        raise UserError(f"{folder} holds files that are no station's. Name a new one with --data.")
    handle = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        os.close(handle)
        raise UserError(f"Another station is using {folder}. Give each its own --data.") from None
    mark_station(folder)
    StationMark.load(folder)  # which refuses a newer release's
    return handle
