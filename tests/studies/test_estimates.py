import numpy as np
import pytest
from scipy import stats

from weftscan.evaluation.measures import resample
from weftscan.studies.estimates import Measured, estimate, verdict

IMAGES = 40
WEIGHTS = resample(list(map(str, range(IMAGES))), 300, seed=0)


def measured(by_image):
    """A measure that averages over images, from its values by seed and image."""
    return Measured(by_image.mean(1), by_image @ WEIGHTS.T / IMAGES)


def test_with_like_images_it_is_student_s_interval_over_seeds():
    values = np.array([0.50, 0.53, 0.49])
    found = estimate(measured(np.tile(values[:, None], IMAGES)), IMAGES)
    assert found.interval == pytest.approx(stats.ttest_1samp(values, 0).confidence_interval())


def test_with_like_seeds_it_is_student_s_interval_over_images():
    values = np.random.default_rng(0).uniform(0.2, 0.8, IMAGES)
    found = estimate(measured(np.tile(values, (3, 1))), IMAGES)
    expected = stats.ttest_1samp(values, 0).confidence_interval()
    assert found.interval == pytest.approx(expected, abs=0.005)


@pytest.mark.parametrize(("of_seeds", "of_images"), [(0.03, 0.01), (0.003, 0.2), (0.02, 0.08)])
def test_like_variants_are_seldom_told_apart(of_seeds, of_images):
    rng = np.random.default_rng(0)

    def variant():
        luck = rng.normal(0, of_seeds, (3, 1)) + rng.normal(0, of_images, IMAGES)
        return measured(0.5 + luck + rng.normal(0, 0.02, (3, IMAGES)))

    said = [verdict(estimate(variant().minus(variant()), IMAGES, -1)) for _ in range(1000)]
    assert 0.92 < said.count("within noise") / len(said) < 0.98


def test_pairing_shows_a_gain_that_is_far_inside_each_variant_s_interval():
    rng = np.random.default_rng(0)
    hardness = rng.uniform(0.1, 0.9, IMAGES)
    plain, better = (measured(hardness + g + rng.normal(0, 0.01, (3, IMAGES))) for g in (0, 0.02))
    assert estimate(better, IMAGES).mean < estimate(plain, IMAGES).interval[1]
    assert verdict(estimate(better.minus(plain), IMAGES, -1)) == "higher"
    assert verdict(estimate(plain.minus(better), IMAGES, -1)) == "lower"


def test_too_little_evidence_gives_no_verdict():
    gain = np.full((3, IMAGES), 0.3)
    assert verdict(estimate(measured(gain[:1]), IMAGES, -1)) == "one seed can't tell"
    assert verdict(estimate(measured(gain), 4, -1)) == "too few test images to tell"
