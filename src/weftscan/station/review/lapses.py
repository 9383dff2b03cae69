"""Taking back the reviews of a running defect that has outgrown them.

Rejecting, resizing and joining speak only for the cloth that the operator could see.
"""

from collections.abc import Iterable

from weftscan.station.store.archive import Archive
from weftscan.station.store.rolls import Roll

SLACK_MM = 20  # a box shifts a little once the cloth after it has been seen
BY = "the station"


def undo_outgrown(archive: Archive, roll: Roll, changed: Iterable[int]) -> set[int]:
    """Undo those reviews, and all that rest on them. Gives these ids and the others it changed.

    Call it in a transaction, and grade the roll afterwards.
    """
    defects, history, ids = archive.defects(roll), archive.history(roll), set(changed)
    while outgrown := defects.outgrown(ids, SLACK_MM):
        entry = history.undo(history.next_to_undo(outgrown[0]).id, BY)
        for number, marks in entry.marks_before.items():
            defects.set_marks(number, marks)
            ids.add(number)
        history.add(BY, "lapse", f"The defect has grown since, so this is undone: {entry.text}")
        archive.rolls.note_corrections(roll.id)
    return ids
