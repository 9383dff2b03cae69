"""From ordinary cron to Kubeflow's, which starts with seconds and misreads five fields."""

import calendar
import re
from typing import NamedTuple

from weftscan import UserError


class Field(NamedTuple):
    name: str
    values: range
    words: str = ""  # for the values, in order


MINUTE, HOUR = Field("minute", range(60)), Field("hour", range(24))
DAY = Field("day of the month", range(1, 32))
MONTH = Field("month", range(1, 13), "jan feb mar apr may jun jul aug sep oct nov dec")
WEEKDAY = Field("day of the week", range(8), "sun mon tue wed thu fri sat")
FIELDS = (MINUTE, HOUR, DAY, MONTH, WEEKDAY)
SHORTHANDS = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
}
TERM = re.compile(r"(?:\*|(?P<first>\w+)-(?P<last>\w+))(?:/(?P<step>[1-9][0-9]*))?|(?P<only>\w+)")
LEAP_YEAR = 2000


def to_kubeflow(cron: str) -> str:
    texts = SHORTHANDS.get(cron.strip(), cron).lower().split()
    if len(texts) != len(FIELDS):
        raise UserError(
            f"`{cron}` has {len(texts)} fields. Give five: minute, hour, day, month and weekday, "
            "as in '0 2 * * 1' for Mondays at 02:00."
        )
    values = [_values(text, field) for text, field in zip(texts, FIELDS, strict=True)]
    _, _, days, months, weekdays = values
    longest = max(calendar.monthrange(LEAP_YEAR, month)[1] for month in months)
    if min(days) > longest and texts[-1].startswith("*"):
        raise UserError(f"`{cron}` would never run: those months have no day {min(days)}.")
    if not texts[-1].startswith("*") and (7 in weekdays or "-sun" in texts[-1]):
        texts[-1] = ",".join(map(str, sorted({day % 7 for day in weekdays})))  # it knows 0 to 6
    return " ".join(["0", *texts])


def _values(text: str, field: Field) -> set[int]:
    numbers = {f"{value:0{width}d}": value for value in field.values for width in (1, 2)}
    numbers |= zip(field.words.split(), field.values, strict=False)
    values: set[int] = set()
    for term in text.split(","):
        match = TERM.fullmatch(term)
        ends = [match[key] or match["only"] for key in ("first", "last")] if match else [term] * 2
        first = numbers.get(ends[0]) if ends[0] else field.values[0]
        last = numbers.get(ends[1]) if ends[1] else field.values[-1]
        if field is WEEKDAY and ends[1] == "sun" and first:
            last = 7
        if not match or first is None or last is None or first > last:
            raise UserError(
                f"`{term}` is no {field.name}. Give values from {field.values[0]} to "
                f"{field.values[-1]}, as in 5, 1-5, 1,3 or */2."
            )
        values.update(range(first, last + 1, int(match["step"] or 1)))
    return values
