"""The times in frames' names, as in `135959`, `20240131_135959123` or `2024-01-31 13.59.59`."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import cache
from itertools import accumulate, pairwise
from typing import NamedTuple

DAY = 86_400  # seconds
DATE_FORMATS = {  # by their digits
    8: ("%Y%m%d", "%d%m%Y", "%m%d%Y"),
    6: ("%y%m%d", "%d%m%y", "%m%d%y"),
    4: ("%Y%m%d",),  # once it has been given a year
}
LEAP_YEAR, COMMON_YEAR = "2004", "2005"
YEAR_TO_SECOND = [4, 2, 2, 2, 2, 2]  # the digits in each field of 2024-01-31 13.59.59


class Clock(NamedTuple):
    """One way to read the names."""

    ticks: list[int]  # of each name, in its smallest unit
    fields: range  # which of a name's numbers the date and the whole seconds take


def read_clocks(numbers: Sequence[Sequence[str]]) -> Iterator[Clock]:
    """Every reading of the names as times. Each name is given as its runs of digits."""
    widths = [max(2, *map(len, field)) for field in zip(*numbers, strict=True)]
    padded = [list(map(str.zfill, name, widths, strict=True)) for name in numbers]
    digits, starts = ["".join(name) for name in padded], [0, *accumulate(widths)]
    for first, skip, last in _places_of_a_time(widths):
        at = starts[first] + skip
        seconds = [_second_of_day(name[at : at + 6]) for name in digits]
        if None in seconds or (at == 0 and int(min(digits)[:6]) < 60 and max(digits) < "01"):
            continue  # 000059, 000100 is a counter that lost 40 frames
        fractions, per_second = _fractions(padded, last, starts[last + 1] - at - 6)
        of_day = [second or 0 for second in seconds]
        for days in _days([name[:at] for name in digits], of_day):
            ticks = [
                (day * DAY + second) * per_second + fraction
                for day, second, fraction in zip(days, of_day, fractions, strict=True)
            ]
            yield Clock(ticks, range(first, last + 1))


def _places_of_a_time(widths: list[int]) -> Iterator[tuple[int, int, int]]:
    """The first field, the digits of a date before the time in it, and the last field."""
    years = [at for at in range(len(widths)) if widths[at : at + 6] == YEAR_TO_SECOND]
    for field, width in enumerate(widths):
        yield from ((field, date, field) for date in (0, 4, 6, 8) if width >= date + 6)
        is_month_or_day = field - 1 in years or field - 2 in years
        if widths[field : field + 2] == [2, 2] and field + 2 < len(widths) and not is_month_or_day:
            yield field, 0, field + 2


def _second_of_day(text: str) -> int | None:
    hour, minute, second = int(text[:2]), int(text[2:4]), int(text[4:])
    return 3600 * hour + 60 * minute + second if hour < 24 and minute < 60 and second < 60 else None


def _fractions(names: list[list[str]], field: int, spare_digits: int) -> tuple[list[int], int]:
    """Each name's part of a second, and how many parts make one."""
    if spare_digits:
        return [int(name[field][-spare_digits:]) for name in names], 10**spare_digits
    following = [name[field + 1] if field + 1 < len(name) else "0" for name in names]
    parts = list(map(int, following))
    if len(set(parts)) == 1:
        return [0] * len(names), 1
    if any(later - earlier == 1 for earlier, later in pairwise(parts)):  # counted within a second
        return [part - min(parts) for part in parts], max(parts) - min(parts) + 1
    return parts, 10 ** len(following[0])


def _days(prefixes: list[str], seconds: list[int]) -> Iterator[list[int]]:
    """Each reading of the digits before the times as dates."""
    if len(set(prefixes)) == 1:
        # With no date to say so, the roll passed midnight if a longer pause lies elsewhere.
        times = sorted(seconds)
        pause, start = max((b - a, b) for a, b in pairwise([times[-1] - DAY, *times]))
        yield [int(second < start and pause > DAY / 2) for second in seconds]
        return
    for length, patterns in DATE_FORMATS.items():
        if len(prefixes[0]) >= length and len({prefix[:-length] for prefix in prefixes}) == 1:
            dates = [prefix[-length:] for prefix in prefixes]
            if length == 4:
                year = LEAP_YEAR if "0229" in dates else COMMON_YEAR
                dates = [year + date for date in dates]
            yield from filter(all, ([_day(date, own) for date in dates] for own in patterns))


@cache
def _day(text: str, pattern: str) -> int:
    """The day's ordinal, or 0 if the text is no such date."""
    try:
        return datetime.strptime(text, pattern).toordinal()
    except ValueError:
        return 0
