"""Learning a style from arrays, with a stand-in network."""

import cv2
import numpy as np
import pytest
from helpers import detections, stand_in_detector
from learning_helpers import (
    CANVAS,
    DENIM,
    SPOT,
    TWILL,
    CellStatistics,
    swatches,
    twill_detector,
    woven,
)

from weftscan import UserError
from weftscan.imaging.depth import Levels
from weftscan.inference.detector import Detector
from weftscan.inference.learning import screening
from weftscan.inference.learning.lesson import learn_style

MEGAPIXELS = 160 * 192 / 1e6
GOOD = swatches(DENIM, range(14))


@pytest.fixture(scope="module")
def detector():
    return twill_detector()


def learn(detector, images, name="denim"):
    lesson = learn_style(detector, detector, name, images)
    return lesson, detector.with_bundle(lesson.bundle)


def with_task(detector, **changes):
    task = detector.bundle.task.model_copy(update=changes)
    return detector.with_bundle(detector.bundle.model_copy(update={"task": task}))


def assert_knows_denim(detector, convert=lambda pixels: pixels):
    good, spotted = (detector.predict(convert(woven(DENIM, 99, *spots))) for spots in ([], [SPOT]))
    assert (good.style, good.defective) == ("denim", False)
    assert spotted.defects[0].box == pytest.approx(SPOT, abs=8)


def test_unknown_cloth_becomes_a_style_and_nothing_else_changes(detector):
    before = detector.bundle.model_dump_json()
    assert detector.predict(woven(DENIM, 99)).problem == "unknown style or resolution"
    lesson, taught = learn(detector, GOOD)
    assert_knows_denim(taught)
    assert (lesson.left_out, lesson.resembles) == ({}, [])
    twill = woven(TWILL, 99, SPOT)
    assert taught.predict(twill).to_dict() == detector.predict(twill).to_dict()
    assert detector.bundle.model_dump_json() == before


def test_each_precision_is_fitted_through_its_own_graph(detector):
    bundle = detector.bundle.model_copy(update={"float_thresholds": detector.bundle.thresholds})
    exact = Detector(bundle.as_float(), CellStatistics(offset=50))
    taught = learn_style(detector.with_bundle(bundle), exact, "denim", GOOD).bundle
    assert_knows_denim(detector.with_bundle(taught))
    assert_knows_denim(exact.with_bundle(taught.as_float()))


def test_a_few_defects_are_named_and_spoil_neither_the_style_nor_the_evidence(detector):
    spotted = {f"spot {seed}": woven(DENIM, seed, SPOT) for seed in (20, 21)}
    lesson, taught = learn(detector, GOOD | spotted)
    assert set(lesson.suspects) == set(spotted)
    assert_knows_denim(taught)
    before, after = (own.bundle.thresholds.evidence.false_alarms for own in (detector, taught))
    assert max(set(after) - set(before)).score < 0.5


def test_the_evidence_gains_each_good_image_once(detector):
    _, taught = learn(detector, GOOD)
    _, again = learn(taught, swatches(DENIM, range(16)))
    before, once, twice = (own.bundle.thresholds.evidence for own in (detector, taught, again))
    assert once.good_megapixels - before.good_megapixels == pytest.approx(14 * MEGAPIXELS)
    assert twice.good_megapixels - once.good_megapixels == pytest.approx(2 * MEGAPIXELS)
    assert len(once.false_alarms) > len(before.false_alarms)
    assert once.false_alarms == sorted(once.false_alarms, reverse=True)


class SeesDarkEverywhere(CellStatistics):
    """Its taught class fires on any cloth, and more surely on a black spot."""

    def run(self, tile):
        found = detections((100, 60, 112, 72, 0.999 if tile.min() == 0 else 0.8, 0))
        return super().run(tile)._replace(candidates=found)


def test_a_taught_class_that_fires_on_the_new_cloth_is_quietened_there(detector):
    black = woven(DENIM, 99)
    black[60:72, 100:112] = 0
    _, taught = learn(Detector(detector.bundle, SeesDarkEverywhere()), GOOD)
    assert not taught.predict(woven(DENIM, 99)).defective
    assert "dark" in {defect.label for defect in taught.predict(black).defects}
    assert taught.predict(woven(TWILL, 0)).score == pytest.approx(0.8)


def test_blind_stray_and_repeated_images_are_not_learned_from(detector):
    odd = {
        "dark": woven(DENIM, 30) // 30,
        "blurred": cv2.GaussianBlur(woven(DENIM, 31), (0, 0), 6),
        "canvas": woven(CANVAS, 32),
    }
    lesson, taught = learn(detector, GOOD | odd | {"copy": woven(DENIM, 0)})
    assert {own.name for own in lesson.used} == set(GOOD)
    assert lesson.left_out.keys() == odd.keys()
    assert "too dark" in lesson.left_out["dark"]
    assert all(taught.predict(pixels).problem for pixels in odd.values())


@pytest.mark.parametrize(
    ("images", "message"),
    [
        (swatches(DENIM, range(4)), "at least 5 different images.*only 4"),
        (dict.fromkeys("abcdef", woven(DENIM, 0)), "only 1 can be used"),
        ({name: pixels // 30 for name, pixels in GOOD.items()}, "7-0.png can't.*too dark"),
        ({name: 16 * pixels.astype(np.uint16) for name, pixels in GOOD.items()}, "16 bits"),
        (GOOD | swatches(CANVAS, range(5)), "14 look like 7-0.png, and 5 don't, such as 16-0.png"),
    ],
)
def test_images_that_make_no_style_are_refused(detector, images, message):
    with pytest.raises(UserError, match=message):
        learn(detector, images)


def test_a_model_without_features_is_refused():
    with pytest.raises(UserError, match="--methods weftnet"):
        learn(stand_in_detector(), GOOD)


def test_cloth_that_a_style_already_covers_is_learned_and_said_to_be(detector):
    lesson, _ = learn(detector, swatches(TWILL, range(10, 16)), "lot 2")
    assert (list(lesson.bundle.styles), lesson.resembles) == (["twill", "lot 2"], ["twill"])


@pytest.mark.parametrize(
    ("task", "convert"),
    [
        ({"channels": 3}, lambda grey: grey),
        ({"channels": 1}, lambda grey: np.dstack([grey, grey, grey // 2])),
        ({"levels": Levels(0, 4095)}, lambda grey: 16 * grey.astype(np.uint16)),
    ],
)
def test_images_are_read_as_the_model_reads_them(detector, task, convert):
    images = {name: convert(pixels) for name, pixels in GOOD.items()}
    assert_knows_denim(learn(with_task(detector, **task), images)[1], convert)


def test_reading_stops_when_there_are_enough_images(detector, monkeypatch):
    monkeypatch.setattr(screening, "MOST_IMAGES", 8)
    lesson, _ = learn(detector, GOOD)
    assert {own.name for own in lesson.used} == set(list(GOOD)[:8])
