"""A stored roll as the files that `weftscan roll` writes, and the corrections as a download."""

import tempfile
import zipfile
from collections.abc import Iterable
from pathlib import Path
from typing import IO, Any

from pydantic import Field

from weftscan.formats.corrections import teaching_files
from weftscan.jobs.results import write_grade
from weftscan.reports.pages import data_uri
from weftscan.reports.roll_page import roll_page
from weftscan.rolls.cutting import CutPlan, plan_cuts, with_pieces
from weftscan.rolls.defects import format_defects
from weftscan.rolls.grading import METRE, SCALES, Grade, grade
from weftscan.rolls.order import Order
from weftscan.rolls.record import DEFECTS, RollRecord, spot
from weftscan.station.store.archive import Archive


class _ReviewedRecord(RollRecord):
    """A record that has pictures of what operators added or moved, too."""

    pictures_now: dict[tuple[int, int], str] = Field(exclude=True)

    def picture_of(self) -> dict[tuple[int, int], str | None]:
        return {**self.pictures_now}


class RollFiles:
    """One roll as it stands at this moment. Pieces' lengths may be given for its cut plan."""

    def __init__(
        self,
        archive: Archive,
        number: int,
        shortest_m: float | None = None,
        longest_m: float | None = None,
    ) -> None:
        self._archive = archive
        with archive.db.lock:
            self.roll = archive.rolls.get(number)
            self._rows = archive.defects(self.roll).graded() + self.roll.gaps_so_far()
            self._revision = archive.revision(self.roll)
        unit = SCALES[self.roll.rules.units].stretch / METRE  # the rules may count in yards
        lengths = (None if metres is None else metres / unit for metres in (shortest_m, longest_m))
        self._rules = with_pieces(self.roll.rules, *lengths)

    def defects(self) -> bytes:
        return format_defects(self._rows)

    def grade(self) -> Grade:
        return grade(self._rows, *self.roll.extent, self._rules)

    def cuts(self) -> CutPlan:
        return plan_cuts(self._rows, *self.roll.extent, self._rules)

    def report(self) -> bytes:
        """The latest is kept, as a roll with thousands of defects takes most of a second."""
        key, last = (self._revision, self._rules), self._archive.last_report
        if last and last[0] == key:
            return last[1]
        page = roll_page(self._rows, self.grade(), self._record(), self._order()).encode()
        if not self.roll.is_running:
            self._archive.last_report = key, page
        return page

    def zipped(self) -> IO[bytes]:
        with tempfile.TemporaryDirectory() as name:
            folder, record = Path(name), self._record()
            record.save(folder)
            (folder / DEFECTS).write_bytes(self.defects())
            write_grade(folder, self._rows, self.grade(), record, self._order())
            return _zip(folder, sorted(Path(path.name) for path in folder.iterdir()))

    def _order(self) -> Order:
        details = self.roll.details.model_dump()
        return Order(roll=details.pop("name"), style=self.roll.style or "", **details)

    def _record(self) -> RollRecord:
        """The inspection with its own list, from which a report tells what the review changed."""
        defects = self._archive.defects(self.roll)
        found, small = defects.as_found(), self._archive.pictures(self.roll).thumbnails()
        uris = {number: data_uri("image/jpeg", jpeg) for number, jpeg in small.items()}
        inspection: dict[str, Any] = dict(self.roll.record) | {
            "roll": self.roll.name,
            "defects": list(found.values()),
            "pictures": list(map(uris.get, found)),
        }
        now = {spot(own.row): uris[own.id] for own in defects.standing() if own.id in uris}
        return _ReviewedRecord.model_construct(**inspection, pictures_now=now)


def zipped_corrections(archive: Archive) -> IO[bytes]:
    """All that `weftscan run` takes from this station."""
    with archive.saving_corrections:
        archive.save_corrections()
        return _zip(archive.folder, teaching_files(archive.folder), zipfile.ZIP_STORED)


def _zip(folder: Path, names: Iterable[Path], method: int = zipfile.ZIP_DEFLATED) -> IO[bytes]:
    """A temporary file, as the corrections may be gigabytes. It is gone once it is closed."""
    file = tempfile.TemporaryFile()  # noqa: SIM115
    with zipfile.ZipFile(file, "w", method, strict_timestamps=False) as zipped:
        for name in names:
            zipped.write(folder / name, name)
    file.seek(0)
    return file
