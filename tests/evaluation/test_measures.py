import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval
from scipy.stats import binomtest
from scoring_helpers import result
from sklearn.metrics import average_precision_score, roc_auc_score

from weftscan.evaluation.measures import Scorer, resample
from weftscan.evaluation.mistakes import worst_false_alarms, worst_misses
from weftscan.evaluation.rates import Rate
from weftscan.evaluation.scoring import score_split

BOX = [10, 10, 30, 30]
FAR = [200, 200, 220, 220]
LABELS = ["hole", "stain", "knot", "unknown"]
seeds = st.integers(0, 10**6)


def measures(results, classes=1, weights=None):
    return Scorer(results, [*map(str, range(classes)), "unknown"], 0.5, 0.5).measures(weights)


def random_results(seed):
    rng, results = np.random.default_rng(seed), []
    for number in range(12):
        corners = rng.uniform(0, 60, (number % 4, 2))
        boxes = np.hstack([corners, corners + rng.uniform(20, 60, corners.shape)])
        labels = rng.integers(3, size=len(boxes))
        guesses = [*zip(boxes, labels, strict=True)] * 2 + [(np.array(BOX), rng.integers(4))]
        found = [(*box + rng.normal(0, 3, 4), rng.random(), label) for box, label in guesses]
        results.append(result(boxes, labels, [f for f in found if rng.random() < 0.8], str(number)))
    return results


def coco_figures(results):
    def entry(image, box, label):
        x1, y1, x2, y2 = map(float, box)
        return {"image_id": image, "category_id": int(label), "bbox": [x1, y1, x2 - x1, y2 - y1]}

    defects = [
        entry(image, box, label)
        for image, r in enumerate(results)
        for box, label in zip(r.record.boxes, r.record.labels, strict=True)
    ]
    truth = COCO()
    truth.dataset = {
        "info": {},
        "images": [{"id": image} for image in range(len(results))],
        "categories": [{"id": label} for label in range(4)],
        "annotations": [d | {"id": n, "area": 1, "iscrowd": 0} for n, d in enumerate(defects, 1)],
    }
    truth.createIndex()
    found = [entry(i, b, k) | {"score": s} for i, r in enumerate(results) for b, s, k in r.found]
    evaluation = COCOeval(truth, truth.loadRes(found), "bbox")
    evaluation.evaluate()
    evaluation.accumulate()
    evaluation.summarize()
    return evaluation.stats[:2]


@given(seeds)
def test_map_agrees_with_pycocotools_and_auroc_with_scikit_learn(seed):
    results = random_results(seed)
    ours = measures(results, 4)
    assert [ours["map50_95"], ours["map50"]] == pytest.approx(coco_figures(results), abs=1e-6)
    truth, scores = zip(*((not r.record.is_good, r.found.top_score) for r in results), strict=True)
    assert ours["image_auroc"] == pytest.approx(roc_auc_score(truth, scores))


@given(seeds)
def test_a_weight_is_the_same_as_repeating_the_image(seed):
    results = random_results(seed)
    [weights] = resample([r.record.group for r in results], 1, seed)
    repeated = [r for r, times in zip(results, weights, strict=True) for _ in range(int(times))]
    assert measures(results, 4, weights) == pytest.approx(measures(repeated, 4))


def test_groups_are_drawn_whole():
    weights = resample(["a", "b", "a", "c"], 50, 0)
    assert np.array_equal(weights[:, 0], weights[:, 2])
    assert (weights[:, 1:].sum(1) == 3).all()


def test_tianchi_score_by_hand():
    # With a pixel added to each side, the last box has IoU 3 * 10 / (10 * 10) = 0.3; without, 0.22.
    results = [
        result([BOX], found=[(*BOX, 0.9, 0)]),
        result(found=[(*FAR, 0.8, 0)]),
        result([[0, 0, 9, 9]], found=[(0, 0, 2, 9, 0.7, 0)]),
    ]
    loose, strict = 1 / 2 + 1 / 2 * 2 / 3, 1 / 2
    assert measures(results)["tianchi"] == pytest.approx(
        0.2 * 2 / 3 + 0.8 * (2 * loose + strict) / 3
    )


def test_counts_by_hand(params):
    results = [
        result([BOX, FAR], [0, 1], [(*BOX, 0.9, 0), (*FAR, 0.8, 0)], "a"),
        result([BOX], [1], [(*BOX, 0.3, 1)], "b"),
        result(found=[(*BOX, 0.7, 1), (*FAR, 0.6, 1)], name="c"),
        result(name="d"),
    ]
    scores = score_split(results, LABELS, 0.5, params.evaluate, 0)
    expected = {
        "precision": 1 / 4,
        "recall": 1 / 3,
        "f1": 2 / 7,
        "image_accuracy": 0.5,
        "good_flagged": 0.5,
        "false_per_megapixel": 2,
    }
    assert {name: scores.measures[name] for name in expected} == pytest.approx(expected)
    assert scores.confusion == [[1, 0, 0, 0, 0], [1, 0, 0, 0, 1], [0] * 5, [0] * 5, [0, 2, 0, 0, 0]]
    assert [scores.per_class[name]["accuracy"] for name in ("hole", "stain")] == [1, 0.25]
    assert scores.per_class["knot"]["ap50"] is None
    assert [(m.result.record.name, m.score) for m in worst_misses(results, LABELS, 0.5)] == [
        ("b", 0.3)
    ]
    assert [alarm.score for alarm in worst_false_alarms(results, 0.5)] == [0.7, 0.6]


