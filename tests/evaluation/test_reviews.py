"""What reviews teach, from the station's folder to the gate, with stand-in networks."""

import numpy as np
import pytest
from helpers import cloth, ingest_settings, stand_in_detector, write_image
from learning_helpers import CellStatistics
from reviewing import review
from scoring_helpers import SPOT, defective, good, model, write_dataset

from weftscan.data.augment.crops import Crops
from weftscan.data.dataset import Dataset
from weftscan.evaluation.calibrated import CalibratedModel
from weftscan.evaluation.contest import judge
from weftscan.evaluation.styles import describe_styles
from weftscan.imaging.boxes import as_boxes
from weftscan.inference.bundle import Bundle
from weftscan.inference.detector import Detector
from weftscan.inference.learning.lesson import learn_style
from weftscan.steps.cluster import cluster
from weftscan.steps.ingest import ingest

CHALK, SLUB = (240, (36, 12)), (60, (12, 12))  # a grey level, and a width and height


def marked(seed, *marks):
    """Cloth, and the marks' boxes. Each mark is its kind, and its corner."""
    pixels, boxes = cloth(288, 400, seed=seed), []
    for (level, (width, height)), (x, y) in marks:
        pixels[y : y + height, x : x + width] = level
        boxes.append((x, y, x + width, y + height))
    return pixels, boxes


def reviewed_set(root, reviews):
    for number in range(12):
        write_image(root / f"good/{number}.png", marked(number)[0])
    for number, (kind, verdict) in enumerate(reviews):
        pixels, [box] = marked(100 + number, (kind, (130 + 16 * number, 130)))
        review(root / "station", f"r{number}", pixels, [("slub", box, verdict)], margin=400)
    ingest([root / "good", root / "station"], root / "set", ingest_settings(), 0)
    return Dataset(root / "set")


def calibrated(dataset, params):
    bundle = stand_in_detector().bundle
    bundle.preprocessing.gives_features, bundle.preprocessing.tile = True, 512
    bundle.task.classes, bundle.styles = dataset.info.classes, describe_styles(dataset)
    return CalibratedModel(Detector(bundle, CellStatistics()), dataset, params.evaluate).detector


def labels(detector, *marks):
    result = detector.predict(marked(999, *marks)[0])
    assert result.problem is None
    return [defect.label for defect in result.defects]


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    reviews = [(CHALK, "rejected")] * 4 + [(SLUB, "confirmed")] * 5
    return reviewed_set(tmp_path_factory.mktemp("reviewed"), reviews)


@pytest.fixture(scope="module")
def taught(dataset, params):
    return calibrated(dataset, params)


def test_a_recurring_mark_passes_and_a_named_defect_has_its_name(taught, tmp_path):
    taught.bundle.save(tmp_path)
    stored = taught.with_bundle(Bundle.load(tmp_path))
    assert labels(stored, (CHALK, (82, 98))) == []
    assert labels(stored, (SLUB, (82, 98))) == ["slub"]


def test_a_harmless_mark_hides_no_defect_beside_it_and_no_longer_one(taught):
    assert labels(taught, (CHALK, (82, 98)), (SLUB, (194, 98))) == ["slub"]
    assert labels(taught, (CHALK, (82, 98)), (SLUB, (122, 98)))
    assert labels(taught, ((CHALK[0], (300, 12)), (50, 98)))


def test_learning_the_style_again_keeps_its_harmless_marks(taught):
    [style], swatches = taught.bundle.styles, {str(n): marked(50 + n)[0] for n in range(8)}
    relearnt = taught.with_bundle(learn_style(taught, taught, style, swatches).bundle)
    assert labels(relearnt, (CHALK, (82, 98))) == []


def test_two_slips_of_the_finger_hide_no_defect(tmp_path, params):
    slips = reviewed_set(tmp_path, [(SLUB, "rejected")] * 2 + [(CHALK, "rejected")])
    assert labels(calibrated(slips, params), (SLUB, (82, 98))) == ["unknown"]


def test_a_stations_loose_boxes_never_shrink_the_images(tmp_path, params):
    large = reviewed_set(tmp_path, [((150, (90, 90)), "confirmed")] * 5)
    priors = cluster(large.folder, tmp_path / "priors", params.cluster, 0)
    assert (priors.has_boxes, priors.from_reviews, priors.coarse_scale) == (True, True, 1)


def test_training_crops_are_aimed_at_rejected_marks(dataset, params):
    plain = params.augment.draw.model_copy(update={"brightness": 0, "noise": 0, "mixup": 0})
    crops, rng = Crops(dataset, dataset, plain, 1, 48), np.random.default_rng(0)
    on_chalk = sum((crops.draw(rng).pixels == CHALK[0]).sum() > 150 for _ in range(500))
    assert 12 < on_chalk < 35  # four marks get 4%, and would get under 1% by chance


def rejected(count, level, split):
    return good(count, level, split, roll=split, rejected=as_boxes(SPOT))


# A spot of grey level g scores 0.9 - g / 100. The champion sees up to 44, and the challenger to 28.
@pytest.mark.parametrize(
    ("reviews", "refusal"),
    [
        ([], "where it takes 90%"),
        (rejected(2, 40, "train"), "where it takes 90%"),  # two mended marks may be luck
        (rejected(8, 40, "train"), ""),
        (rejected(8, 40, "train") + rejected(9, 10, "test"), ""),  # they are no sample of cloth
        (
            rejected(20, 40, "train") + defective([35] * 4, split="train", roll="r"),
            "misses too many confirmed defects",
        ),
    ],
)
def test_mended_corrections_may_cost_a_little_of_the_score(tmp_path, params, reviews, refusal):
    dataset = write_dataset(tmp_path, defective(range(30)) + good(20) + reviews)
    settings = params.registration.gate.model_copy(update={"draws": 50})
    verdict = judge(model(0.615, 11), model(0.455, 10), dataset, set(), "f1", 0.5, settings, 0)
    assert verdict.passed == (not refusal), verdict
    assert refusal in " ".join(check.reason for check in verdict.checks if not check.passed)
