"""When to look at rows whose window is not full yet, so that a defect is announced in time."""

import time
from collections.abc import Sequence

from weftscan.rolls.lane import Lane

PATIENCE = 0.4  # seconds, which leaves the rest of one for the look itself


class Lookout:
    """Looks early only with time to spare. Fast cloth fills its windows soon enough anyway."""

    def __init__(self, lanes: Sequence[Lane]) -> None:
        self._lanes = lanes
        self._waiting: dict[Lane, tuple[int, float]] = {}  # its first waiting row, and since when
        self._left_at = time.monotonic()
        self._pause = 0.0  # the longest that the caller stayed away since the last look

    @property
    def is_last_chance(self) -> bool:
        """Whether the caller comes so seldom that its next call would be too late."""
        return self._pause > PATIENCE

    def enter(self) -> None:
        self._pause = max(self._pause, time.monotonic() - self._left_at)

    def leave(self) -> None:
        self._left_at = now = time.monotonic()
        for lane in self._lanes:
            if not lane.web or lane.web.looked_at == lane.web.end:
                self._waiting.pop(lane, None)
            elif lane not in self._waiting or self._waiting[lane][0] != lane.web.looked_at:
                self._waiting[lane] = lane.web.looked_at, now

    def look(self) -> None:
        if not any(lane.tracker.is_busy for lane in self._lanes):
            for lane, (_, since) in self._waiting.items():
                if lane.web and (self.is_last_chance or time.monotonic() - since > PATIENCE):
                    lane.web.look_early()
        self._pause = 0
