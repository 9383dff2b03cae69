"""What an operator can do to a roll's defects. Each act is one transaction, and can be undone."""

import json
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from weftscan.common.errors import UserError
from weftscan.common.names import fold
from weftscan.inference.bundle import UNKNOWN
from weftscan.rolls.defects import INSPECTED, TOTALS, RollDefect
from weftscan.rolls.grading import is_hole
from weftscan.station.area import Area
from weftscan.station.errors import Conflict
from weftscan.station.review.lapses import undo_outgrown
from weftscan.station.store.archive import Archive
from weftscan.station.store.cloth import shared
from weftscan.station.store.defects import Defect, Marks, kind_of, named_classes
from weftscan.station.store.history import Entry
from weftscan.station.store.pictures import frame, pictured_part, shoot

Outcome = dict[str, Any]  # the review, the rows that it changed, and the roll with its new grade
Change = tuple[str, dict[int, Marks]]  # in words, and as each defect's new marks


class Reviewer:
    """One operator's acts on one roll."""

    def __init__(self, archive: Archive, roll: int, by: str) -> None:
        self._archive, self._by = archive, by
        self._roll = archive.rolls.get(roll)
        self._defects, self._history = archive.defects(self._roll), archive.history(self._roll)

    def confirm(self, number: int) -> Outcome:
        def change() -> Change:
            defect = self._defect(number)
            return f"Confirmed {_told(defect)}", {number: self._confirmed(defect, defect.name)}

        return self._review("confirm", change)

    def reject(self, number: int) -> Outcome:
        def change() -> Change:
            defect = self._defect(number)
            marks = self._defects.marks(number)._replace(review="rejected")
            if not marks.resized:  # or else the screen shows that box, and not the inspector's
                marks = marks._replace(seen=self._seen(defect, defect.area))
            return f"Rejected {_told(defect)}", {number: marks}

        return self._review("reject", change)

    def relabel(self, number: int, label: str) -> Outcome:
        def change() -> Change:
            defect, name = self._defect(number), self._class(label)
            return f"Relabelled {_told(defect)} as {name}", {number: self._confirmed(defect, name)}

        return self._review("relabel", change)

    def resize(self, number: int, area: Area) -> Outcome:
        def change() -> Change:
            defect, new = self._defect(number), self._on_roll(area)
            text = f"Resized {_told(defect)} from {_size(defect.area)} to {_size(new)}"
            return text, {number: self._confirmed(defect, defect.name, new)}

        return self._review("resize", change)

    def join(self, numbers: Sequence[int]) -> Outcome:
        def change() -> Change:
            parts = [self._defect(number) for number in dict.fromkeys(numbers)]
            if len(parts) < 2:
                raise UserError("Choose two defects or more to join.")
            first = min(parts, key=lambda part: part.row.y_mm)  # its picture shows the start
            name = max(parts, key=self._claim_to_name).name
            whole = Area.around(part.area for part in parts)
            marks = {
                own.id: self._defects.marks(own.id)._replace(gone=True, seen=self._seen(own, whole))
                for own in parts
            }
            marks[first.id] = self._confirmed(first, name, whole)
            return f"Joined {len(parts)} defects into {name} at {_metres(first.area)}", marks

        return self._review("join", change)

    def add(self, label: str, area: Area) -> Outcome:
        def change() -> Change:
            name, new = self._class(label), self._on_roll(area)
            number = self._defects.add(RollDefect(name, 1, *new))
            return f"Added {name} at {_metres(new)}", {number: Marks("confirmed", name)}

        return self._review("add", change)

    def mark_inspected(self, number: int) -> Outcome:
        def change() -> Change:
            gap = self._defects.get(number)
            if not gap.row.is_gap:
                raise UserError("Only uninspected cloth can be marked as inspected.")
            if gap.is_open:
                raise Conflict("This stretch is still growing. Mark it once it has ended.")
            text = f"Inspected {_size(gap.area)} at {_metres(gap.area)} by eye"
            return text, {number: Marks("confirmed", INSPECTED)}

        return self._review("inspected", change)

    def undo(self, review: int | None = None) -> Outcome:
        with self._archive.db.lock:
            with self._archive.db.transaction():
                entry = self._history.undo(review, self._by)
                changed = self._set(entry.marks_before)
            outcome = self._tell(entry, changed)
        self._retake(entry)
        return outcome

    def _review(self, action: str, change: Callable[[], Change]) -> Outcome:
        with self._archive.db.lock:
            with self._archive.db.transaction():
                text, marks = change()
                before = {number: self._defects.marks(number) for number in marks}
                entry = self._history.add(self._by, action, text, before)
                changed = self._set(marks)
            outcome = self._tell(entry, changed)
        self._retake(entry)
        return outcome

    def _set(self, marks: dict[int, Marks]) -> set[int]:
        """Gives the ids of all that changed. An undo may uncover a review that is outgrown."""
        for number, own in marks.items():
            self._defects.set_marks(number, own)
        changed = undo_outgrown(self._archive, self._roll, marks)
        self._archive.rolls.note_corrections(self._roll.id)
        self._roll = self._archive.rolls.regrade(self._roll.id)
        return changed

    def _tell(self, entry: Entry, ids: Iterable[int]) -> Outcome:
        changed = self._archive.tell_of_defects(self._roll, ids)
        if entry.action in ("relabel", "add", "import"):
            self._archive.named_classes = named_classes(self._archive.db)
        return {
            "review": entry.as_json(),
            **changed,
            "roll": self._archive.tell_of_roll(self._roll),
        }

    def _retake(self, entry: Entry) -> None:
        """Give a defect that has a new box a picture of that, as far as the cloth is kept."""
        if entry.action not in ("resize", "join", "add"):
            return
        archive, roll = self._archive, self._roll
        cloth, pictures = archive.cloth(roll), archive.pictures(roll)
        for defect in self._defects.standing(entry.marks_before):
            box, had = pictured_part(cloth, defect.area), pictures.of(defect.id)
            if had and had[0].exists() and shared(cloth.box_of(had[1]), box) == box:
                continue  # which is lossless, unlike the cloth on disk
            framing = frame(cloth, defect.area)
            if shot := framing and shoot(cloth, defect.id, defect.area, framing):
                if replaced := pictures.enter(defect.id, shot.area, pictures.write(shot)):
                    archive.disk.delete(replaced)
                archive.rolls.note_corrections(roll.id)

    def _defect(self, number: int) -> Defect:
        defect = self._defects.get(number)
        if defect.is_cloth:
            raise UserError("This is uninspected cloth. Look at it, and mark it as inspected.")
        return defect

    def _confirmed(self, defect: Defect, name: str, area: Area | None = None) -> Marks:
        if area:
            return Marks("confirmed", name, json.dumps(area), seen=self._seen(defect, area))
        had = self._defects.marks(defect.id)
        return Marks("confirmed", name, had.resized, seen=had.seen if had.resized else None)

    def _seen(self, defect: Defect, area: Area) -> str | None:
        """The cloth that a review with this box speaks for, if the defect may still grow."""
        if not defect.is_open:
            return None
        return json.dumps(Area.around([area, self._defects.area_as_found(defect.id)]))

    def _claim_to_name(self, part: Defect) -> tuple[float, ...]:
        """Ranks the parts of a join. A hole comes first, so that joining never hides one."""
        is_real, is_named = part.review != "rejected", part.name != UNKNOWN
        hole = is_hole(part.name, self._roll.rules)
        return is_real, hole, part.review == "confirmed", is_named, part.row.score

    def _class(self, typed: str) -> str:
        """A typed class, spelt as before if it is known, so that one class is taught as one."""
        if not fold(typed).strip("?") or fold(typed) in TOTALS or not kind_of(typed).is_fault:
            raise UserError(f"{typed!r} can't name a class. Type a name such as slub.")
        known = (*self._roll.record.model.classes, UNKNOWN, *self._archive.named_classes)
        return next((name for name in known if fold(name) == fold(typed)), typed)

    def _on_roll(self, area: Area) -> Area:
        record = self._archive.rolls.get(self._roll.id).record
        left, right = record.seen_mm
        beside = max(self._roll.extent.width - record.seen.width, 0)  # what no camera saw
        if part := area.within(Area.between(left, 0, right + beside, record.length_mm)):
            return Area(
                *(round(mm, 2) for mm in part[:2]), *(max(round(mm, 2), 0.01) for mm in part[2:])
            )
        raise UserError("That box has no size, or lies beside the roll.")


def _told(defect: Defect) -> str:
    return f"{defect.name} at {_metres(defect.area)}"


def _metres(area: Area) -> str:
    return f"{area.y_mm / 1000:.2f} m"


def _size(area: Area) -> str:
    return f"{area.width_mm:.0f} \u00d7 {area.length_mm:.0f} mm"
