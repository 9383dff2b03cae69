import json

import numpy as np
import pytest
from helpers import call, write_text
from hypothesis import given
from hypothesis import strategies as st

from weftscan import UserError
from weftscan.params import load_params
from weftscan.rolls.defects import RollDefect, format_defects, read_defects
from weftscan.rolls.grading import grade

RULES = load_params().grade
IMPERIAL = {"units": "imperial"}
HOLES = ("Holes", "small_hole", "SmallHole", "big-holes", "HOLE2", "小破洞", "hole (big)")
HEADER = "label,score,x_mm,y_mm,width_mm,length_mm\n"


def at(y, length, width=1, label="slub"):
    return RollDefect(label, 0.9, 10, y, width, length)


def graded(defects, length=100_000, width=1000, **rules):
    return grade(defects, length, width, RULES.model_copy(update=rules))


@pytest.mark.parametrize(
    ("defects", "rules", "points"),
    [
        *(([at(0, mm)], {}, p) for mm, p in [(75, 1), (75.1, 2), (150, 2), (230, 3), (230.1, 4)]),
        *(([at(0, mm)], IMPERIAL, p) for mm, p in [(76.2, 1), (152.4, 2), (228.6, 3), (229, 4)]),
        ([at(0, 1, width=1500)], {}, 4),
        ([at(0, 25, label="HOLE.")], {}, 2),
        ([at(0, 25.4, label="破洞")], {}, 4),
        *(([at(0, 40, label=name)], {}, 4) for name in HOLES),
        *(([at(0, 40, label=name)], {}, 1) for name in ("whole", "wholesale", "holed up", "破边")),
        ([at(0, 25.4, label="hole")], IMPERIAL, 2),
        ([at(0, 3, label="hole")], {"every_hole_4": True}, 4),
        ([at(0, 3, label="hole"), at(5000, 3, label="Tear")], {"holes": ["tear"]}, 3),
        ([at(y, 100) for y in (0, 300, 600)], {}, 4),
        ([at(y, 100) for y in (0, 300, 1000)], {}, 6),
        ([at(y, 100) for y in (0, 300, 950)], IMPERIAL, 6),
        ([at(0, 4.9), at(1000, 5), at(2000, 1, width=6)], {"smallest_mm": 5}, 2),
        ([at(0, 1, label="hole")], {"smallest_mm": 5}, 2),
        ([at(900, 1000)], {}, 4),
        ([at(900, 1200)], {}, 12),
        ([at(1000, 2000), at(1500, 5)], {}, 8),
        ([at(900, 1000)], IMPERIAL, 12),
    ],
)
def test_points(defects, rules, points):
    assert graded(defects, **rules).points == points


@pytest.mark.parametrize(("points", "inches", "rate"), [(24, 46, 15.65), (22, 45, 14.67)])
def test_known_values(points, inches, rate):
    result = graded([at(2000 * n, 5) for n in range(points)], 120 * 914.4, inches * 25.4)
    assert (result.points, result.points_per_100_yd2, result.accepted) == (points, rate, True)


def test_the_limit_itself_is_accepted():
    defects = [at(1000 * n, 5) for n in range(29)]
    rules = {"limit": 28, "limit_per": "100 m2"}
    assert [graded(d, **rules).verdict for d in (defects[1:], defects)] == ["accepted", "rejected"]


def test_uninspected_length_is_never_good_cloth():
    gaps = [at(10_000, 30_000, 1000, "Uninspected"), at(30_000, 30_000, 0, "uninspected")]
    result = graded([at(0, 5), *gaps])
    assert (result.accepted, result.verdict, result.uninspected_m) == (False, "incomplete", 50)
    assert (result.points, result.points_per_100_m2) == (1, 2)


def test_rates_are_of_the_area_that_was_seen():
    result = graded([at(0, 5), at(0, 100_000, 750, "uninspected")])
    assert (result.uninspected_m, result.inspected_m2, result.points_per_100_m2) == (100, 25, 4)


def test_a_gap_is_cleared_only_where_it_is_marked():
    gap = at(10_000, 30_000, 1000, "uninspected")
    assert graded([gap, at(10_000, 10, 1000, "inspected")]).uninspected_m == 29.99
    assert graded([gap, at(10_000, 30_000, 10, "inspected")]).verdict == "incomplete"
    halves = [at(10_000, 14_999.6, 1000, "inspected"), at(25_000, 15_000, 0, "inspected")]
    assert graded([gap, *halves]).verdict == "accepted"


decimetres = st.integers(0, 10).map(lambda n: 100 * n)
areas = st.tuples(st.sampled_from(["uninspected", "inspected"]), *[decimetres] * 4)


