"""Events, several cameras, resuming and memory, with the stand-in detector."""

import gc
import sys
from collections import defaultdict

import numpy as np
import pytest
from feed_helpers import cloth, eventually, film, places
from helpers import stand_in_detector
from hypothesis import given, settings
from hypothesis import strategies as st

import weftscan
from weftscan import UserError
from weftscan.params import load_params
from weftscan.rolls import lookout
from weftscan.rolls.camera import Camera, side_by_side
from weftscan.rolls.checkpoint import Checkpoint
from weftscan.rolls.inspector import RollInspector


def start(cameras=None, **options):
    return weftscan.start_roll(stand_in_detector(), cameras or Camera(1), **options)


def closed_rows(events):
    """The list that the events make, having checked the course of each id."""
    kinds = defaultdict(list)
    for event in events:
        kinds[event.id].append(event.kind)
    assert sorted(kinds) == list(range(1, len(kinds) + 1))
    for first, *between, last in kinds.values():
        assert (first, set(between) - {"updated"}) == ("opened", set())
        assert last in ("closed", "withdrawn")
    return [event.defect for event in events if event.kind == "closed"]


@pytest.fixture
def unhurried(monkeypatch):
    """Frames come so slowly that each is looked at before the next."""
    monkeypatch.setattr(lookout, "PATIENCE", -1)


@pytest.mark.usefixtures("unhurried")
@pytest.mark.parametrize("direction", ["down", "left"])
def test_a_yarn_opens_with_its_first_frame_and_grows_under_one_id(direction):
    roll, events, reach = start(Camera(1, direction=direction)), [], []
    for frame in np.split(cloth(1400, (50, 100, 54, 1000)), 20):
        roll.feed(roll.camera.to_frame(frame))
        events += roll.events()
        reach.append(events[-1].defect.y_mm + events[-1].defect.length_mm if events else None)
    assert reach == [None, *(min(70 * frames, 1000) for frames in range(2, 21))]
    assert {event.id for event in events} == {1}
    assert places(closed_rows(events)) == [("dark", 50, 100, 4, 900)]


def test_a_defect_is_announced_though_no_frame_follows():
    roll = start()
    roll.feed(cloth(100, (50, 40, 60, 60)))
    [event] = eventually(roll.events)
    assert (event.kind, places([event.defect])) == ("opened", [("dark", 50, 40, 10, 20)])


def test_a_gap_is_announced_while_it_grows():
    roll, events = start(), []
    for frame in np.split(cloth(600, (0, 200, 300, 500)), 6):
        roll.feed(frame)
        events += roll.events()
    told = [(event.kind, event.defect.length_mm) for event in events]
    assert told == [("opened", 100), ("updated", 200), ("updated", 300), ("closed", 300)]


boxes = st.builds(
    lambda x, y, width, length: (x, y, x + width, y + length),
    *(st.integers(*limits) for limits in ((0, 500), (0, 900), (3, 40), (3, 300))),
)


@settings(max_examples=10)
@given(st.lists(boxes, max_size=6), st.randoms(use_true_random=False))
def test_the_list_is_the_same_however_frames_and_calls_are_timed(marks, chance):
    rows, cameras = cloth(1000, *marks, width=540), side_by_side(Camera(1), 2, overlap_mm=60)
    frames = [np.split(rows[:, left : left + 300], 10) for left in (0, 240)]
    plain, live, events = start(cameras), start(cameras), []
    for camera, own in enumerate(frames):
        for frame in own:
            plain.feed(frame, camera=camera)
    with pytest.MonkeyPatch.context() as patch:
        for camera in chance.sample([0, 1] * 10, 20):
            patch.setattr(lookout, "PATIENCE", chance.choice([-1, 9]))
            live.feed(frames[camera].pop(0), camera=camera)
            events += live.events()
    assert plain.grade() == live.grade()
    assert sorted(closed_rows(events + live.events())) == sorted(plain.defects)


def inspect_abreast(rows, lefts, cameras, lengths=(1000, 1000)):
    roll = start(cameras)
    for top in range(0, 1000, 100):
        for camera, left in enumerate(lefts):
            if top < lengths[camera]:
                roll.feed(rows[top : top + 100, left : left + 300], camera=camera)
    return roll


@pytest.mark.parametrize(
    ("left", "options"),
    [(260, {"overlap_mm": 40}), (260, {"offsets_mm": [0, 263]}), (300, {})],  # one is 3 mm off
)
def test_a_defect_that_two_cameras_see_is_one(left, options):
    marks = [(270, 50, 290, 70), (100, 200, 500, 204), (298, 400, 302, 900), (270, 100, 290, 120)]
    rows = cloth(1000, *marks, (400, 500, 410, 510), width=left + 300)
    roll = inspect_abreast(rows, (0, left), side_by_side(Camera(1), 2, **options))
    assert (roll.grade().defects, roll.grade().uninspected_m) == (5, 0)
    assert roll.grade().width_mm == pytest.approx(left + 300, abs=3)
    found = np.array([place[1:] for place in places(roll.defects)])
    found[:, 2:] += found[:, :2]
    assert np.abs(found[:4] - sorted(marks)).max() <= 3


