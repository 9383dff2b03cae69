"""Timing a run, and fitting its length to the minutes that it was given."""

import math
import time
from collections.abc import Callable

from weftscan.training.distributed import ProcessGroup
from weftscan.training.record import TrainingRecord
from weftscan.training.schedule import WARM_UP

TOLERANCE = 0.03  # of the minutes: a forecast within this leaves the plan as it is
PACE_SHARE = 0.08  # of the minutes: the recent time over which the pace is taken
FEWEST_TIMED = 20  # steps


class Pacer:
    """Adds each step's time to the record and, given `minutes`, keeps its plan to them."""

    def __init__(
        self,
        minutes: float | None,
        processes: ProcessGroup,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._budget = minutes and 60 * minutes
        self._processes = processes
        self._clock = clock
        self._last = clock()
        self._recent: list[float] = []

    def after_step(self, record: TrainingRecord) -> None:
        now = self._clock()
        self._recent.append(now - self._last)
        record.seconds += now - self._last
        self._last = now
        if not self._budget:
            self._recent.clear()
        elif length := self._processes.gather(self._new_length(record, self._budget))[0]:
            record.plan.append((record.done, length))
            record.steps = length
            self._recent.clear()

    def _new_length(self, record: TrainingRecord, budget: float) -> int | None:
        """How many steps will fit in all, or None if the plan should stand for now."""
        recent, left = self._recent, budget - record.seconds
        if record.steps is None:
            if record.done < WARM_UP and left > budget / 2:
                return None
            # The first steps also pay for compiling kernels and decoding images.
            settled = recent[len(recent) // 2 :]
            return record.done + max(0, math.floor(left * len(settled) / sum(settled)))
        if left < -TOLERANCE * budget:
            return record.done
        # A machine that has become faster would reach the plan's end long before that time.
        steps_timed = max((record.steps - record.done) / 10, FEWEST_TIMED)
        if sum(recent) < PACE_SHARE * budget and len(recent) < steps_timed:
            return None
        pace = sum(recent) / len(recent)
        recent.clear()
        if abs((record.steps - record.done) * pace - left) < TOLERANCE * budget:
            return None
        return record.done + max(0, math.floor(left / pace))
