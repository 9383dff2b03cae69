"""The stop rules, applied to a roll's events as they come."""

import time
from typing import Literal, NamedTuple

from weftscan.common.names import mentions
from weftscan.rolls.defects import RollDefect
from weftscan.rolls.events import Event
from weftscan.station.signals.settings import StopRules

LATE_MM = 10_000  # how far behind the newest defect another may still be announced


class Stop(NamedTuple):
    """Why the line must stand."""

    rule: Literal["length", "repeats", "class", "blind"]
    why: str  # a sentence for the operator
    defect_id: int | None = None


class Watchman:
    """Applies the rules. Doubtful defects stop nothing, and no cause stops the line twice.

    A defect or gap that runs on after a release is measured afresh from there.
    """

    def __init__(self, rules: StopRules) -> None:
        self._rules = rules
        self._blind_since: float | None = None
        self.start_roll()

    def start_roll(self) -> None:
        self._open: dict[int, RollDefect] = {}
        self._excused_mm: dict[int, float] = {}  # of the open rows' lengths
        self._named: set[int] = set()  # the open rows whose class has stopped the line
        self._repeated: set[int] = set()  # and those that were counted as repeats
        self._recent: dict[int, RollDefect] = {}  # the defects that may yet be repeated

    def release(self) -> None:
        self._excused_mm = {number: row.length_mm for number, row in self._open.items()}
        self._blind_since = None

    def judge(self, event: Event) -> Stop | None:
        kind, number, row = event
        self._open[number], stops = row, []
        self._recent.pop(number, None)
        if kind != "withdrawn" and row.is_gap:
            stops = [self._long_gap(number, row)]
        elif kind != "withdrawn" and row.is_fault:
            stops = [rule(number, row) for rule in (self._class, self._length, self._repeats)]
        if kind in ("closed", "withdrawn"):
            del self._open[number]
            self._excused_mm.pop(number, None)
            self._named.discard(number)
            self._repeated.discard(number)
        return next(filter(None, stops), None)

    def judge_camera(self, problem: str | None) -> Stop | None:
        """Take what is wrong with the cameras now, if anything."""
        now, longest = time.monotonic(), self._rules.blind_s
        self._blind_since = (self._blind_since or now) if problem else None
        if longest is not None and self._blind_since and now - self._blind_since >= longest:
            return Stop("blind", f"The camera has been blind for {longest:g} s: {problem}.")
        return None

    def _runs_beyond(self, number: int, row: RollDefect, metres: float | None) -> bool:
        return (
            metres is not None and row.length_mm - self._excused_mm.get(number, 0) > 1000 * metres
        )

    def _long_gap(self, number: int, row: RollDefect) -> Stop | None:
        if not self._runs_beyond(number, row, self._rules.blind_m):
            return None
        why = f"{row.length_mm / 1000:.2f} m of cloth went uninspected: {row.reason}."
        return Stop("blind", why, number)

    def _length(self, number: int, row: RollDefect) -> Stop | None:
        if not self._runs_beyond(number, row, self._rules.longer_than_m):
            return None
        why = f"A defect ({row.label}) has run for {row.length_mm / 1000:.2f} m, {_place(row)}."
        return Stop("length", why, number)

    def _class(self, number: int, row: RollDefect) -> Stop | None:
        is_listed = any(mentions(row.label, name) for name in self._rules.classes)
        if not is_listed or number in self._named:
            return None
        self._named.add(number)
        return Stop("class", f"A defect ({row.label}) lies {_place(row)}.", number)

    def _repeats(self, number: int, row: RollDefect) -> Stop | None:
        rules, within = self._rules, 1000 * self._rules.repeats_within_m
        if rules.repeats is None or number in self._repeated:
            return None
        oldest = row.y_mm - within - LATE_MM
        self._recent = {n: other for n, other in self._recent.items() if other.y_mm >= oldest}
        self._recent[number] = row
        in_line = sorted(
            (other.y_mm, n)
            for n, other in self._recent.items()
            if abs(_middle(other) - _middle(row)) <= rules.repeats_across_mm
        )
        for first in range(len(in_line) - rules.repeats + 1):
            run = in_line[first : first + rules.repeats]
            if run[-1][0] - run[0][0] <= within:
                for _, counted in run:
                    del self._recent[counted]
                self._repeated |= {counted for _, counted in run} & self._open.keys()
                why = f"{rules.repeats} defects repeat at one place, the latest {_place(row)}."
                return Stop("repeats", why, number)
        return None


def _middle(row: RollDefect) -> float:
    return row.x_mm + row.width_mm / 2


def _place(row: RollDefect) -> str:
    return f"at {row.y_mm / 1000:.2f} m and {_middle(row):.0f} mm across"
