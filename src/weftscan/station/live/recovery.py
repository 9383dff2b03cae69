"""Taking up the roll that was running when the station last stopped."""

from weftscan.common.console import note
from weftscan.rolls.gaps import INTERRUPTED
from weftscan.station.live.running import CHECKPOINT
from weftscan.station.models import Model, Models
from weftscan.station.setup import Setup
from weftscan.station.store.archive import Archive
from weftscan.station.store.database import now
from weftscan.station.store.rolls import Roll


def interrupted_roll(archive: Archive, setup: Setup, models: Models) -> tuple[Roll, Model] | None:
    """The roll to go on with, and the model that it began with. One that can't go on is ended."""
    roll = archive.rolls.running()
    if roll is None:
        return None
    if not roll.has_cloth:  # so it may still take the newest model and cameras
        newest, style = models.newest, roll.chosen_style
        kept = style if style in newest.detector.bundle.styles else None
        archive.rolls.reset(roll.id, kept, newest.rules, setup.cameras[0], newest.used.name)
        return archive.rolls.get(roll.id), newest
    if archive.db.fact(CHECKPOINT)["cameras"] != setup.cameras_id:
        _end(archive, roll, "the cameras' settings have changed")
    elif detector := models.reopen(roll.record.model):
        note(f"station: {roll.name} goes on from {roll.record.length_mm / 1000:.2f} m.")
        return roll, Model(detector, roll.record.model, roll.rules)
    else:
        _end(archive, roll, "its model is gone")
    return None


def _end(archive: Archive, roll: Roll, why: str) -> None:
    """End a roll as it was last stored. What had not been judged by then is uninspected."""
    note(f"station: {roll.name} can't go on, as {why}. It has been ended.")
    defects = archive.defects(roll)
    with archive.db.transaction():
        defects.close_all()
        for gap in roll.gaps_so_far(INTERRUPTED):
            defects.put(max(defects.as_found(), default=0) + 1, gap, is_open=False)
        archive.history(roll).add("", "end", f"Ended at a restart, as {why}")
        archive.rolls.change(roll.id, ended=now())
        archive.rolls.note_corrections(roll.id)
        archive.rolls.regrade(roll.id)
