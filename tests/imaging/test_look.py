import numpy as np
import pytest
from helpers import cloth

from weftscan.imaging.look import group_by_look, look_of
from weftscan.imaging.repeats import Likeness, RepeatWatch


def look(pixels):
    return look_of(np.atleast_3d(pixels))


def on_white(pixels):
    return np.where(np.arange(400) < 90 + np.arange(300)[:, None] / 20, 255, pixels)


@pytest.mark.parametrize(
    "change",
    [
        lambda pixels: (pixels * 0.6).astype(np.uint8),
        np.fliplr,
        np.rot90,
        lambda pixels: cloth(300, 400, (100, 100, 220, 200), seed=1),
        on_white,
    ],
    ids=["lamp", "flip", "turn", "defect", "ground"],
)
def test_a_look_moves_far_less_than_between_fabrics(change):
    pixels = cloth(300, 400)
    moved = np.linalg.norm(look(change(pixels)) - look(pixels))
    assert moved < np.linalg.norm(look(cloth(300, 400, pitch=7)) - look(pixels)) / 4


def test_fabrics_are_grouped_by_weave_and_colour_with_the_largest_first():
    def looks(count, pitch, dye=(1, 1, 1)):
        pieces = (cloth(96, 96, seed=seed, pitch=pitch)[..., None] * dye for seed in range(count))
        return [look(piece.astype(np.uint8)) for piece in pieces]

    groups = group_by_look(looks(4, 9) + looks(20, 5) + looks(8, 5, (1, 0.7, 0.5)))
    assert groups.tolist() == [2] * 4 + [0] * 20 + [1] * 8


def test_a_large_set_is_grouped_from_a_sample_and_strays_make_no_group():
    rng = np.random.default_rng(0)
    centres = np.array([look(cloth(96, 96, pitch=pitch)) for pitch in (3, 7, 16)])
    fabrics = np.repeat([0, 1, 2], [3000, 1500, 2])
    groups = group_by_look(list(centres[fabrics] + rng.normal(0, 0.01, (4502, centres.shape[1]))))
    assert np.array_equal(groups[:4500], fabrics[:4500])
    assert groups.max() == 1


@pytest.mark.parametrize("count", [0, 1, 5, 6, 7])
def test_a_few_images_of_one_fabric_are_one_group(count):
    looks = [look(cloth(96, 96, seed=seed)) for seed in range(count)]
    assert group_by_look(looks).tolist() == [0] * count


def test_a_copy_is_a_frozen_camera_and_fresh_noise_is_standing_cloth():
    first, second, third = np.split(cloth(300, 200), 3)  # with the weave in step
    noisy = (second + np.random.default_rng(0).integers(-1, 2, second.shape)).astype(np.uint8)
    watch = RepeatWatch()
    frames = [first, second, second, noisy, third, third[:50]]
    new, still, frozen = Likeness
    assert list(map(watch.compare, frames)) == [new, new, frozen, still, new, new]
