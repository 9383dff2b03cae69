"""Opening the results of `weftscan roll` for review."""

import base64
import math
import tempfile
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel, ValidationError

from weftscan.common.errors import UserError
from weftscan.common.files import digest
from weftscan.common.names import fold
from weftscan.jobs.results import GRADE
from weftscan.rolls.camera import Camera
from weftscan.rolls.coverage import OUT_OF_VIEW, SLIVER_MM, Extent, gaps_beyond, settle_extent
from weftscan.rolls.defects import LONGEST_MM, RollDefect, read_defects
from weftscan.rolls.order import Order
from weftscan.rolls.record import DEFECTS, RollRecord
from weftscan.rolls.settings import GradeSettings
from weftscan.station.names import LONGEST_NAME
from weftscan.station.store.archive import Archive
from weftscan.station.store.defects import Defects, Marks
from weftscan.station.store.rolls import Details, Roll

MOST_ROWS = 100_000


class _GradedBy(BaseModel):
    """The part of `grade.json` that says how to grade, which every release has written."""

    width_mm: float
    rules: dict[str, object]


class Results(NamedTuple):
    record: RollRecord
    reviewed: list[RollDefect] | None  # the list, which a spreadsheet may have changed
    width_mm: float
    rules: GradeSettings
    order: Order


def read_results(files: Mapping[str, str | None], rules: GradeSettings) -> Results:
    """Read a folder's files, given by name. Without `grade.json`, these rules hold."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for file, text in files.items():
            if text is not None:
                (folder / file).write_text(text.removeprefix("\ufeff"), "utf-8", "replace")
        try:
            return _read(folder, rules)
        except UserError as error:
            raise UserError(str(error).replace(f"{folder}/", "")) from error


def _read(folder: Path, rules: GradeSettings) -> Results:
    record = RollRecord.load(folder)
    sizes = [record.length_mm, *record.seen_mm, *(mm for row in record.defects for mm in row[1:6])]
    if len(record.pictures) != len(record.defects) or not all(0 <= s <= LONGEST_MM for s in sizes):
        raise UserError(f"{RollRecord.FILE} is damaged. Give the one that `weftscan roll` wrote.")
    width = record.seen.width + sum(r.width_mm for r in record.defects if r.reason == OUT_OF_VIEW)
    if (folder / GRADE).exists():
        try:
            graded = _GradedBy.model_validate_json((folder / GRADE).read_bytes())
            rules = GradeSettings.model_validate(rules.model_dump() | graded.rules)
        except ValidationError as error:
            raise UserError(f"{GRADE} is damaged. Leave it out.") from error
        if graded.width_mm > width + SLIVER_MM:  # `weftscan grade` was given a greater width
            stated = settle_extent(Extent(record.length_mm, graded.width_mm), record.seen)
            beside = gaps_beyond(stated, record.seen, record.seen_mm)
            record.defects += beside
            record.pictures += [None] * len(beside)
        width = graded.width_mm
    has_list = (folder / DEFECTS).exists()
    reviewed = read_defects(folder / DEFECTS, record.length_mm) if has_list else None
    if max(len(record.defects), len(reviewed or ())) > MOST_ROWS:
        raise UserError(f"A roll can be opened with up to {MOST_ROWS:,} defects.")
    order = Order.load(folder) if (folder / Order.FILE).exists() else Order()
    return Results(record, reviewed, width, rules, order)


def import_roll(archive: Archive, results: Results, by: str) -> Roll:
    """Store the results as a roll that has ended, with any review that its list has had.

    Results that are open already give that roll, so that the trends count it once.
    """
    record, order = results.record, results.order
    given = order.details | {"name": order.roll or record.roll}
    details = Details(**{key: text[:LONGEST_NAME] for key, text in given.items()})
    camera, rules = Camera(*record.mm_per_px), results.rules
    key = f"imported-{digest(repr(results))}"
    with archive.db.transaction():
        if known := archive.rolls.where("key = ?", key):
            return known[0]
        roll = archive.rolls.create(details, None, by, rules, camera, record.model.name)
        defects, pictures = archive.defects(roll), archive.pictures(roll)
        for number, (row, uri) in enumerate(zip(record.defects, record.pictures, strict=True), 1):
            defects.put(number, row, is_open=False)
            if uri:
                with suppress(ValueError):
                    pictures.enter(number, None, base64.b64decode(uri.partition(",")[2]))
        started = _when(record) or roll.started
        archive.rolls.change(
            roll.id,
            key=key,
            started=started,
            ended=started,
            imported=True,
            record=record.model_copy(update={"defects": [], "pictures": []}).model_dump_json(),
            width_mm=results.width_mm,
        )
        history = archive.history(roll)
        history.add(by, "import", "Opened the results of weftscan roll")
        if results.reviewed is not None and (marks := _review_in(results.reviewed, defects)):
            before = {number: defects.marks(number) for number in marks}
            history.add(by, "import", f"Took {len(marks)} changes from {DEFECTS}", before)
            for number, own in marks.items():
                defects.set_marks(number, own)
        return archive.rolls.regrade(roll.id)


def _when(record: RollRecord) -> str | None:
    with suppress(ValueError):  # a record names its time zone in words, so take it for this one
        return datetime.fromisoformat(record.when[:16]).astimezone().isoformat()
    return None


def _review_in(rows: list[RollDefect], defects: Defects) -> dict[int, Marks]:
    """The marks that turn the inspection's list into this one. A deleted gap still stands."""
    found, marks = defects.as_found(), {}
    at = defaultdict(list)
    for number, row in found.items():
        at[_place(row)].append(number)
    for row in rows:
        is_cloth = row.is_gap or row.is_inspected_by_hand
        alike = [n for n in at[_place(row)] if found[n].is_gap == is_cloth]
        same = [n for n in alike if fold(found[n].label) == fold(row.label)]
        number = (same or alike)[0] if alike else defects.add(row)
        if alike:
            at[_place(row)].remove(number)
        if not same:
            is_settled = not (row.is_doubtful or row.is_gap)
            marks[number] = Marks("confirmed" if is_settled else None, row.label)
    deleted = (number for numbers in at.values() for number in numbers)
    return marks | {number: Marks("rejected") for number in deleted if not found[number].is_gap}


def _place(row: RollDefect) -> tuple[int, ...]:
    """To the millimetre, as a spreadsheet may save fewer decimals."""
    return tuple(math.floor(mm + 0.5) for mm in row[2:6])
