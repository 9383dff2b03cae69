"""Placing frames by the cloth's position, as an encoder gives it or a video's motion shows it."""

import math
from collections.abc import Iterator

from weftscan.common.errors import UserError
from weftscan.imaging.arrays import Pixels
from weftscan.rolls.batching import FEWEST_ROWS
from weftscan.rolls.gaps import BETWEEN_FRAMES
from weftscan.rolls.steps import Piece, Skipped, Slip, Standing, Step

SLIP_SHARE, LEAST_SLIP = 0.02, 2  # of a frame, and in rows: frames this near are taken to meet
STRIDE_MM = 100  # overlapping frames are used this far apart, or half a frame if that is less
STANDING_FRAMES = 3
FEWEST_NEW_ROWS = 16  # that are inspected when the cloth stops


class Odometer:
    """Cuts frames at known positions into pieces that cover each part of the cloth once.

    Positions are in rows, and the first is the roll's start unless an origin is given.
    """

    def __init__(self, along: float, backwards: str, origin: float | None = None) -> None:
        """`backwards` is the message for cloth that only ever runs the wrong way."""
        self.origin = origin
        self.reason: str | None = None  # why the cloth after the latest usable frame went unseen
        self.covered = 0  # rows from the origin that have been given out
        self._stride, self._backwards = STRIDE_MM / along, backwards
        self._furthest = -math.inf  # the top of the foremost frame
        self._reach = 0  # and its end
        self._stood = 0
        self._held: tuple[Pixels, int] | None = None  # a frame that adds little, and its top

    @property
    def is_standing(self) -> bool:
        return self._stood >= STANDING_FRAMES

    @property
    def rows_held(self) -> int:
        return max(self._reach - self.covered, 0)

    def place(self, rows: Pixels, position: float, doubt: str | None = None) -> Iterator[Step]:
        """Take a frame. With a doubt, what no other frame shows of it is uninspected."""
        if self.origin is None:
            self.origin = position
        top, length = round(position - self.origin), len(rows)
        if top <= self._furthest or top + length <= self.covered:
            yield from self._stand(rows, top)
            return
        self._stood, self._furthest = 0, top
        self._reach = max(self._reach, top + length)
        if doubt or top >= self.covered:
            yield from self._release()
        if doubt:
            self.reason = doubt
            yield from self._skip_to(top)
            return
        if top + length - self.covered < min(length / 2, self._stride) and length >= FEWEST_ROWS:
            self._held = rows.copy(), top  # a camera reuses its buffer
        else:
            self._held = None
            yield from self._use(rows, top)

    def finish(self) -> Iterator[Step]:
        """Give all that is held back, and the cloth that only unusable frames showed."""
        yield from self._release()
        yield from self._skip_to(self._reach)

    def restart(self, position: float, gap: int, reason: str) -> Iterator[Step]:
        """Go on from a position that has nothing to do with the earlier ones, after a gap."""
        yield from self.finish()
        self.reason = reason
        yield from self._skip_to(self.covered + gap)
        self.origin, self._furthest = position - self.covered, self.covered - 1
        self._reach = self.covered

    def _stand(self, rows: Pixels, top: int) -> Iterator[Step]:
        clear_step = max(len(rows) / 2, FEWEST_ROWS)
        if top < -clear_step and 0 <= self._furthest < clear_step:
            raise UserError(self._backwards)
        self._stood += 1
        if self.is_standing and self.rows_held >= FEWEST_NEW_ROWS:
            yield from self._release()
        if len(rows) >= FEWEST_ROWS:
            yield Standing(rows)

    def _release(self) -> Iterator[Step]:
        held, self._held = self._held, None
        if held:
            yield from self._use(*held)

    def _use(self, rows: Pixels, top: int) -> Iterator[Step]:
        slack, apart = max(SLIP_SHARE * len(rows), LEAST_SLIP), top - self.covered
        if apart and not self.reason and -min(slack, len(rows) // 4) <= apart <= slack:
            yield Slip(apart)
            self.covered = top
        yield from self._skip_to(top)
        if top + len(rows) > self.covered:
            yield Piece(rows, borrowed=self.covered - top)
        self.covered, self.reason = max(self.covered, top + len(rows)), None

    def _skip_to(self, row: int) -> Iterator[Step]:
        if row > self.covered:
            yield Skipped(row - self.covered, self.reason or BETWEEN_FRAMES)
            self.covered = row
