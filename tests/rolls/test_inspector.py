"""The geometry, with a stand-in detector that takes every dark patch for a defect."""

import cv2
import helpers
import numpy as np
import pytest
from helpers import stand_in_detector
from hypothesis import given
from hypothesis import strategies as st

import weftscan
from weftscan import UserError
from weftscan.inference.bundle import Evidence, FalseAlarm
from weftscan.inference.styles import Style
from weftscan.params import load_params
from weftscan.rolls.camera import Camera
from weftscan.rolls.continuity import SeamWatch
from weftscan.rolls.inspector import RollInspector
from weftscan.rolls.threshold import RollThresholds, expect, roll_threshold

RULES = load_params().grade
AS_SEEN = {
    "down": lambda rows: rows,
    "up": np.flipud,
    "right": np.transpose,
    "left": lambda rows: np.fliplr(rows.T),
}


def cloth(length, boxes=(), width=300, **options):
    """The weave's pitch divides no frame's length, or the frames would be near repeats."""
    return helpers.cloth(length, width, *boxes, **{"pitch": 5.37} | options)


def inspect(rows, camera, frame=100, lost=(), scale=1.0):
    roll = RollInspector(stand_in_detector(scale=scale), camera, RULES)
    given_out = []
    for number, top in enumerate(
        range(0, len(rows) - camera.overlap_px, frame - camera.overlap_px)
    ):
        pixels = AS_SEEN[camera.direction](rows[top : top + frame])
        given_out += roll.feed(b"damaged" if number in lost else pixels)
    assert given_out + roll.finish() == roll.defects
    return roll


def places(roll):
    return sorted((d.label, *d[2:6]) for d in roll.defects)


patches = st.tuples(st.integers(0, 1150), st.integers(4, 40), st.integers(4, 700))


@given(
    st.lists(patches, min_size=1, max_size=4),
    st.integers(40, 400),
    st.integers(0, 30),
    st.sampled_from(list(AS_SEEN)),
    st.sampled_from([1.0, 0.5]),
)
def test_any_defects_come_back_once_wherever_the_seams_fall(shapes, frame, overlap, way, scale):
    boxes = [
        (40 + 70 * lane, top, 40 + 70 * lane + width, min(top + length, 1200))
        for lane, (top, width, length) in enumerate(shapes)
    ]
    roll = inspect(cloth(1200, boxes, 400), Camera(0.5, 2, way, overlap), frame, scale=scale)
    found = np.array([place[1:] for place in places(roll)]) / [0.5, 2, 0.5, 2]
    found[:, 2:] += found[:, :2]
    assert found.shape == (len(boxes), 4)
    assert np.abs(found - boxes).max() <= (0 if scale == 1 else 2)
    assert roll.length_mm == 2400


def test_a_yarn_through_forty_frames_is_one_defect_and_graded_by_hand():
    rows = cloth(10_000, [(50, 150, 53, 4150), (200, 5095, 212, 5105), (20, 8000, 180, 8004)])
    result = inspect(rows, Camera(1)).grade()
    assert (result.defects, result.points) == (3, 5 * 4 + 1 + 3)
    assert (result.points_per_100_m2, result.accepted) == (24 * 100_000 / (10 * 300), False)


