from dataclasses import replace

import numpy as np
import pytest
from helpers import cloth
from hypothesis import given
from hypothesis import strategies as st
from scoring_helpers import SPOT, defective, good, model, result, write_dataset

from weftscan.evaluation.calibrated import CalibratedModel
from weftscan.evaluation.calibration import calibrate_score, gather_evidence, threshold_between
from weftscan.imaging.boxes import as_boxes, mask_from_boxes
from weftscan.imaging.patching import patch_defects

FAR = [200, 200, 230, 210]
scores = st.lists(st.integers(0, 99).map(lambda n: n / 100), min_size=1, max_size=120).map(np.array)


def good_images(scores, **fields):
    return [result(found=[(*FAR, s, 0)], name=f"good {n}", **fields) for n, s in enumerate(scores)]


def defects(scores, **fields):
    return [result([SPOT], found=[(*SPOT, score, 0)], **fields) for score in scores]


@pytest.mark.parametrize(
    ("good", "defective", "expected", "reason"),
    [
        ([0.1, 0.2], [0.8, 0.9], 0.5, "inside the gap"),
        ([0.1, 0.6], [0.3, 0.8], 0.7, "two good images allow no false alarm"),
        ([0.1] * 49 + [0.6], [0.3, 0.8], 0.2, "fifty allow one"),
        ([0.1] * 49 + [0.2], [0.8], 0.5, "a budget that finds nothing more is not spent"),
        ([0.6], [0.3], 0.8, "nothing can be found"),
        ([0.01], [0.03, 0.9], 0.5, "one good image vouches for nothing"),
        ([0.01] * 25, [0.03, 0.9], 0.1, "and twenty-five for little"),
        ([], [0.2], 0.5, "no good cloth at all"),
    ],
)
def test_threshold(good, defective, expected, reason):
    threshold, _ = calibrate_score(good_images(good) + defects(defective), 0.02)
    assert threshold == pytest.approx(expected), reason


@given(scores, scores, st.sampled_from([0, 1, 30]))
def test_the_budget_holds_and_no_threshold_within_it_finds_more(good, defective, allowed):
    allowed = min(allowed, len(good) - 1)
    threshold = threshold_between(good, defective, allowed)
    within = [t for t in defective if t > 0 and (good >= t).sum() <= allowed]
    assert (good >= threshold).sum() <= allowed
    assert (defective >= threshold).sum() == (defective >= min(within, default=1)).sum()


def test_a_box_that_touches_no_defect_does_not_lower_the_threshold():
    missed = result([SPOT], found=[(*FAR, 0.3, 0)])
    assert calibrate_score([*good_images([0.1] * 100), missed, *defects([0.9])], 0)[0] == 0.5


def test_a_verdict_without_boxes_calibrates_by_its_best_candidate():
    verdict = result(found=[(*FAR, 0.3, 0)], known="defective")
    assert calibrate_score([*good_images([0.1] * 100), verdict, *defects([0.9])], 0)[0] == 0.2


def test_drawn_defects_calibrate_only_where_there_are_no_real_ones():
    quiet, drawn = good_images([0.1] * 100), defects([0.3], drawn=True)
    assert calibrate_score(quiet + drawn, 0)[0] == 0.2
    assert calibrate_score(quiet + drawn + defects([0.9]), 0)[0] == 0.5


def test_defects_among_presumed_images_do_not_raise_the_threshold():
    scores, found = [0.1] * 37 + [0.85] * 3, defects([0.7, 0.8, 0.9])
    assert calibrate_score(good_images(scores) + found, 0.02)[0] == pytest.approx(0.875)
    threshold, rule = calibrate_score(good_images(scores, presumed=True) + found, 0.02)
    assert threshold == pytest.approx(0.4)
    assert "besides 3" in rule
    too_many_to_be_defects = good_images([0.85] * 40, presumed=True)
    assert calibrate_score(too_many_to_be_defects + found, 0.02)[0] == pytest.approx(0.875)


@pytest.mark.parametrize(("overlooked", "expected"), [(1, 0.425), (3, 0.85)])
def test_cloth_around_defects_may_hide_one_that_was_overlooked_but_not_many(overlooked, expected):
    around = good_images([0.8] * overlooked + [0.1] * 37)
    surrounds = [replace(one.good_cloth, source="surround") for one in around]
    results = [replace(defects([0.9])[0], surround=surround) for surround in surrounds]
    faint = defects([0.75] * 5)
    threshold, _ = calibrate_score(results + faint, 0.02)
    assert threshold == pytest.approx(expected)