@given(st.lists(areas, max_size=8))
def test_the_unseen_area_agrees_with_painting_it(marks):
    rows = [RollDefect(label, 1, x, y, w + 100, h + 100) for label, x, y, w, h in marks]
    unseen = np.zeros((21, 21), bool)
    for row in sorted(rows, key=lambda row: not row.is_gap):
        x, y, width, length = (mm // 100 for mm in row[2:6])
        unseen[y : y + length, x : x + width] = row.is_gap
    result = graded(rows, 2100, 2100)
    assert result.uninspected_m2 == pytest.approx(unseen.sum() / 100)
    assert result.uninspected_m == pytest.approx(unseen.any(1).sum() / 10)
    assert result.accepted != unseen.any()


@pytest.mark.parametrize(
    ("sure", "doubtful", "verdict"),
    [(20, 2, "accepted"), (20, 3, "incomplete"), (29, 3, "rejected")],
)
def test_doubtful_defects_hold_a_roll_only_if_they_could_fail_it(sure, doubtful, verdict):
    rows = [at(1000 * n, 5) for n in range(sure)]
    rows += [at(1000 * (50 + n), 40, label="Doubtful: hole") for n in range(doubtful)]
    result = graded(rows, limit=28, limit_per="100 m2")
    assert (result.verdict, result.points, result.defects) == (verdict, sure, sure)
    assert (result.doubtful, result.points_with_doubtful) == (doubtful, sure + 4 * doubtful)


def test_a_defect_too_small_to_score_is_counted_apart_and_holds_no_roll():
    rows = [at(1000 * n, 2, label="doubtful: slub") for n in range(90)] + [at(0, 2), at(0, 9)]
    result = graded(rows, smallest_mm=3)
    assert (result.verdict, result.defects, result.too_small) == ("accepted", 1, 1)
    assert (result.doubtful, result.points_with_doubtful) == (0, 1)


whole_mm = st.builds(at, st.integers(0, 7000), st.integers(1, 3000), st.integers(1, 400))


@given(st.lists(whole_mm, max_size=12))
def test_points_agree_with_walking_the_roll(defects):
    total = 0
    for start in range(0, 10_000, 1000):
        here = 0
        for defect in defects:
            longest, end = max(defect[4:6]), defect.y_mm + defect.length_mm
            if defect.length_mm > 1000 and defect.y_mm < start + 1000 and end > start:
                here += 4
            elif start <= defect.y_mm < start + 1000:
                here += 1 + (longest > 75) + (longest > 150) + (longest > 230)
        total += min(here, 4)
    assert graded(defects, 10_000).points == total


def test_the_list_comes_back_with_names_as_text(tmp_path):
    defects = [at(1234.56, 1.25, label="=破洞, big")]
    (tmp_path / "d.csv").write_bytes(format_defects(defects))
    assert "\"'=破洞" in (tmp_path / "d.csv").read_text("utf-8")
    assert read_defects(tmp_path / "d.csv", 2000) == defects


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("hole,0.9,1,1,5,5", "no header"),
        (HEADER + "hole,0.9,1,99000,5,5", "line 2: .*--length-m"),
        (HEADER + "hole,0.9,1,1,-5,5", "negative"),
        (HEADER + "hole,0.9,1e999,1,5,5", "line 2: x_mm is 1e999"),
        (HEADER + "hole,0.9,1,1,1e308,5", "over 1,000 km"),
        (HEADER + "??,0.9,1,1,5,5", "CSV UTF-8"),
        (HEADER + "Total,1.8,2,2,10,10", "totals"),
        (HEADER + "hole,0,9,1,1,5,5", "more cells"),
    ],
)
def test_a_list_that_cannot_be_trusted(tmp_path, text, cause):
    write_text(tmp_path / "d.csv", text)
    with pytest.raises(UserError, match=cause):
        read_defects(tmp_path / "d.csv", 10_000)


def test_grade_uses_the_workspaces_rules_or_else_the_defaults(tmp_path):
    saved = (
        "\ufeffRoll 7;;\r\nLabel;Score;X_mm;Y_mm;Width_mm;Length_mm\r\n;;;\r\nHole;0,9;5;7,5;9;24,5"
    )
    write_text(tmp_path / "d.csv", saved)
    write_text(tmp_path / "w/dvc.yaml", "# weftscan pipeline.")
    write_text(tmp_path / "w/params.yaml", "grade: {every_hole_4: true}")
    command = ("weftscan", "grade", "d.csv", "--length-m=10", "--width-mm=1000")
    assert json.loads(call(*command, cwd=tmp_path).stdout)["points"] == 2
    assert json.loads(call(*command, "--workspace=w", cwd=tmp_path).stdout)["points"] == 4
    assert "no workspace" in call(*command, "--workspace=v", cwd=tmp_path, status=2).stderr
