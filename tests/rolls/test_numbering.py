from datetime import datetime, timedelta
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from weftscan.rolls.numbering import put_in_order

CLOCKS = ("%H%M%S", "%H-%M-%S", "%y%m%d%H%M%S", "%Y%m%d%H%M%S", "%Y%m%d_%H%M%S")
CLOCKS += ("cam2 %Y-%m-%d %H.%M.%S", "%d-%m-%Y_%H%M%S", "%Y%m%d/%H%M%S")
TURNS = [
    datetime(2027, 3, 9, 14),
    datetime(2027, 3, 10),
    datetime(2027, 3, 1),
    datetime(2028, 1, 1),
]


def missing_before(stems):
    names = [Path(f"{stem}.png") for stem in stems]
    order = put_in_order(sorted(names), Path(), check_numbers=True)
    assert order.names == names
    return order.missing


@given(
    st.sampled_from(CLOCKS),
    st.sampled_from(TURNS),
    st.sampled_from([(None, 1000), (None, 5000), ("", 40), ("_", 250), (".", 1500)]),
    st.integers(1, 19),
    st.integers(2, 18),
    st.integers(0, 70),
)
def test_a_clock_invents_no_gap_and_hides_none(clock, turn, timing, before_turn, gap_at, lost):
    mark, period = timing
    steps = [step - before_turn + (lost if step >= gap_at else 0) for step in range(20)]
    times = [turn + timedelta(milliseconds=step * period) for step in steps]
    stems = [
        f"{time:{clock}}" + ("" if mark is None else f"{mark}{time.microsecond // 1000:03}")
        for time in times
    ]
    assert missing_before(stems) == [lost if at == gap_at else 0 for at in range(20)]


@pytest.mark.parametrize(
    ("stems", "missing"),
    [
        (["f9", "f10", "f13"], [0, 0, 2]),
        (["000058", "000059", "000100"], [0, 0, 40]),
        (["roll01_0058", "roll01_0059", "roll01_0100"], [0, 0, 40]),
        (["1700000000", "1700000034", "1700000066", "1700000133"], [0, 0, 0, 1]),
        (["135956", "135958", "140001", "140003"], [0, 0, 0, 0]),  # a frame every 2.3 s
        (["235958_7", "235959_8", "000412_9", "000413_10", "000413_12"], [0, 0, 0, 0, 1]),
        (["135959_0", "135959_1", "135959_2", "140000_0", "140000_2"], [0, 0, 0, 0, 1]),
        (["0228_235958", "0228_235959", "0229_000000", "0229_000002"], [0, 0, 0, 1]),
        (["0228_235958", "0228_235959", "0301_000000", "0301_000002"], [0, 0, 0, 1]),
        (["9_59_58", "9_59_59", "10_0_0"], [0, 0, 0]),
        (["left", "right"], None),
    ],
)
def test_counters_and_times(stems, missing):
    assert missing_before(stems) == missing


@pytest.mark.parametrize(("resumes", "lost"), [("14-00-20", 20), ("14-00-30", 30)])
def test_seconds_are_not_taken_for_a_counter(resumes, lost):
    later = [f"{resumes[:-1]}{second}" for second in range(10)]
    assert missing_before(["13-59-58", "13-59-59", *later]) == [0, 0, lost] + [0] * 9


def test_a_day_is_not_taken_for_an_hour():
    times = ["13.59.58", "13.59.59", "14.00.01", "14.00.02"]
    assert missing_before([f"2027-03-09 {time}" for time in times]) == [0, 0, 1, 0]