def test_evidence_holds_the_alarms_on_good_cloth_and_each_defects_best_score():
    results = [
        result(found=[(*FAR, 0.4, 1), (*SPOT, 0.2, 0)]),
        result(problem="too dark"),
        result(
            [SPOT, FAR], found=[(25, 25, 90, 90, 0.7, 1), (*SPOT, 0.6, 0), (0, 0, 5, 5, 0.9, 0)]
        ),
        result(found=[(*FAR, 0.5, 0)], known="defective"),
        *defects([0.99], drawn=True),
    ]
    evidence = gather_evidence(results, ["hole", "unknown"])
    assert evidence.false_alarms == [(0.4, "unknown", 30, 10), (0.2, "hole", 10, 10)]
    assert evidence.defect_scores == [0.7, 0.5, 0]
    assert (evidence.good_megapixels, evidence.drawn, evidence.estimated) == (0.5, False, False)


def test_evidence_keeps_the_highest_alarms_and_an_even_sample_of_defects():
    levels = np.linspace(0.01, 0.99, 1500)
    evidence = gather_evidence(good_images(levels) + defects(levels, drawn=True), ["unknown"])
    assert [alarm.score for alarm in evidence.false_alarms] == levels[:499:-1].round(4).tolist()
    assert np.median(evidence.defect_scores) == pytest.approx(0.5, abs=0.01)
    assert (len(evidence.defect_scores), evidence.drawn) == (750, True)


def test_without_good_images_the_cloth_around_defects_shows_the_false_alarms(tmp_path, params):
    pictures = [
        *defective([0] * 5, split="train"),
        *defective([10] * 16, stray=50, split="val"),
        *defective([10] * 9, stray=50),
        *defective([10], stray=20),
    ]
    calibrated = CalibratedModel(model(0.5), write_dataset(tmp_path, pictures), params.evaluate)
    evidence = calibrated.thresholds.evidence
    assert calibrated.thresholds.score == pytest.approx(0.6)
    assert [alarm.score for alarm in evidence.false_alarms] == [0.4] * 16
    assert evidence.good_megapixels == pytest.approx(16 * (128**2 - 42**2) / 1e6)
    test = calibrated.score(0)[0]["test"]
    assert (test.measures["good_flagged"], test.estimated, evidence.estimated) == (0.1, True, True)


def test_the_threshold_is_a_half_where_no_boxes_were_taught(tmp_path, params):
    pictures = good(4, 55, "val") + defective([0, 1], "defective", split="val")
    dataset = write_dataset(tmp_path, pictures)
    assert CalibratedModel(model(0.9), dataset, params.evaluate).thresholds.score == 0.5


corners, sides = st.integers(0, 150), st.integers(1, 20)


@given(st.lists(st.tuples(corners, corners, sides, sides), min_size=1, max_size=3), st.booleans())
def test_patching_removes_the_defects_and_changes_nothing_else(places, is_deep):
    boxes = [[x, y, min(x + w, 160), min(y + h, 160)] for x, y, w, h in places]
    pixels = cloth(160, 160, *boxes)[..., None]
    pixels = pixels.astype(np.uint16) * 257 if is_deep else pixels
    patched, patches = patch_defects(pixels, as_boxes(boxes))
    untouched = mask_from_boxes(patches, np.zeros(len(patches), int), 160, 160) == 0
    assert patched.dtype == pixels.dtype
    assert patched.min() > 0.3 * pixels.max()
    assert np.array_equal(patched[untouched], pixels[untouched])


def test_a_defect_that_fills_the_image_cannot_be_patched():
    assert patch_defects(cloth(100, 100)[..., None], as_boxes([10, 10, 80, 80])) is None


def test_a_hole_in_a_good_image_cannot_set_the_threshold():
    found = defects([0.8, 0.9])
    with_hole = calibrate_score(good_images([0.1, 0.2, 1.0]) + found, 0.02)[0]
    assert with_hole == calibrate_score(good_images([0.1, 0.2]) + found, 0.02)[0]