def test_a_slanted_yarn_is_one_defect():
    rows = cloth(3000, [(20 + top // 20, top, 24 + top // 20, top + 1) for top in range(3000)])
    assert places(inspect(rows, Camera(1))) == [("dark", 20, 0, 153, 3000)]


def test_a_camera_loop_gets_a_defect_soon_after_it_ends_and_may_reuse_its_buffer():
    roll, rows = (
        weftscan.start_roll(stand_in_detector(), Camera(1)),
        cloth(4000, [(5, 90, 25, 110)]),
    )
    buffer, reported = np.empty((100, 300), np.uint8), []
    for number in range(40):
        buffer[:] = rows[100 * number :][:100]
        reported += [number for _ in roll.feed(buffer)]
    assert len(reported) == 1
    assert reported[0] < 10


@pytest.mark.parametrize(
    ("lost", "overlap", "gap"),
    [
        ([0], 0, (0, 100)),
        ([3, 4], 0, (300, 200)),
        ([9], 0, (900, 100)),
        ([3], 10, (280, 80)),
        ([10], 10, (910, 90)),
    ],
)
def test_a_lost_frame_is_uninspected_and_moves_nothing(lost, overlap, gap):
    roll = inspect(cloth(1000, [(5, 700, 25, 720)]), Camera(1, overlap_px=overlap), lost=lost)
    assert places(roll) == [("dark", 5, 700, 20, 20), ("uninspected", 0, gap[0], 300, gap[1])]
    assert (roll.length_mm, roll.grade().accepted) == (1000, False)


def test_selvedges_and_what_lies_beside_the_cloth_are_left_out():
    rows = cloth(500, [(0, 0, 45, 500), (235, 0, 300, 500), (100, 50, 110, 60)])
    roll = inspect(rows, Camera(2, width_mm=400, edge_mm=80, selvedge_mm=10))
    assert (places(roll), roll.grade().width_mm) == ([("dark", 200, 100, 20, 20)], 380)


def gaps(roll):
    return sorted((*gap[2:6], gap.reason) for gap in roll.defects if gap.is_gap)


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda rows: rows * 0, "too dark"),
        (lambda rows: rows * 0 + 255, "too bright"),
        (lambda rows: cv2.GaussianBlur(rows, (0, 0), 3), "out of focus|no cloth in view"),
    ],
)
def test_blind_frames_are_one_gap_with_its_reason_and_no_defect(spoil, reason):
    rows = cloth(1000, [(5, 700, 25, 720)])
    rows[300:600] = spoil(rows[300:600])
    roll = inspect(rows, Camera(1))
    assert places(roll) == [("dark", 5, 700, 20, 20), ("uninspected", 0, 300, 300, 300)]
    [(named, metres)] = roll.grade().uninspected_reasons.items()
    assert (named in reason.split("|"), metres) == (True, 0.3)


def test_a_frozen_camera_sees_its_frame_once():
    roll = inspect(np.tile(cloth(100, [(5, 40, 25, 60)]), (10, 1)), Camera(1))
    assert gaps(roll) == [(0, 100, 300, 900, "the same frame repeated")]
    assert (roll.problem, roll.grade().defects) == ("the same frame repeated", 1)


@pytest.mark.parametrize("way", AS_SEEN)
def test_a_blind_part_of_a_frame_is_a_gap_and_the_rest_is_inspected(way):
    rows = cloth(1600, [(0, 420, 300, 560), (100, 700, 120, 720)])
    roll = inspect(rows, Camera(1, direction=way), frame=400)
    [(x, y, width, length, reason)] = gaps(roll)
    assert (x, width, reason) == (0, 300, "too dark")
    assert 400 <= y <= 420
    assert 560 <= y + length <= 620
    assert [place for place in places(roll) if place[0] == "dark"] == [("dark", 100, 700, 20, 20)]


@pytest.mark.parametrize("way", AS_SEEN)
@pytest.mark.parametrize(("selvedge", "width", "found"), [(0, 400, 2), (40, 320, 1)])
def test_the_width_is_measured_between_wandering_edges(way, selvedge, width, found):
    rows = cloth(1200, [(250, 100, 260, 110), (134, 310, 144, 320)], width=600)
    left = (100 + 15 * np.sin(np.arange(1200) / 190))[:, None]
    rows[(np.arange(600) < left) | (np.arange(600) >= left + 400)] = 30
    result = inspect(rows, Camera(1, direction=way, selvedge_mm=selvedge), frame=300).grade()
    assert (result.defects, result.uninspected_m) == (found, 0)
    assert result.width_mm == pytest.approx(width, abs=12)


def test_a_shadow_that_passes_for_ground_in_one_frame_does_not_in_the_roll():
    rows = cloth(1500, width=600)
    left = (300 + 10 * np.sin(np.arange(600) / 90))[:, None]
    rows[:600][np.arange(600) < left] = 30
    roll = inspect(rows, Camera(1), frame=300)
    [(x, y, width, length, reason)] = gaps(roll)
    assert (x, y, length, reason) == (0, 0, 600, "part of the width is hidden")
    assert (width, roll.grade().width_mm) == (pytest.approx(300, abs=12), 600)


@pytest.mark.parametrize("frame", [1, 7, 330])
def test_frames_of_a_few_rows_are_checked_together(frame):
    rows = cloth(1000, [(50, 700, 70, 720)])
    assert places(inspect(rows, Camera(1), frame)) == [("dark", 50, 700, 20, 20)]
    rows[330:660] = 0
    unseen = inspect(rows, Camera(1), frame).grade().uninspected_m
    assert unseen == pytest.approx(0.33, abs=0.03)


