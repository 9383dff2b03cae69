"""Where frames lie on the roll: standing cloth, frozen cameras, encoders and video."""

from itertools import accumulate

import numpy as np
import pytest
from feed_helpers import cloth, film, noisy, places
from helpers import stand_in_detector
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import weftscan
from weftscan import UserError
from weftscan.imaging.motion import Trace, travel
from weftscan.rolls.camera import Camera

MARKS = [(40, 190, 60, 215), (200, 700, 204, 1100)]
FOUND = [("dark", 40, 190, 20, 25), ("dark", 200, 700, 4, 400)]
ROWS = cloth(2000, *MARKS)
REPEATED = "the same frame repeated"


def inspect(frames, positions=None, direction="down", **options):
    roll = weftscan.start_roll(stand_in_detector(), Camera(1, direction=direction))
    for frame, position in zip(frames, positions or [None] * len(frames), strict=True):
        roll.feed(frame, position_mm=position, **options)
    roll.finish()
    return roll


def reasons(roll):
    return roll.grade().uninspected_reasons


@given(st.integers(-160, 400), st.booleans())
def test_travel_is_the_true_step_or_unknown(step, has_noise):
    tops = [1300, 1300 + step]
    frames = film(ROWS, tops) if has_noise else [ROWS[top:][:200] for top in tops]
    before, after = (Trace(frame[..., None]) for frame in frames)
    moved = travel(before, after)
    if step <= 160:
        assert moved == pytest.approx(step, abs=0.2)
    elif step >= 200:
        assert moved is None


def test_standing_cloth_adds_no_length_and_no_problem():
    frames = film(ROWS, [0, 200, *[200] * 9, *range(400, 2000, 200)])
    roll = weftscan.start_roll(stand_in_detector(), Camera(1))
    for frame in frames[:8]:
        roll.feed(frame)
    assert (roll.is_still, roll.problem, roll.length_mm) == (True, None, 400)
    roll = inspect(frames)
    assert (places(roll.defects), roll.length_mm, roll.is_still) == (FOUND, 2000, False)


def test_repeats_after_which_the_cloth_has_moved_on_were_a_frozen_camera():
    rows = cloth(1600)
    roll = inspect(film(rows, [0, 200, 400, 600, 800, 800, 1200]))
    assert places(roll.defects) == [(REPEATED, 0, 1000, 300, 200)]


@settings(max_examples=10)
@given(st.lists(st.integers(-40, 150), min_size=5, max_size=30), st.booleans())
def test_at_any_speed_each_defect_is_found_once(steps, has_encoder):
    tops = [top for top in accumulate([0, 150, *steps]) if 0 <= top < 1800]
    tops = [*tops, *range(tops[-1], 1800, 150), 1800]
    positions = [5000 + top for top in tops] if has_encoder else None
    assume(max(abs(np.diff(tops))) <= 150)
    roll = inspect(film(ROWS, tops), positions, video=True)
    assert (places(roll.defects), roll.length_mm) == (FOUND, 2000)


def test_an_encoder_tells_standing_cloth_from_a_frozen_camera():
    first, second = film(ROWS, [1200, 1400])
    standing = inspect([first, *[second] * 20], [0, *[200] * 20])
    assert (standing.length_mm, standing.grade().accepted) == (400, True)
    frozen = inspect([first, second, second, noisy(second, 7)], [0, 200, 400, 600])
    assert places(frozen.defects) == [(REPEATED, 0, 400, 300, 400)]


def test_cloth_between_frames_is_uninspected():
    tops = [0, 200, 500, 700]
    assert places(inspect(film(cloth(900), tops), tops).defects) == [
        ("between frames", 0, 400, 300, 100)
    ]


def test_length_is_the_encoders_where_the_scale_is_a_little_off():
    tops = range(0, 2000, 200)
    roll = inspect(film(ROWS, tops), [1.01 * top for top in tops])
    assert places(roll.defects) == [("dark", 40, 190, 20, 27), ("dark", 200, 706, 4, 404)]
    assert roll.length_mm == 2018


def test_lines_of_a_line_scan_camera_with_an_encoder():
    tops = [*range(0, 600, 4), *[596] * 50, *range(600, 1200, 4)]
    roll = inspect(film(ROWS, tops, length=4), tops)
    assert (places(roll.defects), roll.length_mm) == (FOUND, 1200)


def test_a_faulty_encoder_never_hides_cloth():
    frames = film(cloth(4000), range(0, 4000, 200))
    reset = inspect(frames[:8], [0, 200, 400, 600, 800, 0, 200, 400])
    assert (reasons(reset), reset.length_mm) == ({"the encoder jumped back": 0.2}, 1800)
    stuck = inspect(frames, [0, *[200] * 19])
    assert list(reasons(stuck)) == ["the encoder stands while the cloth moves"]
    with pytest.raises(UserError, match="other sign"):
        inspect(frames[:3], [0, -200, -400])
    with pytest.raises(UserError, match="every frame"):
        inspect(frames[:2], [0, None])


def test_video_that_begins_and_pauses_with_exact_copies_is_standing_cloth():
    frames = film(ROWS, range(0, 1801, 60))
    roll = inspect([*frames[:1] * 20, *frames[:9], *frames[8:9] * 20, *frames[9:]], video=True)
    assert (places(roll.defects), roll.length_mm) == (FOUND, 2000)


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [(lambda frames: frames[9], REPEATED), (lambda frames: frames[9] * 0, "too dark")],
)
def test_video_that_freezes_or_goes_dark_leaves_a_gap_at_the_last_pace(spoil, reason):
    frames = film(cloth(2000, (40, 1700, 60, 1720)), range(0, 1801, 60))
    frames[10:20] = [spoil(frames)] * 10
    roll = inspect(frames, video=True)
    first, *_, defect = sorted(roll.defects, key=lambda row: row.y_mm)
    assert (first.reason, first.y_mm) == (reason, 9 * 60 + 200)
    assert roll.grade().uninspected_m == (21 * 60 - first.y_mm) / 1000  # till two frames match
    assert defect.y_mm == pytest.approx(1700, abs=1)
    assert not inspect(frames[:20], video=True).grade().accepted  # it ends so


def test_one_spoilt_frame_of_a_video_loses_nothing():
    frames = film(ROWS, range(0, 1801, 60))
    frames[12] = frames[12] * 0
    assert places(inspect(frames, video=True).defects) == FOUND


def test_video_whose_frames_do_not_overlap_is_read_as_a_folder():
    frames = film(ROWS, range(0, 2000, 200))
    roll = inspect(frames, video=True)
    assert (places(roll.defects), roll.length_mm, roll.lacks_overlap) == (FOUND, 2000, True)
    frames[7:9] = frames[6:7] * 2
    assert reasons(inspect(frames, video=True)) == {REPEATED: 0.4}


@pytest.mark.parametrize(
    ("turn", "direction"),
    [(np.flipud, "up"), (np.transpose, "right"), (lambda rows: np.fliplr(rows.T), "left")],
)
@pytest.mark.parametrize("step", [10, 60])
def test_video_that_runs_another_way_names_its_direction(turn, direction, step):
    frames = [turn(frame) for frame in film(ROWS, range(0, 301, step))]
    with pytest.raises(UserError, match=f"--direction {direction}"):
        inspect(frames, video=True)
    assert places(inspect(frames, direction=direction, video=True).defects) == FOUND[:1]
