"""Announcing each row of a roll's list when it opens, while it grows, and when it closes."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

import numpy as np

from weftscan.imaging import boxes as box_ops
from weftscan.imaging.arrays import Boxes
from weftscan.rolls.defects import RollDefect

SLACK_MM = 1.0  # so that a row of no length still overlaps itself


class Event(NamedTuple):
    """News of a defect or a gap. Each id is opened once, and in the end closed or withdrawn.

    A row is withdrawn if it proves to be part of another, or if a first look was not borne out.
    """

    kind: Literal["opened", "updated", "closed", "withdrawn"]
    id: int
    defect: RollDefect


class Announcer:
    """Compares the rows with those that were announced last. A row keeps the id of its place."""

    def __init__(self, last_id: int = 0, open_rows: Mapping[int, RollDefect] | None = None) -> None:
        """The rows that an earlier process left open are closed at once."""
        self.last_id = last_id
        self.open_rows: dict[int, RollDefect] = {}
        self.left_open = dict(open_rows or {})

    def announce(self, closed: Sequence[RollDefect], running: Sequence[RollDefect]) -> list[Event]:
        """Take the rows that have closed since the last call, and all that are open now."""
        events = [Event("closed", *pair) for pair in self.left_open.items()]
        before, self.open_rows, self.left_open = self.open_rows, {}, {}
        rows = [*closed, *running]
        ids = dict(_pair(rows, before))
        events += [Event("withdrawn", n, before[n]) for n in sorted(before.keys() - ids.values())]
        for index, row in enumerate(rows):
            if index not in ids:
                self.last_id = ids[index] = self.last_id + 1
                events.append(Event("opened", ids[index], row))
            if index < len(closed):
                events.append(Event("closed", ids[index], row))
                continue
            self.open_rows[ids[index]] = row
            if before.get(ids[index], row) != row:
                events.append(Event("updated", ids[index], row))
        return events


def _pair(rows: list[RollDefect], before: dict[int, RollDefect]) -> Iterator[tuple[int, int]]:
    """Each row's index with the id of the earlier row of its kind that overlaps it most."""
    if not rows or not before:
        return
    ids, earlier = list(before), list(before.values())
    overlaps = box_ops.iou(_boxes(rows), _boxes(earlier))
    pairs = sorted(np.argwhere(overlaps > 0).tolist(), key=lambda pair: -overlaps[*pair])
    rows_left, earlier_left = set(range(len(rows))), set(range(len(ids)))
    for row, other in pairs:
        if row in rows_left and other in earlier_left and rows[row].reason == earlier[other].reason:
            rows_left.remove(row)
            earlier_left.remove(other)
            yield row, ids[other]


def _boxes(rows: Sequence[RollDefect]) -> Boxes:
    places = np.array([row[2:6] for row in rows], float)
    return np.hstack([places[:, :2], places[:, :2] + places[:, 2:] + SLACK_MM])
