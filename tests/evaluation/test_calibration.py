import numpy as np
import pytest
from helpers import outcome
from hypothesis import given
from hypothesis import strategies as st

from weftscan.evaluation.calibration import calibrate_score, threshold_within_budget

scores = st.lists(st.integers(0, 99).map(lambda n: n / 100), min_size=1, max_size=120).map(np.array)


@pytest.mark.parametrize(
    ("good", "defective", "expected", "reason"),
    [
        ([0.1, 0.2], [0.8, 0.9], 0.5, "inside the gap"),
        ([0.1, 0.6], [0.3, 0.8], 0.7, "two good images allow no false alarm"),
        ([0.1] * 49 + [0.6], [0.3, 0.8], 0.2, "fifty allow one"),
        ([0.1] * 49 + [0.2], [0.8], 0.5, "a budget that finds nothing more is not spent"),
        ([0.6], [0.3], 0.8, "nothing can be found"),
    ],
)
def test_threshold(good, defective, expected, reason):
    found = threshold_within_budget(np.array(good), np.array(defective), 0.02)
    assert found == pytest.approx(expected), reason


@given(scores, scores, st.sampled_from([0, 0.02, 0.3]))
def test_the_budget_holds_and_no_threshold_within_it_finds_more(good, defective, budget):
    threshold = threshold_within_budget(good, defective, budget)
    allowed = [t for t in defective if t > 0 and (good >= t).mean() <= budget]
    assert (good >= threshold).mean() <= budget
    assert (defective >= threshold).sum() == (defective >= min(allowed, default=1)).sum()


def test_without_good_images_it_is_the_best_f1(params):
    box, far = [0, 0, 10, 10], [50, 50, 60, 60]
    outcomes = [
        outcome([box], found=[(*box, 0.9, 0), (*far, 0.7, 0)]),
        outcome([box], found=[(*box, 0.6, 0), (*far, 0.2, 0)]),
    ]
    assert calibrate_score(outcomes, params.evaluate)[0] == pytest.approx(0.4)
