import numpy as np
import pytest

from weftscan.imaging.continuation import continue_weave


@pytest.mark.parametrize("seed", range(12))
def test_a_weave_goes_on_in_step_wherever_it_was_cut(seed):
    rng = np.random.default_rng(seed)
    repeat = rng.integers(256, size=(*rng.integers(4, 33, 2), 3), dtype=np.uint8)
    cloth = np.tile(repeat, (40, 40, 1))[:128, :160]
    below, beside = rng.integers(32, size=2).tolist()
    cut = cloth[: 128 - below, : 160 - beside]
    assert np.array_equal(continue_weave(cut, below, beside), cloth)


@pytest.mark.parametrize("shape", [(70, 90, 1), (3, 5, 3), (1, 1, 1)])
def test_cloth_without_a_repeat_is_mirrored(shape):
    felt = np.random.default_rng(0).integers(256, size=shape, dtype=np.uint8)
    mirrored = np.pad(felt, [(0, 26), (0, 6), (0, 0)], "symmetric")
    assert np.array_equal(continue_weave(felt, 26, 6), mirrored)
