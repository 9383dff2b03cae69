import cv2
import numpy as np
import pytest
from helpers import cloth
from hypothesis import given, settings
from hypothesis import strategies as st

from weftscan.imaging.ground import find_edges

HEIGHT, WIDTH = 300, 900
ROWS, COLUMNS = np.arange(HEIGHT), np.arange(WIDTH)


def ground(kind):
    rng = np.random.default_rng(1)
    noise = rng.normal(0, 1, (HEIGHT, WIDTH))
    streaks = cv2.GaussianBlur(noise, (0, 0), sigmaX=12, sigmaY=1.5)
    levels = {"white": noise * 0 + 255, "dark": 20 + noise, "roller": 120 + 100 * streaks + noise}
    return levels[kind].round().astype(np.uint8)


def frame(low, high, kind="white", pixels=None):
    inside = (low[:, None] <= COLUMNS) & (high[:, None] > COLUMNS)
    pixels = cloth(HEIGHT, WIDTH) if pixels is None else pixels
    return np.where(inside, pixels, ground(kind))[..., None]


@settings(max_examples=40)
@given(
    st.sampled_from(["white", "dark", "roller"]),
    st.integers(50, 250),
    st.integers(50, 250),
    st.floats(0, 6),
    st.booleans(),
)
def test_wandering_edges_are_found_on_any_ground(kind, left, right, phase, sideways):
    low = left + 8 * np.sin(ROWS / 70 + phase)
    high = WIDTH - right - 0.05 * ROWS
    pixels = frame(low, high, kind)
    edges = find_edges(pixels.swapaxes(0, 1) if sideways else pixels)
    assert edges.sideways == sideways
    assert np.abs(edges.low - low).max() < 8
    assert np.abs(edges.high - high).max() < 8
    assert edges.width == pytest.approx(np.median(high - low), abs=10)


def test_the_mask_leaves_out_the_ground_at_any_size():
    pixels = frame(100 + 0.1 * ROWS, np.full(HEIGHT, WIDTH))
    edges, is_ground = find_edges(pixels), pixels[..., 0] == 255
    assert not (edges.mask(HEIGHT, WIDTH) & is_ground).any()
    assert edges.mask(30, 90).mean() == pytest.approx(1 - is_ground.mean(), abs=0.01)


def test_ground_may_be_most_of_the_frame_or_come_into_view():
    most = find_edges(frame(600 + 0.05 * ROWS, np.full(HEIGHT, WIDTH), "dark"))
    assert most.width == pytest.approx(292, abs=5)
    arriving = find_edges(frame(0.2 * ROWS - 20, np.full(HEIGHT, WIDTH), "dark"))
    assert (arriving.low[0], arriving.low[-20]) == (0, pytest.approx(36, abs=6))


def test_a_bite_out_of_the_edge_is_not_ground():
    pixels = frame(100 + 0.02 * ROWS, np.full(HEIGHT, WIDTH))
    cv2.circle(pixels, (110, 150), 90, 255, -1)  # 100 pixels deep
    assert find_edges(pixels).low.max() < 150


def shaded(columns, share):
    pixels = cloth(HEIGHT, WIDTH)
    pixels[:, columns] = pixels[:, columns] * share
    return pixels


@pytest.mark.parametrize(
    "pixels",
    [
        pytest.param(cloth(HEIGHT, WIDTH), id="plain"),
        pytest.param(shaded(COLUMNS % 200 < 100, 0.5), id="stripes"),
        pytest.param(shaded(COLUMNS % 200 < 80, 0.03), id="black stripes"),
        pytest.param(shaded(COLUMNS < 250, 0.5), id="a stain along the border"),
        pytest.param((cloth(HEIGHT, WIDTH) * (0.4 + COLUMNS / 1500)).astype(np.uint8), id="lamp"),
        pytest.param(cloth(HEIGHT, WIDTH, (10, 0, 33, HEIGHT)), id="a mark near the border"),
        pytest.param(cloth(HEIGHT, WIDTH, (0, 0, 40, 170)), id="a mark on the border"),
        pytest.param(cloth(20, 20), id="tiny"),
    ],
)
def test_these_have_no_ground(pixels):
    assert not find_edges(pixels[..., None]).shows_ground
