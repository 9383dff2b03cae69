"""Telling where a video's frames lie on the roll, from the motion between them."""

from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from weftscan.common.errors import UserError
from weftscan.imaging.arrays import Pixels
from weftscan.imaging.motion import Trace, travel
from weftscan.imaging.repeats import REPEATED
from weftscan.rolls.camera import Camera
from weftscan.rolls.gaps import LOST_TRACK
from weftscan.rolls.odometer import Odometer
from weftscan.rolls.pacing import InTurn
from weftscan.rolls.steps import Piece, Skipped, Standing, Step

OPPOSITE = {"down": "up", "up": "down", "right": "left", "left": "right"}
MOVED = 4  # rows, by which frames are known to overlap
TRIES_ACROSS = 8  # pairs of frames in which motion across the roll is looked for
# Compression makes copies of standing cloth too, but only until its next key frame.
COPIES_IF_FROZEN, COPIES_AT_THE_END = 300, 10


class _Seen(NamedTuple):
    trace: Trace
    position: float  # in rows


class ByMotion:
    """Follows the cloth through frames that overlap. Until any do, each follows the one before.

    A frame is compared with a key frame well behind it, so that small errors don't add up.
    """

    def __init__(self, camera: Camera) -> None:
        self.frames_apart = 0  # that were taken to follow one another, as none overlapped
        self._camera, self._in_turn = camera, InTurn()
        self._odometer: Odometer | None = None  # once frames have overlapped
        self._known: list[_Seen] = []  # the key frame, and the latest that was placed
        self._latest: Trace | None = None
        self._across: Trace | None = None
        self._steps: deque[float] = deque([0], 3)  # the latest, in rows
        self._copies = self._length = 0
        self._stood = self._lost = 0  # rows of frames since the last, while none have overlapped
        self._had_copies = False  # in this standstill
        self._unseen: float | None = None  # the estimated rows since a frame was last placed
        self._skipped = 0  # and how many of them are a gap already
        self._reason = LOST_TRACK

    @property
    def is_standing(self) -> bool:
        if self._unseen is not None or self._copies >= COPIES_IF_FROZEN:
            return False
        return self._odometer.is_standing if self._odometer else self._stood > 0

    @property
    def rows_held(self) -> int:
        return (self._odometer or self._in_turn).rows_held

    @property
    def _pace(self) -> float:
        return max(*self._steps, 0)

    def add(self, rows: Pixels) -> Iterator[Step]:
        trace, before, self._length = Trace(rows), self._latest, len(rows)
        is_copy = before is not None and np.array_equal(trace.band, before.band)
        position, copies = self._locate(trace), self._copies
        if position is not None:
            self._lost = 0
        self._latest, self._copies = trace, copies + 1 if is_copy else 0
        if self._odometer is None and (position is None or abs(position) < MOVED):
            steps = self._not_overlapping(rows, trace, stands=position is not None)
        elif position is not None:
            steps = self._place(rows, _Seen(trace, position))
        elif self._unseen is not None and before and travel(before, trace) is not None:
            steps = self._start_again(rows, trace)
        else:
            steps = self._search(rows, copies)
        for step in steps:
            is_frozen = isinstance(step, Standing) and self._copies >= COPIES_IF_FROZEN
            yield Standing(rows, REPEATED) if is_frozen else step

    def lose(self, rows: int, reason: str) -> Iterator[Step]:
        """Lost frames leave no gap if the next one overlaps an earlier one."""
        if self._odometer:
            self._reason = reason
            yield from self._go_unseen(rows / self._length)
        else:
            self._lost, self._reason = self._lost + rows, reason

    def finish(self) -> Iterator[Step]:
        yield from (self._odometer or self._in_turn).finish()
        if self._lost:
            yield Skipped(self._lost, self._reason)
        if self._copies >= COPIES_AT_THE_END and self._unseen is None:
            self._unseen, self._reason = self._copies * self._pace, REPEATED
        if self._unseen is not None:
            yield from self._skip(max(self._unseen, self._length / 4))

    def _locate(self, trace: Trace) -> float | None:
        for known in self._known:
            if (moved := travel(known.trace, trace)) is not None:
                return known.position + moved
        return None

    def _place(self, rows: Pixels, seen: _Seen) -> Iterator[Step]:
        if self._odometer is None:
            yield from self._in_turn.finish()
            if self.frames_apart:  # they may have overlapped, or lain apart
                yield Skipped(len(rows), LOST_TRACK)
            self._odometer, self.frames_apart = self._new_odometer(), 0
            list(self._odometer.place(rows, 0))  # the first frame has been given out already
        key, last = self._known[0], self._known[-1]
        if not self._copies and self._unseen is None:
            self._steps.append(seen.position - last.position)
        is_far = abs(seen.position + self._pace - key.position) > len(rows) / 2
        self._known, self._unseen = [seen] if is_far else [key, seen], None
        self._reason = LOST_TRACK
        yield from self._odometer.place(rows, seen.position)

    def _search(self, rows: Pixels, copies: int) -> Iterator[Step]:
        """Take a frame that matches no other. The cloth is taken to keep its pace."""
        if copies and self._unseen is None:
            self._reason = REPEATED
        assert self._odometer
        yield from self._odometer.finish()
        yield Standing(rows, self._reason)
        yield from self._go_unseen(1 + (copies if self._unseen is None else 0))

    def _go_unseen(self, frames: float) -> Iterator[Step]:
        self._unseen = (self._unseen or 0) + frames * self._pace
        if self._unseen > self._length:  # no frame can overlap the known ones any more
            self._known = []
            yield from self._skip(self._unseen - self._length)

    def _start_again(self, rows: Pixels, trace: Trace) -> Iterator[Step]:
        yield from self._skip(max((self._unseen or 0) + self._pace - len(rows), len(rows) / 4))
        self._odometer, self._known = self._new_odometer(), [_Seen(trace, 0)]
        self._unseen, self._skipped, self._reason = None, 0, LOST_TRACK
        yield from self._odometer.place(rows, 0)

    def _skip(self, rows_in_all: float) -> Iterator[Step]:
        if self._odometer:
            yield from self._odometer.finish()
        if (rows := round(rows_in_all) - self._skipped) > 0:
            self._skipped += rows
            yield Skipped(rows, self._reason)

    def _not_overlapping(self, rows: Pixels, trace: Trace, stands: bool) -> Iterator[Step]:
        if stands:
            self._stood += len(rows)
            self._had_copies |= self._copies > 0
            yield Standing(rows)
            return
        self._refuse_motion_across(rows)
        if self._lost:
            yield from self._in_turn.lose(self._lost, self._reason)
        if self._had_copies:
            yield from self._in_turn.lose(self._stood, REPEATED)
        stood = 0 if self._had_copies else self._stood
        self.frames_apart += bool(self._known and not self._lost)
        self._known, self._had_copies = [_Seen(trace, 0)], False
        self._stood = self._lost = 0
        for step in self._in_turn.add(rows):
            yield step._replace(stood=stood) if isinstance(step, Piece) else step

    def _refuse_motion_across(self, rows: Pixels) -> None:
        if self.frames_apart > TRIES_ACROSS:
            return
        before, across = self._across, Trace(rows.swapaxes(0, 1))
        if before and abs(moved := travel(before, across) or 0) >= MOVED:
            way = "down" if self._camera.is_sideways else "right"
            way = way if moved > 0 else OPPOSITE[way]
            raise UserError(f"The cloth moves across the video's frames. Pass --direction {way}.")
        self._across = across

    def _new_odometer(self) -> Odometer:
        way = OPPOSITE[self._camera.direction]
        backwards = f"The cloth runs the other way in this video. Pass --direction {way}."
        return Odometer(self._camera.along, backwards)