@pytest.mark.parametrize(("stated", "unseen"), [(250, 0), (303, 0), (500, 0.2)])
def test_cloth_beside_the_view_is_uninspected(stated, unseen):
    result = inspect(cloth(1000), Camera(1, width_mm=stated)).grade()
    assert (result.uninspected_m2, result.accepted) == (unseen, not unseen)


def test_cloth_of_no_known_style_is_uninspected():
    detector, pitches = stand_in_detector(), {"fine": 4.3, "coarse": 13.7}
    for name, pitch in pitches.items():
        samples = (cloth(256, seed=seed, pitch=pitch)[..., None] for seed in range(8))
        detector.bundle.styles[name] = Style.of(samples)
    for style, verdict, styles in [(None, "accepted", ["coarse"]), ("fine", "incomplete", [])]:
        roll = weftscan.start_roll(detector, Camera(1), style=style)
        for frame in np.split(cloth(1024, pitch=pitches["coarse"]), 4):
            roll.feed(frame)
        assert (roll.grade().verdict, roll.styles) == (verdict, styles)
    with pytest.raises(UserError, match="no style 'satin'"):
        weftscan.start_roll(detector, Camera(1), style="satin")


def test_what_lies_between_the_thresholds_is_doubtful():
    rows = cloth(1000, [(5, 100, 25, 120)])
    rows[500:520, 50:70] = 30  # it scores 0.6
    roll = weftscan.start_roll(stand_in_detector(), Camera(1), threshold=0.8)
    assert [row.label for row in roll.feed(rows) + roll.finish()] == ["dark", "doubtful: dark"]


def test_frames_that_do_not_join_are_inspected_apart_but_share_a_defect():
    shading = np.linspace(1, 0.7, 100)[:, None]
    rows = (cloth(600) * np.tile(shading, (6, 1))).astype(np.uint8)
    rows[292:306, 100:130] = 0
    detector = stand_in_detector()
    roll = weftscan.start_roll(detector, Camera(1))
    for frame in np.split(rows, 6):
        roll.feed(frame)
    assert (roll.grade().uninspected_m, places(roll)) == (0, [("dark", 100, 292, 30, 14)])
    assert detector.runtime.largest_tile == 128 * 320  # one frame, padded


def test_a_bar_that_begins_on_a_true_seam_does_not_part_the_frames():
    rows, watch = cloth(600)[..., None], SeamWatch()
    rows[300:350] = rows[300:350] * 0.7
    assert all(watch.runs_on(frame) for frame in np.split(rows, 6))


def with_evidence(megapixels, alarms, defects):
    bundle = stand_in_detector().bundle
    listed = [FalseAlarm(score, "dark", 5, 5) for score in sorted(alarms, reverse=True)]
    bundle.thresholds.evidence = Evidence(
        good_megapixels=megapixels, false_alarms=listed, defect_scores=defects
    )
    return bundle


def test_the_threshold_keeps_a_clean_rolls_false_points_rare():
    def scores(count, seed):
        return 1 / (1 + np.exp(4.5 - np.random.default_rng(seed).exponential(0.8, count)))

    camera, per_100_yd2 = Camera(0.2), 2090  # megapixels
    bundle = with_evidence(20, scores(200, 0), [0.999] * 10)
    on_roll = scores(10 * per_100_yd2, 1)
    assert (on_roll >= bundle.thresholds.score).sum() > RULES.limit
    assert (on_roll >= roll_threshold(bundle, camera, RULES)).sum() < RULES.limit / 4
    faint = with_evidence(20, scores(200, 0), [0.6] * 10)
    assert roll_threshold(faint, camera, RULES) == 0.6


def test_false_points_are_unknown_until_enough_good_cloth_is_seen():
    little, much = (with_evidence(megapixels, [0.9, 0.2], [0.95]) for megapixels in (16, 836.127))
    assert expect(little, RollThresholds(0.5, 0.5), Camera(0.2), RULES).false_points is None
    assert (
        expect(much, RollThresholds(0.5, 0.5), Camera(1), RULES).false_points == 0.1
    )  # one in 1,000 yd2


def test_a_hole_that_no_class_names_is_graded_as_a_hole():
    rows = cloth(900, width=800)
    cv2.circle(rows, (400, 450), 80, 250, cv2.FILLED)
    roll = inspect(rows, Camera(0.25), frame=300)
    assert [(d.label, round(d.width_mm, -1)) for d in roll.defects] == [("unknown hole", 40)]
    assert roll.grade().points == 4
