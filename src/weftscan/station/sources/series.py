"""The order of frames that arrive a few at a time, by the same reading of names as `roll`'s."""

from collections import deque
from collections.abc import Iterable
from pathlib import Path

from weftscan.common.errors import UserError
from weftscan.common.names import natural
from weftscan.rolls.numbering import FrameOrder, put_in_order

REMEMBERED = 30  # names, from which the pace of their numbers is told
UNSURE = 4  # with no more names than this, a jump may have been taken for the pace


class Series:
    """Frames that are named alike. A number that goes back starts the count afresh."""

    def __init__(self, check_numbers: bool, taken: Iterable[Path] = ()) -> None:
        self.taken = deque(taken, REMEMBERED)
        self.is_counted = False  # whether the names would show a missing frame
        self._check_numbers = check_numbers
        self._jumps: deque[tuple[Path, Path]] = deque(maxlen=100)
        self._missed = 0  # between those taken, as far as has been told

    def is_late(self, name: Path) -> bool:
        """Whether this frame was given up as missing. Its place has become a gap."""
        return any(_key(before) < _key(name) < _key(after) for before, after in self._jumps)

    def plan(self, names: list[Path]) -> list[tuple[Path, int]]:
        """The names that come next, in order, each with the number missing before it."""
        fresh = [name for name in names if name not in self.taken]
        order, missing = self._order([*self.taken, *fresh])
        start = order.index(self.taken[-1]) + 1 if self.taken else 0
        if start == len(order):
            self.taken.clear()
            self._jumps.clear()
            self._missed = 0
            return self.plan(names)
        self.is_counted = missing is not None
        missing = missing or [0] * len(order)
        if start == len(self.taken) <= UNSURE:
            missing[start] += max(sum(missing[:start]) - self._missed, 0)
        return list(zip(order[start:], missing[start:], strict=True))

    def take(self, name: Path, missing: int) -> None:
        if missing and self.taken:
            self._jumps.append((self.taken[-1], name))
        self.taken.append(name)
        self._missed += missing

    def up_to_last(self, names: list[Path]) -> list[Path]:
        """Those of the names that come no later than the last one taken."""
        order = self._order(list({*self.taken, *names})).names
        return order[: order.index(self.taken[-1]) + 1]

    def _order(self, names: list[Path]) -> FrameOrder:
        try:
            return put_in_order(names, Path(), self._check_numbers)
        except UserError:  # two have one number; a running station can't refuse them
            return put_in_order(names, Path(), check_numbers=False)


def _key(name: Path) -> list[tuple[str, int]]:
    return natural(name.as_posix().lower())
