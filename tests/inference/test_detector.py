from dataclasses import replace

import numpy as np
import pytest
from helpers import DarkPatches, cloth, detections, stand_in_detector, write_image
from hypothesis import example, given
from hypothesis import strategies as st

from weftscan import UserError
from weftscan.inference.detector import Detector
from weftscan.inference.joining import distinct, join_tiles
from weftscan.inference.regions import fit_to_regions
from weftscan.inference.runtime import TileResult
from weftscan.inference.tiling import Span, Tile, cut_tile, plan_tiles

SPEC = stand_in_detector().bundle.preprocessing


def boxes_of(prediction):
    return sorted(list(defect.box) for defect in prediction.defects)


@given(st.integers(1, 1500), st.integers(1, 1500))
def test_tiles_are_bounded_and_each_pixel_has_one_owner(height, width):
    owners = np.zeros((height, width, 1), np.uint8)
    for tile in plan_tiles(height, width, SPEC):
        owners[tile.rows.owned, tile.columns.owned] += 1
        piece = cut_tile(owners, tile, SPEC.multiple)
        assert piece.size <= SPEC.tile**2
        assert piece.shape[0] % 32 == piece.shape[1] % 32 == 0
        for span, length in zip(tile, (height, width), strict=True):
            assert span.own_stop == length or span.stop - span.own_stop >= SPEC.overlap // 2
    assert (owners == 1).all()


def test_a_small_image_is_padded_with_cloth_and_not_a_wide_blank():
    pixels = cloth(100, 120)
    piece = cut_tile(pixels, plan_tiles(100, 120, SPEC)[0], 256)
    assert np.array_equal(piece[:100, :120].squeeze(), pixels.squeeze())
    assert piece[100:, 120:].std() == pytest.approx(pixels.std(), rel=0.1)


lengths = st.sampled_from([2, 9, 40, 130, 700])


@example(0, 0, 700, 700, False)
@example(0, 90, 700, 700, True)
@example(90, 0, 700, 700, True)
@example(1, 1, 700, 700, True)
@given(st.integers(0, 290), st.integers(0, 290), lengths, lengths, st.booleans())
def test_a_defect_anywhere_comes_back_as_one(x, y, width, height, gives_mask):
    detector, box = stand_in_detector(gives_mask), [x, y, x + width, y + height]
    pixels = cloth(1500, 1400, box)
    found = detector.predict(pixels, mask=True)
    if width == height == 700 and 0 in (x, y):  # so large a square at the border is a blind camera
        assert (found.defective, found.problem) == (True, "too dark")
        return
    assert boxes_of(found) == [box]
    assert np.array_equal(found.mask, np.where(pixels == 0, 255, 0))
    assert detector.runtime.largest_tile <= SPEC.tile**2


@pytest.mark.parametrize("gives_mask", [False, True])
def test_neighbours_stay_apart(gives_mask):
    boxes = [[100, 20, 103, 920], [108, 20, 111, 920], [300, 215, 310, 225], [316, 215, 326, 225]]
    assert boxes_of(stand_in_detector(gives_mask).predict(cloth(1000, 1000, *boxes))) == boxes


def test_pieces_of_a_long_yarn_join_but_not_with_one_that_crosses():
    whole = Tile(Span(0, 600, 0, 600), Span(0, 600, 0, 600))
    pieces = [(x, 100, x + 120, 104, 0.8, 0) for x in range(0, 400, 100)]
    found = detections(*pieces, (200, 40, 204, 160, 0.7, 0), (410, 100, 530, 104, 0.05, 0))
    joined = join_tiles([(whole, found)], 600, 600, reach=128)
    assert joined.above(0.5).boxes.tolist() == [[0, 100, 420, 104], [200, 40, 204, 160]]


def test_rivals_vote_and_other_defects_stay():
    found = detections((0, 0, 40, 40, 0.6, 0), (4, 0, 44, 40, 0.2, 0), (10, 10, 20, 20, 0.5, 1))
    assert distinct(found).boxes.round(4).tolist() == [[1, 0, 41, 40], [10, 10, 20, 20]]


def test_regions_gather_fragments_and_spare_a_hole_on_a_yarn():
    heat = np.zeros((300, 300), np.uint8)
    heat[10:290, 100:106] = heat[140:155, 95:112] = 255
    yarn, fragment = (100, 10, 106, 60, 0.9, 0), (100, 200, 106, 250, 0.8, 0)
    second_guess, hole = (100, 70, 106, 90, 0.1, 1), (95, 140, 112, 155, 0.95, 1)
    fitted = fit_to_regions(detections(yarn, fragment, second_guess, hole), heat)
    assert fitted.boxes.tolist() == [[95, 140, 112, 155], [95, 10, 112, 290]]


def test_boxes_are_in_the_original_pixels():
    found = stand_in_detector(scale=0.5).predict(cloth(300, 500, [100, 40, 160, 80]), mask=True)
    assert (found.width, found.height, found.mask.shape) == (500, 300, (300, 500))
    assert boxes_of(found) == [[100, 40, 160, 80]]


def test_min_score_changes_the_list_and_never_the_verdict():
    detector = stand_in_detector()
    faint = detector.predict(cloth(64, 64, [5, 5, 9, 9], level=50), min_score=0.1)
    assert (faint.defective, len(faint.defects), faint.score) == (False, 1, pytest.approx(0.4))
    clear = detector.predict(cloth(64, 64, [5, 5, 9, 9]), min_score=0.99)
    assert (clear.defective, clear.defects) == (True, [])


def test_every_kind_of_source_gives_one_result(tmp_path):
    grey, path = cloth(50, 70, [5, 6, 20, 30]), tmp_path / "布 1.png"
    write_image(path, grey)
    sources = [path, str(path), path.read_bytes(), grey, np.dstack([grey] * 3)]
    for found in stand_in_detector().predict_many(sources):
        assert boxes_of(found) == [[5, 6, 20, 30]]


@pytest.mark.parametrize(
    "array", [np.zeros((8, 8, 2)), np.zeros((3, 8, 8), np.uint8), np.uint8([1])]
)
def test_an_ambiguous_array_is_refused(array):
    with pytest.raises(UserError, match="height, width"):
        stand_in_detector().predict(array)


def test_an_exact_runtime_settles_close_calls_and_only_those():
    class Rounding(DarkPatches):
        is_exact = False

        def run(self, tile):
            found, mask, _ = super().run(tile)
            return TileResult(replace(found, scores=found.scores - 0.03), mask)

    exact = stand_in_detector()
    detector = Detector(exact.bundle, Rounding(False), lambda: exact.runtime)
    for level, score in ((39, 0.51), (0, 0.87)):
        result = detector.predict(cloth(40, 50, [20, 10, 30, 30], level=level))
        assert (result.defective, result.score) == (True, pytest.approx(score))
