import json
from functools import cache
from itertools import pairwise

import numpy as np
import pytest
from helpers import call, write_text
from hypothesis import given, settings
from hypothesis import strategies as st

from weftscan import UserError
from weftscan.params import load_params
from weftscan.rolls.cutting import plan_cuts, with_pieces
from weftscan.rolls.defects import RollDefect
from weftscan.rolls.grading import grade

RULES = load_params().grade.model_copy(update={"limit_per": "100 m2"})


def at(y, length, label="slub", width=1):
    return RollDefect(label, 0.9, 10, y, width, length)


def planned(rows, length, shortest, longest=None, **rules):
    chosen = with_pieces(RULES.model_copy(update=rules), shortest, longest)
    return plan_cuts(rows, length, 1000, chosen)


def spans(plan):
    return [(piece.start_m, piece.end_m) for piece in plan.pieces]


def walked_points(rows, start, end):
    """A piece's points, metre by metre, or None if some of it is uninspected."""
    on_it = [row for row in rows if row.y_mm < end and row.y_mm + row.length_mm > start]
    if any(row.is_gap for row in on_it):
        return None
    total = 0
    for metre in range(start, end, 1000):
        here = 0
        for row in on_it:
            if row.length_mm > 1000:
                here += 4 * (row.y_mm < metre + 1000 and row.y_mm + row.length_mm > metre)
            elif metre <= max(row.y_mm, start) < metre + 1000:
                here += 1 + sum(row.length_mm > size for size in (75, 150, 230))
        total += min(here, 4)
    return total


labels = st.sampled_from(["slub"] * 6 + ["doubtful: slub", "uninspected"])
sizes = st.sampled_from([5, 50, 100, 200, 400, 1300])
rows_of_a_roll = st.lists(
    st.builds(at, st.integers(0, 119).map((50).__mul__), sizes, labels), max_size=9
)


@settings(max_examples=80)
@given(
    rows_of_a_roll,
    st.sampled_from([6000, 6049]),
    st.integers(10, 25),
    st.integers(0, 15),
    st.sampled_from([10, 50, 100, 170, 300]),
)
def test_the_plan_is_the_best_of_all_plans(rows, length, shortest, extra, limit):
    places = sorted({*range(0, length, 100), length})

    def passes(start, end):
        fits = 100 * shortest <= end - start <= 100 * (shortest + extra)
        points = walked_points(rows, start, end) if fits else None
        return points is not None and points * 100_000 <= limit * (end - start)

    @cache
    def best(start):
        """The most length from here on, and minus the fewest pieces that give it."""
        later = [end for end in places if end > start]
        cuts = [
            (end - start + best(end)[0], best(end)[1] - 1) for end in later if passes(start, end)
        ]
        return max([best(later[0]), *cuts]) if later else (0, 0)

    plan = planned(rows, length, shortest / 10, (shortest + extra) / 10, limit=limit)
    assert (round(1000 * plan.first_quality_m), -len(plan.pieces)) == best(0)
    assert all(one.end_m <= other.start_m for one, other in pairwise(plan.pieces))
    for piece in plan.pieces:
        start, end = round(1000 * piece.start_m), round(1000 * piece.end_m)
        assert passes(start, end)
        assert piece.points == walked_points(rows, start, end)


def test_uninspected_cloth_is_cut_out_until_it_is_inspected():
    gap = at(30_050, 1000, "uninspected", width=20)
    assert spans(planned([gap], 100_000, 20, 50)) == [(0, 30), (31.1, 80), (80, 100)]
    cleared = gap._replace(label="inspected")
    assert spans(planned([gap, cleared], 100_000, 20, 50)) == [(0, 50), (50, 100)]


def test_yards_and_the_smallest_size():
    specks = [at(y, 2) for y in range(0, 90_000, 200)]
    assert planned(specks, 91_440, 50, 50, units="imperial").pieces == []
    plan = planned(specks, 91_440, 50, 50, units="imperial", smallest_mm=3)
    assert spans(plan) == [(0, 45.72), (45.72, 91.44)]


def test_each_piece_of_a_roll_with_10000_defects_is_accepted_as_a_roll():
    places = np.random.default_rng(0).beta(0.5, 0.5, 10_000) * 4_999_000
    rows = [at(100 * (y // 100) + 20, 5) for y in places]
    plan = planned(rows, 5_000_000, 20, 100, limit=150)
    assert 1500 < plan.first_quality_m < 4500
    for piece in plan.pieces:
        start, end = 1000 * piece.start_m, 1000 * piece.end_m
        own = [row._replace(y_mm=row.y_mm - start) for row in rows if start <= row.y_mm < end]
        result = grade(own, end - start, 1000, RULES.model_copy(update={"limit": 150}))
        assert (result.accepted, result.points) == (True, piece.points)


@pytest.mark.parametrize(("shortest", "longest"), [(0, 5), (9, 5), (float("nan"), None)])
def test_lengths_that_make_no_piece(shortest, longest):
    with pytest.raises(UserError, match="no less than the shortest"):
        with_pieces(RULES, shortest, longest)


def test_the_command_and_the_report_give_the_same_plan(tmp_path):
    rows = "label,x_mm,y_mm,width_mm,length_mm\nbroken end,5,40000,2,20000\n"
    write_text(tmp_path / "d.csv", rows)
    roll = ("d.csv", "--length-m=100", "--width-mm=1000", "--set=grade.limit=1")
    assert "--shortest" in call("weftscan", "cut", *roll, cwd=tmp_path, status=2).stderr
    plan = json.loads(call("weftscan", "cut", *roll, "--shortest=30", cwd=tmp_path).stdout)
    assert [(p["start_m"], p["end_m"]) for p in plan["pieces"]] == [(0, 40), (60, 100)]
    call("weftscan", "grade", *roll, "--set=grade.shortest_piece=30", "--out=o", cwd=tmp_path)
    assert "80.00 m of first quality" in (tmp_path / "o/report.html").read_text("utf-8")
    assert (tmp_path / "o/cut-plan.csv").read_text().splitlines()[2].startswith("2,60.0,100.0,")
