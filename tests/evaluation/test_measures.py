import numpy as np
import pytest
from helpers import outcome
from hypothesis import given
from hypothesis import strategies as st
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval
from scipy.stats import binomtest
from sklearn.metrics import roc_auc_score

from weftscan.evaluation.measures import Scorer, resample, score_split
from weftscan.evaluation.mistakes import worst_false_alarms, worst_misses
from weftscan.evaluation.rates import Rate

BOX = [10, 10, 30, 30]
FAR = [200, 200, 220, 220]
seeds = st.integers(0, 10**6)


def measures(outcomes, classes=1, weights=None):
    weights = np.ones(len(outcomes)) if weights is None else weights
    return Scorer(outcomes, classes, 0.5, 0.5).measures(weights)


def random_outcomes(seed):
    rng, outcomes = np.random.default_rng(seed), []
    for number in range(12):
        corners = rng.uniform(0, 60, (number % 4, 2))
        boxes = np.hstack([corners, corners + rng.uniform(20, 60, corners.shape)])
        labels = rng.integers(3, size=len(boxes))
        guesses = [*zip(boxes, labels, strict=True)] * 2 + [(np.array(BOX), rng.integers(4))]
        found = [(*box + rng.normal(0, 3, 4), rng.random(), label) for box, label in guesses]
        outcomes.append(
            outcome(boxes, labels, [f for f in found if rng.random() < 0.8], str(number))
        )
    return outcomes


def coco_figures(outcomes):
    def entry(image, box, label):
        x1, y1, x2, y2 = map(float, box)
        return {"image_id": image, "category_id": int(label), "bbox": [x1, y1, x2 - x1, y2 - y1]}

    defects = [
        entry(image, box, label)
        for image, o in enumerate(outcomes)
        for box, label in zip(o.record.boxes, o.record.labels, strict=True)
    ]
    truth = COCO()
    truth.dataset = {
        "info": {},
        "images": [{"id": image} for image in range(len(outcomes))],
        "categories": [{"id": label} for label in range(4)],
        "annotations": [d | {"id": n, "area": 1, "iscrowd": 0} for n, d in enumerate(defects, 1)],
    }
    truth.createIndex()
    found = [entry(i, b, k) | {"score": s} for i, o in enumerate(outcomes) for b, s, k in o.found]
    evaluation = COCOeval(truth, truth.loadRes(found), "bbox")
    evaluation.evaluate()
    evaluation.accumulate()
    evaluation.summarize()
    return evaluation.stats[:2]


@given(seeds)
def test_map_agrees_with_pycocotools_and_auroc_with_scikit_learn(seed):
    outcomes = random_outcomes(seed)
    ours = measures(outcomes, 4)
    assert [ours["map50_95"], ours["map50"]] == pytest.approx(coco_figures(outcomes), abs=1e-6)
    truth, scores = zip(*((not o.record.is_good, o.found.top_score) for o in outcomes), strict=True)
    assert ours["image_auroc"] == pytest.approx(roc_auc_score(truth, scores))


@given(seeds)
def test_a_weight_is_the_same_as_repeating_the_image(seed):
    outcomes = random_outcomes(seed)
    [weights] = resample([o.record.group for o in outcomes], 1, seed)
    repeated = [o for o, times in zip(outcomes, weights, strict=True) for _ in range(int(times))]
    assert measures(outcomes, 4, weights) == pytest.approx(measures(repeated, 4))


def test_groups_are_drawn_whole():
    weights = resample(["a", "b", "a", "c"], 50, 0)
    assert np.array_equal(weights[:, 0], weights[:, 2])
    assert (weights[:, 1:].sum(1) == 3).all()


def test_tianchi_score_by_hand():
    # With a pixel added to each side, the last box has IoU 3 * 10 / (10 * 10) = 0.3; without, 0.22.
    outcomes = [
        outcome([BOX], found=[(*BOX, 0.9, 0)]),
        outcome(found=[(*FAR, 0.8, 0)]),
        outcome([[0, 0, 9, 9]], found=[(0, 0, 2, 9, 0.7, 0)]),
    ]
    loose, strict = 1 / 2 + 1 / 2 * 2 / 3, 1 / 2
    assert measures(outcomes)["tianchi"] == pytest.approx(
        0.2 * 2 / 3 + 0.8 * (2 * loose + strict) / 3
    )


def test_counts_by_hand(params):
    outcomes = [
        outcome([BOX, FAR], [0, 1], [(*BOX, 0.9, 0), (*FAR, 0.8, 0)], "a"),
        outcome([BOX], [1], [(*BOX, 0.3, 1)], "b"),
        outcome(found=[(*BOX, 0.7, 1), (*FAR, 0.6, 1)], name="c"),
        outcome(name="d"),
    ]
    scores = score_split(outcomes, ["hole", "stain", "knot"], 0.5, None, params.evaluate, 0)
    expected = {
        "precision": 1 / 4,
        "recall": 1 / 3,
        "f1": 2 / 7,
        "image_accuracy": 0.5,
        "good_flagged": 0.5,
        "false_per_megapixel": 2,
    }
    assert {name: scores.measures[name] for name in expected} == pytest.approx(expected)
    assert scores.confusion == [[1, 0, 0, 0], [1, 0, 0, 1], [0, 0, 0, 0], [0, 2, 0, 0]]
    assert [scores.per_class[name]["accuracy"] for name in ("hole", "stain")] == [1, 0.25]
    assert scores.per_class["knot"]["ap50"] is None
    assert [(m.outcome.record.name, m.score) for m in worst_misses(outcomes, 0.5)] == [("b", 0.3)]
    assert [alarm.score for alarm in worst_false_alarms(outcomes, 0.5)] == [0.7, 0.6]


def test_false_alarms_are_unknown_without_good_images(params):
    scores = score_split([outcome([BOX])], ["hole"], 0.5, None, params.evaluate, 0)
    unknown = {name for name, value in scores.measures.items() if value is None}
    assert unknown == {"good_flagged", "false_per_megapixel", "image_auroc", "precision"}
    assert scores.rates["good_flagged"] is None


@pytest.mark.parametrize(("k", "n"), [(0, 16), (3, 10), (12, 12)])
def test_intervals_are_exact_binomial_ones(k, n):
    rate = Rate.of(k, n)
    assert (rate.low, rate.high) == pytest.approx(binomtest(k, n).proportion_ci())