def test_what_no_camera_saw_is_uninspected():
    rows = cloth(1000, width=620)
    apart = inspect_abreast(rows, (0, 320), side_by_side(Camera(1), 2, [0, 320]))
    assert places(apart.finish()) == [("between cameras", 300, 0, 20, 1000)]
    for frames_mm in (400, 0):
        roll = inspect_abreast(rows, (0, 300), side_by_side(Camera(2), 2), (1000, frames_mm))
        assert roll.problems == [None, "one camera gives no frames"]
        unseen = (600, 2 * frames_mm, 600, 2000 - 2 * frames_mm)
        assert [place[1:] for place in places(roll.finish())] == [unseen]


def test_a_camera_further_along_places_its_defects_there():
    rows = cloth(1200, (270, 500, 290, 520), width=560)
    roll = start(side_by_side(Camera(1), 2, offsets_along_mm=[0, 200], overlap_mm=40))
    roll.feed(rows[:1000, :300])
    roll.feed(rows[200:, 260:], camera=1)
    assert (roll.grade().length_m, roll.grade().uninspected_m) == (1.2, 0.4)
    assert places(roll.defects)[0] == ("dark", 270, 500, 20, 20)
    assert roll.grade().defects == 1


def test_only_the_outer_selvedges_are_left_out():
    rows = cloth(1000, (2, 50, 12, 60), (295, 50, 305, 60), (590, 50, 598, 60), width=600)
    roll = inspect_abreast(rows, (0, 300), side_by_side(Camera(1, selvedge_mm=20), 2))
    assert (roll.grade().width_mm, places(roll.defects)) == (560, [("dark", 295, 50, 10, 10)])


def test_cameras_of_different_widths_need_their_offsets():
    roll = start(side_by_side(Camera(1), 2))
    roll.feed(cloth(100))
    with pytest.raises(UserError, match="--offset-mm"):
        roll.feed(cloth(100, width=200), camera=1)


@pytest.mark.usefixtures("unhurried")
@pytest.mark.parametrize(("has_encoder", "unseen_to"), [(False, 600), (True, 800)])
def test_a_resumed_roll_keeps_what_was_shown_and_lists_what_was_not_seen(has_encoder, unseen_to):
    rows = cloth(1400, (20, 50, 40, 70), (100, 400, 104, 590), (200, 1000, 220, 1020))
    roll, events = start(), []
    for top in [*range(0, 600, 100), None, *range(unseen_to, 1400, 100)]:
        if top is None:
            roll = start(resume=Checkpoint.model_validate_json(roll.checkpoint().model_dump_json()))
        else:
            roll.feed(rows[top : top + 100], position_mm=top + 70 if has_encoder else None)
        events += roll.events()
    roll.finish()
    listed = places(closed_rows(events + roll.events()))
    assert listed[:3] == [
        ("dark", 20, 50, 20, 20),
        ("dark", 100, 400, 4, 190),
        ("dark", 200, 1000, 20, 20),
    ]
    gaps = [(y, y + length) for why, _, y, _, length in listed[3:] if "interrupted" in why]
    assert (gaps[0][0], gaps[-1][1]) == (416, unseen_to)  # two windows had been inspected
    assert roll.seen == (1400, 300)


@pytest.mark.parametrize("overlap", [0, 20])
def test_a_roll_that_was_paused_resumes_with_no_gap(overlap):
    camera, rows = Camera(1, overlap_px=overlap), cloth(900, (20, 450, 40, 470), (9, 700, 29, 720))
    roll, events = start(camera), []
    for number, top in enumerate(range(0, 900 - overlap, 100 - overlap)):
        if number == 6:
            roll.pause()
            events += roll.events()
            roll = start(camera, resume=roll.checkpoint())
        roll.feed(rows[top : top + 100])
    roll.finish()
    found = places(closed_rows(events + roll.events()))
    assert (found, roll.length_mm) == ([("dark", 9, 700, 20, 20), ("dark", 20, 450, 20, 20)], 900)


def test_memory_does_not_grow_with_the_roll():
    roll = RollInspector(stand_in_detector(), Camera(10), load_params().grade, keep=False)
    frames, used = film(cloth(448, (20, 50, 40, 70), width=64), range(0, 448, 64), 64), []
    for _ in range(3):
        for frame in frames * 20:
            roll.feed(frame)
            roll.events()
        eventually(lambda: roll.events() == [] and not roll.lanes[0].tracker.is_busy)
        gc.collect()
        used.append(sys.getallocatedblocks())
    assert used[2] - used[1] < 100  # over 140 frames and 20 defects
    assert len(roll.checkpoint().model_dump_json()) < 1000
