"""The scan's doubts, the windows around them, and the fusion of a window's views."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from helpers import DarkPatches, cloth, detections, stand_in_detector

from weftscan.imaging.orientation import ORIENTATIONS
from weftscan.inference.detector import Detector
from weftscan.inference.doubts import MARGIN, windows_around
from weftscan.inference.runtime import TileResult
from weftscan.inference.views import AREA_SHARE, FREE_WINDOWS, fuse_views


class DoubtsDarkCells(DarkPatches):
    """Its scan doubts each cell with a dark pixel, and its look is `DarkPatches`."""

    pixels_looked_at = 0

    def run(self, tile):
        darkest = cv2.erode(tile, np.ones((16, 16), np.uint8), anchor=(0, 0))[::16, ::16]
        return TileResult(detections(), (darkest < 60).astype(np.float32))

    def look(self, window):
        self.pixels_looked_at += window.size
        return super().run(window)


def twice_looking(runtime):
    bundle = stand_in_detector(runtime.gives_mask).bundle
    bundle.preprocessing.views = list(ORIENTATIONS)
    return Detector(bundle, runtime)


@pytest.mark.parametrize("view", ORIENTATIONS)
def test_a_box_and_a_map_come_back_from_any_orientation(view):
    pixels = np.zeros((30, 50, 1), np.uint8)
    pixels[4:9, 10:32] = 1
    changed = view.apply(pixels)[..., 0]
    x, y, width, height = cv2.boundingRect(changed)
    box = np.float32([[x, y, x + width, y + height]])
    assert view.undo_boxes(box, 30, 50).tolist() == [[10, 4, 32, 9]]
    assert np.array_equal(view.undo(changed), pixels[..., 0])


def test_windows_hold_every_doubted_cell_with_its_margin_and_never_overlap():
    rng = np.random.default_rng(0)
    for _ in range(200):
        shape = 2 * rng.integers(1, 30, 2)
        doubted = rng.random(shape) < rng.choice([0.002, 0.01, 0.2])
        doubted[rng.integers(shape[0]), : rng.integers(shape[1])] |= rng.random() < 0.3
        covered = np.zeros(16 * shape, np.uint8)
        for window in windows_around(doubted, 128):
            covered[window] += 1
            assert not any(side % 32 for side in covered[window].shape)
        needed = cv2.dilate(doubted.view(np.uint8), np.ones((2 * MARGIN + 1,) * 2, np.uint8))
        assert covered.max() <= 1
        assert (covered[::16, ::16] >= needed).all()


def test_a_score_is_the_mean_over_views_and_a_box_their_weighted_mean():
    fused = fuse_views(
        [
            detections((0, 0, 40, 40, 0.9, 0), (0, 0, 40, 40, 0.3, 0), (90, 0, 99, 9, 0.6, 0)),
            detections((0, 0, 46, 40, 0.6, 0), (0, 0, 40, 40, 0.3, 1)),
            detections(),
        ]
    )
    assert fused.scores.tolist() == pytest.approx([0.5, 0.2, 0.1])
    assert fused.labels.tolist() == [0, 0, 1]
    assert fused.boxes[0].tolist() == pytest.approx([0, 0, 42, 40])


@pytest.mark.parametrize("gives_mask", [False, True])
def test_looking_twice_finds_what_one_whole_pass_does(gives_mask):
    boxes = [[3, 5, 20, 30], [250, 240, 262, 270], [40, 400, 690, 406], [680, 100, 700, 130]]
    pixels = cloth(500, 700, *boxes)
    twice = twice_looking(DoubtsDarkCells(gives_mask)).predict(pixels, mask=True)
    once = stand_in_detector(gives_mask).predict(pixels, mask=True)
    assert sorted(twice.detections.boxes.round().tolist()) == sorted(boxes)
    assert not gives_mask or np.array_equal(twice.mask, once.mask)


def test_good_cloth_gets_no_second_look():
    detector = twice_looking(DoubtsDarkCells(False))
    assert not detector.predict(cloth(500, 700)).defective
    assert detector.runtime.pixels_looked_at == 0


def test_a_flood_is_reported_whole_for_a_bounded_work():
    boxes = [[x, y, x + 6, y + 6] for x in range(20, 1000, 60) for y in range(20, 760, 60)]
    detector = twice_looking(DoubtsDarkCells(False))
    result = detector.predict(cloth(768, 1024, *boxes))
    assert sorted(result.detections.boxes.round().tolist()) == boxes
    overlapping = (256 / (256 - 64)) ** 2  # the stand-in's tiles are small
    budget = AREA_SHARE * 768 * 1024 + FREE_WINDOWS * 128**2
    assert detector.runtime.pixels_looked_at <= overlapping * budget


def test_another_extent_of_a_defect_is_a_candidate_and_never_a_second_defect():
    class AlsoSeesItsMiddle(DoubtsDarkCells):
        def look(self, window):
            whole = super().look(window).candidates
            inward = np.float32([12, 12, -12, -12])
            middle = replace(whole, boxes=whole.boxes + inward, scores=whole.scores - 0.1)
            return TileResult(whole.concatenate([whole, middle]), None)

    detector, pixels = twice_looking(AlsoSeesItsMiddle(False)), cloth(200, 200, [60, 60, 100, 100])
    assert (
        len(detector.predict(pixels).defects)
        == len(detector.inspect(pixels[..., None]).candidates)
        == 1
    )
    whole, middle = detector.predict(pixels, min_score=0.01).defects
    assert (whole.score, middle.score) == pytest.approx((0.9, 0.8 * 0.5))
    assert middle.box == pytest.approx((72, 72, 88, 88))
