import numpy as np
import pytest

from weftscan.priors.scale import working_scale
from weftscan.priors.window_sizes import cluster_windows, drop_contained


def test_planted_sizes_are_found_with_the_fewest_windows():
    planted = np.array([[20, 20], [10, 300], [400, 12]])
    sizes = np.repeat(planted, 50, axis=0) * np.random.default_rng(0).uniform(0.9, 1.1, (150, 2))
    assert cluster_windows(sizes, 0.8, seed=0) == pytest.approx(planted, rel=0.03)
    assert len(cluster_windows(sizes[:50], 0.8, seed=0)) == 1


@pytest.mark.parametrize(
    ("common", "rare", "scale"),
    [
        ((4, 4), (4, 4), 1),
        ((20, 90), (40, 40), 0.6),
        ((100, 100), (2, 900), 1),  # one rare hairline keeps every pixel
        ((900, 900), (900, 900), 0.25),
    ],
)
def test_working_scale(common, rare, scale):
    assert working_scale(np.array([common] * 99 + [rare]), np.array([0] * 99 + [1])) == scale


def test_the_papers_example_of_contained_windows():
    sizes = [(55, 38), (63, 70), (132, 115), (263, 302), (37, 442), (327, 32)]
    assert set(drop_contained(sizes)) == {(63, 70), (263, 302), (37, 442), (327, 32)}
