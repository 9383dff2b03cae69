"""The order of a roll's frames, and the ones that are missing, from the numbers in their names."""

import math
import re
import statistics
from collections import Counter
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from weftscan.common.errors import UserError
from weftscan.common.names import natural
from weftscan.rolls.clock import read_clocks

NUMBER = re.compile(r"\d+", re.ASCII)
COUNTING_SHARE = 0.9  # of its steps are 1, if one of several numbers in a name is the counter
REMEDY = "Move it away, or pass --no-check-numbers."


class FrameOrder(NamedTuple):
    names: list[Path]  # in the roll's order
    missing: list[int] | None  # before each; None if the names don't tell


def put_in_order(names: list[Path], folder: Path, check_numbers: bool) -> FrameOrder:
    """Order the frames by their counter or their clock, or else naturally: f2 before f10."""
    names = sorted(names, key=lambda name: natural(_stem(name)))
    unnumbered = FrameOrder(names, None)
    try:
        numbers = _numbers_in(names, folder)
    except UserError:
        if check_numbers:
            raise
        return unnumbered
    if not numbers:
        return unnumbered
    counters = _counters(numbers)
    clocks = list(read_clocks(numbers))
    # A counter beside the time knows best, as the times also jump when the machine stops.
    apart = [field for field in counters if not any(field in clock.fields for clock in clocks)]
    if apart:
        readings = [counters[apart[0]]]
    else:
        # Minutes and seconds count too, but they start again, so alone they would hide a gap.
        wraps = [at for at in counters if clocks and all(at in c.fields[1:] for c in clocks)]
        readings = [places for at, places in counters.items() if at not in wraps]
        readings += [clock.ticks for clock in clocks]
    orders = [_along(names, places) for places in readings if len(set(places)) == len(names)]
    # A clock that is read as a plain number leaps at every full minute.
    best = min(orders, key=lambda order: sum(order.missing or ()), default=unnumbered)
    return best if check_numbers else FrameOrder(best.names, None)


def shape_of(name: Path) -> str:
    """What the names of one series of frames have in common."""
    return NUMBER.sub("#", _stem(name))


def _stem(name: Path) -> str:
    return name.with_suffix("").as_posix().lower()


def _numbers_in(names: list[Path], folder: Path) -> list[list[str]] | None:
    """Each name's runs of digits, or None if no two names are alike."""
    shapes = list(map(shape_of, names))
    usual, count = Counter(shapes).most_common(1)[0]
    if count == 1:
        return None
    if count < len(names):
        odd = next(name for name, shape in zip(names, shapes, strict=True) if shape != usual)
        raise UserError(f"{folder / odd} is not named like the other frames. {REMEDY}")
    numbers = [NUMBER.findall(_stem(name)) for name in names]
    for (first, own), (second, other) in pairwise(zip(names, numbers, strict=True)):
        if list(map(int, own)) == list(map(int, other)):
            raise UserError(f"{folder / second} has the same number as {first}. {REMEDY}")
    return numbers


def _counters(numbers: list[list[str]]) -> dict[int, list[int]]:
    """The fields that may count the frames, by their place in a name."""
    fields = {at: list(map(int, field)) for at, field in enumerate(zip(*numbers, strict=True))}
    varying = {at: values for at, values in fields.items() if len(set(values)) > 1}
    if len(varying) == 1:
        return varying
    counters = {}
    for at, values in varying.items():
        steps = _steps(sorted(values))
        if min(steps) > 0 and steps.count(1) >= COUNTING_SHARE * len(steps) - 1 > 0:
            counters[at] = values
    return counters


def _along(names: list[Path], places: list[int]) -> FrameOrder:
    steps = _steps(sorted(places))
    pace = 1 if 1 in steps else statistics.median_low(steps)  # times, or an encoder's count
    missing = [max(math.ceil(step / pace - 0.5) - 1, 0) for step in steps]
    return FrameOrder([name for _, name in sorted(zip(places, names, strict=True))], [0, *missing])


def _steps(values: list[int]) -> list[int]:
    return [later - earlier for earlier, later in pairwise(values)]
