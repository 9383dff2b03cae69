"""Points and classes over time, by style."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import date, timedelta
from typing import Any, Literal

from weftscan.rolls.grading import HUNDRED, METRE
from weftscan.station.store.rolls import Roll

Period = Literal["day", "week", "month"]


def trends(rolls: Iterable[Roll], period: Period) -> list[dict[str, Any]]:
    """The totals of each style in each period, oldest first. A period is named by its first day."""
    groups: dict[tuple[date, str], list[Roll]] = defaultdict(list)
    for roll in (roll for roll in rolls if roll.summary):
        day = date.fromisoformat(roll.started[:10])
        back = {"day": 0, "week": day.weekday(), "month": day.day - 1}[period]
        groups[day - timedelta(back), roll.style or ""].append(roll)
    return [
        {"period": first.isoformat(), "style": style or None, **totals(groups[first, style])}
        for first, style in sorted(groups)
    ]


def totals(rolls: Iterable[Roll]) -> dict[str, Any]:
    """What these rolls add up to. The rates are of all their inspected cloth together."""
    summaries = [roll.summary for roll in rolls if roll.summary]
    grades = [summary["grade"] for summary in summaries]
    classes: Counter[str] = Counter()
    for summary in summaries:
        classes.update(summary["classes"])
    points = sum(grade["points"] for grade in grades)
    area = sum(grade["inspected_m2"] for grade in grades)
    density = points / (area * METRE**2) if area else 0
    return {
        "rolls": len(grades),
        "length_m": round(sum(grade["length_m"] for grade in grades), 2),
        "inspected_m2": round(area, 5),
        "points": points,
        "points_per_100_m2": round(density * HUNDRED["100 m2"], 2),
        "points_per_100_yd2": round(density * HUNDRED["100 yd2"], 2),
        "accepted": sum(grade["accepted"] for grade in grades),
        "classes": dict(classes.most_common()),
        "confirmed": sum(summary["confirmed"] for summary in summaries),
        "rejected": sum(summary["rejected"] for summary in summaries),
    }