def test_false_alarms_are_unknown_without_good_cloth(params):
    scores = score_split([result([BOX])], LABELS, 0.5, params.evaluate, 0)
    unknown = {name for name, value in scores.measures.items() if value is None}
    assert unknown == {"good_flagged", "false_per_megapixel", "image_auroc", "precision"}
    assert scores.rates["good_flagged"] is None


@pytest.mark.parametrize(("k", "n"), [(0, 16), (3, 10), (12, 12)])
def test_intervals_are_exact_binomial_ones(k, n):
    rate = Rate.of(k, n)
    assert (rate.low, rate.high) == pytest.approx(binomtest(k, n).proportion_ci())


@pytest.fixture
def score(params):
    settings = params.evaluate.model_copy(update={"bootstrap_draws": 2})
    return lambda results: score_split(results, LABELS, 0.5, settings, 0)


@pytest.mark.parametrize("seed", range(10))
def test_the_matrix_the_galleries_and_the_rates_agree(score, seed):
    results = random_results(seed)
    results += [result(found=[(*FAR, seed / 10, 1)], known="defective", verdict_label=1)]
    scores, misses = score(results), worst_misses(results, LABELS, 0.5)
    counts, found = np.array(scores.confusion), scores.rates["defects_found"]
    assert counts[:, -1].sum() == len(misses) == found.n - found.k
    assert counts[-1].sum() == len(worst_false_alarms(results, 0.5))
    assert scores.measures["found"] == pytest.approx(found.k / found.n)


def test_found_ap_takes_any_box_that_touches():
    loose = [0, 0, 150, 150]
    results = [
        result([BOX], found=[(*loose, 0.9, 1), (*BOX, 0.85, 0)]),
        result(found=[(*FAR, 0.8, 0)]),
        result(found=[(*FAR, 0.7, 1), (*BOX, 0.6, 1)], known="defective"),
    ]
    expected = average_precision_score([1, 0, 1], [0.9, 0.8, 0.7])
    assert measures(results)["found_ap"] == pytest.approx(expected, abs=0.005)


def test_an_unknown_box_finds_a_defect_without_naming_it_and_is_an_alarm_on_good_cloth(score):
    named = result([BOX], found=[(*BOX, 0.9, 0)])
    scores = score([named, result([BOX], found=[(*BOX, 0.9, 3)]), result(found=[(*FAR, 0.9, 3)])])
    assert scores.per_class["hole"].items() >= {"defects": 2, "found": 2, "named": 1}.items()
    expected = {"found": 1, "recall": 0.5, "precision": 0.5, "good_flagged": 1}
    assert scores.measures.items() >= expected.items()
    assert scores.confusion[-1] == [0, 0, 0, 1, 0]


def test_verdicts_are_scored_by_image_and_cost_the_boxes_nothing(score):
    verdicts = [
        result(found=[(*FAR, 0.9, 1), (*BOX, 0.8, 0)], known="defective", verdict_label=1),
        result(found=[(*FAR, 0.95, 0), (*BOX, 0.8, 1)], known="defective", verdict_label=1),
        result(known="defective", verdict_label=0),
        result(found=[(*FAR, 0.99, 0)], known="defective"),
    ]
    alone = score([*verdicts, result()])
    counts = {name: (rate.k, rate.n) for name, rate in alone.rates.items()}
    assert counts.items() >= {"defects_found": (3, 4), "folder_named": (1, 3)}.items()
    assert (alone.measures["map50"], alone.measures["f1"], alone.mostly_boxed) == (
        None,
        None,
        False,
    )
    mixed = score([*verdicts, result([BOX], found=[(*BOX, 0.6, 0)])])
    assert (mixed.measures["map50"], mixed.measures["f1"]) == (1, 1)


def test_an_image_with_a_problem_is_flagged_but_never_found(score):
    scores = score([result([BOX], problem="too dark"), result(problem="too dark"), result()])
    counts = {name: rate.k for name, rate in scores.rates.items()}
    assert counts == {
        "defects_found": 0,
        "defective_flagged": 1,
        "good_flagged": 1,
        "not_judged": 2,
    }
    assert (scores.measures["image_auroc"], scores.measures["image_accuracy"]) == (0, 1 / 3)


def test_drawn_defects_never_mix_with_real_ones(score):
    drawn = [result([BOX], [3], [(*BOX, 0.9, 0)], drawn=True, style=style) for style in "aab"]
    alone = score(drawn)
    assert (alone.drawn, alone.measures["found"], alone.measures["map50"]) == (True, 1, 1)
    mixed = score([*drawn, result([BOX], style="b")])
    assert (mixed.drawn, mixed.rates["defects_found"].n) == (False, 1)
    by_style = {name: (own.drawn, own.measures["found"]) for name, own in mixed.per_style.items()}
    assert by_style == {"a": (True, 1), "b": (False, 0)}
