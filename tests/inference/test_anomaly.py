"""The search for unknown defects, with simple statistics standing in for the network's features."""

import cv2
import numpy as np
import pytest
from helpers import detections, stand_in_detector, write_image
from hypothesis import given
from hypothesis import strategies as st

from weftscan.data.dataset import Dataset
from weftscan.data.synthetic.defects import FABRICS
from weftscan.evaluation.references import fit_references, learn_from_verdicts
from weftscan.evaluation.styles import describe_styles
from weftscan.imaging.boxes import as_boxes, iou
from weftscan.imaging.images import with_channels
from weftscan.inference.anomaly.naming import Examples, describe
from weftscan.inference.anomaly.reference import Reference
from weftscan.inference.anomaly.regions import find_regions
from weftscan.inference.bundle import Bundle
from weftscan.inference.detector import Detector
from weftscan.inference.runtime import TileResult
from weftscan.inference.styles import Style
from weftscan.inference.tiling import plan_tiles
from weftscan.steps.ingest import ingest

HEIGHT, WIDTH = 400, 1000  # neither is a whole number of cells, and they take several tiles


class CellStatistics:
    name, lanes, is_exact = "cell statistics", 2, True
    taught = ()

    def run(self, tile):
        grey = tile[..., 0].astype(np.float32)
        even = grey / cv2.blur(grey + 1, (49, 49))
        layers = [even, *(abs(cv2.Sobel(even, -1, *axis)) for axis in ((1, 0), (0, 1)))]
        size = (tile.shape[1] // 16, tile.shape[0] // 16)
        features = cv2.resize(np.dstack(layers), size, interpolation=cv2.INTER_AREA)
        return TileResult(detections(*self.taught), None, features)


def cloth(roll, *marks, fabric=FABRICS[0], size=(HEIGHT, WIDTH)):
    """Each mark is a box and the factor by which it changes the brightness."""
    woven = fabric.weave(*size, roll)
    for (x1, y1, x2, y2), factor in marks:
        woven[y1:y2, x1:x2] *= factor
    return with_channels(fabric.photograph(woven, np.random.default_rng(roll)), 1)


def learnt(good, threshold=0.5):
    bundle = stand_in_detector().bundle
    bundle.preprocessing = bundle.preprocessing.model_copy(
        update={"gives_features": True, "tile": 512, "overlap": 96}
    )
    bundle.styles, bundle.thresholds.score = {"plain": Style.of(good)}, threshold
    detector = Detector(bundle, CellStatistics())
    cells = [detector.scan(pixels).cells for pixels in good]
    bundle.thresholds.references = {"plain": Reference.fit(cells, budget=0.02)}
    return detector


@pytest.fixture(scope="module")
def good():
    return [cloth(roll) for roll in range(12)]


@pytest.fixture(scope="module")
def detector(good):
    return learnt(good)


def test_new_good_cloth_passes_under_any_lamp(detector):
    lamps = enumerate(np.linspace(0.6, 1.2, 20), start=100)
    results = [detector.predict((cloth(roll) * lamp).astype(np.uint8)) for roll, lamp in lamps]
    assert sum(result.defective for result in results) <= 1  # the budget is one image in fifty


@pytest.mark.parametrize(
    ("box", "factor"),
    [
        ([500, 200, 506, 206], 0.4),  # a speck
        ([990, 390, 998, 398], 0.3),  # in the last, partial cell
        ([300, 100, 420, 220], 0.1),  # a hole
        ([200, 0, 520, 400], 0.8),  # a stain as long as the frame
        ([0, 150, 1000, 230], 0.7),  # a bar across the roll
        ([0, 120, 1000, 290], 0.7),  # and one over nearly half of the frame
    ],
)
def test_a_mark_is_one_unknown_defect_of_its_size(detector, box, factor):
    [defect] = detector.predict(cloth(50, (box, factor))).defects
    assert defect.label == "unknown"
    assert np.abs(np.subtract(defect.box, box)).max() <= 4


def test_a_faint_stop_mark_is_found_along_its_length(detector):
    [defect] = detector.predict(cloth(50, ([0, 200, 1000, 212], 0.93))).defects
    assert defect.box[1] <= 206 <= defect.box[3] < 260
    assert defect.box[2] - defect.box[0] > 800


@pytest.mark.parametrize("ground", [10, 250])
def test_ground_is_no_defect_and_a_speck_beside_it_is(detector, ground):
    pixels, marked = cloth(60), cloth(60, ([140, 200, 148, 208], 0.3))
    beside = np.arange(WIDTH) < 112 + 8 * np.sin(np.arange(HEIGHT) / 60)[:, None]
    pixels[beside] = marked[beside] = ground
    assert not detector.predict(pixels).defective
    [defect] = detector.predict(marked).defects
    assert iou(as_boxes(defect.box), as_boxes([140, 200, 148, 208])) > 0.4


def test_a_few_defects_among_the_good_images_hardly_move_the_reference(good, detector):
    spoilt = [
        cloth(roll, ([300, 100, 420, 220], 0.1), ([600, 0, 604, 400], 0.5)) for roll in (0, 1)
    ]
    speck = cloth(50, ([500, 200, 506, 206], 0.55))
    clean, mixed = (one.predict(speck).score for one in (detector, learnt(spoilt + good[2:])))
    assert mixed > 0.5
    assert mixed == pytest.approx(clean, abs=0.15)


def test_verdicts_follow_the_styles_level_whatever_the_threshold(good, detector):
    strict = learnt(good, threshold=0.9)
    images = [cloth(50, ([500, 200, 506, 206], factor)) for factor in np.linspace(0.6, 1, 9)]
    verdicts = [[one.predict(image).defective for image in images] for one in (detector, strict)]
    assert verdicts[0] == verdicts[1]
    assert set(verdicts[0]) == {True, False}


def test_a_taught_class_names_its_defect_but_does_not_shrink_a_large_one():
    small = [cloth(roll, size=(320, 480)) for roll in range(8)]
    detector = learnt(small)
    detector.runtime.taught = [(200, 100, 210, 110, 0.9, 0)]
    speck = detector.predict(cloth(50, ([200, 100, 210, 110], 0.3), size=(320, 480)))
    stain = detector.predict(cloth(50, ([200, 100, 360, 260], 0.7), size=(320, 480)))
    assert [defect.label for defect in speck.defects] == ["dark"]
    assert [(d.label, round(d.box[2] / 10)) for d in stain.defects] == [("unknown", 36)]


def test_examples_name_what_resembles_them(good):
    detector = learnt(good)
    bundle, reference = detector.bundle, detector.bundle.thresholds.references["plain"]
    bundle.task.classes = ["oil", "missing end"]
    descriptions = []
    for mark in (([300, 100, 312, 112], 0.4), ([600, 0, 604, 400], 0.7)):
        scan = detector.scan(cloth(70, mark))
        departures = reference.departures(scan.cells)
        region = find_regions(departures, reference.level, scan.pixels)[0]
        descriptions.append(describe(region, scan.cells, departures, reference))
    bundle.thresholds.examples = Examples(descriptions=descriptions, labels=[0, 1])
    marks = {
        "oil": ([800, 250, 810, 261], 0.5),
        "missing end": ([203, 0, 208, 400], 0.6),
        "unknown": ([0, 150, 1000, 230], 1.3),
    }
    for name, mark in marks.items():
        assert [defect.label for defect in detector.predict(cloth(71, mark)).defects] == [name]


def test_a_stored_bundle_gives_the_same_scores(detector, tmp_path):
    detector.bundle.save(tmp_path)
    pixels = cloth(50, ([500, 200, 506, 206], 0.7))
    reopened = detector.with_bundle(Bundle.load(tmp_path))
    assert reopened.predict(pixels).score == pytest.approx(detector.predict(pixels).score, abs=1e-6)


@given(st.integers(1, 60), st.integers(1, 60))
def test_tiles_meet_on_whole_cells(detector, rows, columns):
    owners = np.zeros((32 * rows, 32 * columns), np.uint8)
    for tile in plan_tiles(*owners.shape, detector.bundle.preprocessing, grid=16):
        owners[tile.rows.owned, tile.columns.owned] += 1
        assert not any(edge % 16 for span in tile for edge in span)
        for span, length in zip(tile, owners.shape, strict=True):
            assert span.own_stop == length or span.stop - span.own_stop >= 32
            assert span.own_start == 0 or span.own_start - span.start >= 32
    assert (owners == 1).all()


def test_a_sure_taught_defect_inside_a_faint_stain_is_kept():
    detector = learnt([cloth(roll, size=(320, 480)) for roll in range(8)])
    detector.runtime.taught = [(250, 150, 260, 160, 0.9999, 0), (200, 100, 210, 110, 0.6, 0)]
    found = detector.predict(cloth(50, ([200, 100, 360, 260], 0.85), size=(320, 480)))
    assert [(d.label, round(d.box[0] / 10)) for d in found.defects] == [
        ("dark", 25),
        ("unknown", 20),
    ]


def test_class_folders_become_examples_and_raise_the_level_into_the_gap(tmp_path, params):
    marks = {"oil": ([300, 100, 312, 112], 0.3), "missing end": ([200, 0, 204, 400], 0.5)}
    size, data = (320, 480), tmp_path / "data"
    for roll in range(12):
        write_image(data / f"good/{roll}.png", cloth(roll, size=size)[..., 0])
        for number, (name, mark) in enumerate(marks.items(), 1):
            write_image(
                data / f"{name}/{roll}.png", cloth(roll + 50 * number, mark, size=size)[..., 0]
            )
    ingest(data, tmp_path / "set", params.ingest, 0)
    dataset = Dataset(tmp_path / "set")
    detector = learnt([cloth(roll, size=size) for roll in range(8)])
    detector.bundle.styles, detector.bundle.task.classes = (
        describe_styles(dataset),
        dataset.info.classes,
    )
    thresholds = detector.bundle.thresholds
    thresholds.references = fit_references(detector, dataset, 0.02)
    [reference] = thresholds.references.values()
    from_good_cloth = reference.level
    thresholds.examples = learn_from_verdicts(detector, dataset, thresholds.references)
    assert reference.level == pytest.approx(1.2 * from_good_cloth)
    for name, mark in marks.items():
        assert [d.label for d in detector.predict(cloth(500, mark, size=size)).defects] == [name]
