from collections import Counter

import cv2
import numpy as np
import pytest
from helpers import cloth, snapshot, write_image, write_text
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare

from weftscan.data.augment import light
from weftscan.data.augment.crops import Crops, FalseAlarmSpot
from weftscan.data.augment.direction import has_direction
from weftscan.data.augment.geometry import View, hide_ground, look, rescale
from weftscan.data.augment.plain import PlainCrops
from weftscan.data.augment.settings import Diet, DrawSettings
from weftscan.data.dataset import Dataset, Sample, class_counts
from weftscan.imaging.boxes import (
    as_boxes,
    boxes_from_mask,
    mask_from_boxes,
    region_boxes,
    sizes,
    window,
)
from weftscan.steps.augment import augment
from weftscan.steps.ingest import ingest

PLAIN = DrawSettings(
    flip=True, turn="auto", zoom=1, stretch=1, tilt=0, brightness=0, noise=0, mixup=0
)
flags = st.booleans()


def painted(box, height=100, width=120):
    boxes, labels = as_boxes(box), np.array([1])
    mask = mask_from_boxes(boxes, labels, height, width)
    return Sample(np.where(mask, 255, 0).astype(np.uint8)[..., None], boxes, labels, mask)


def extent(marked):
    rows, columns = np.nonzero(marked)
    return [columns.min(), rows.min(), columns.max() + 1, rows.max() + 1]


@given(
    st.lists(st.integers(2, 40), min_size=4, max_size=4), st.floats(0.75, 1.4), flags, flags, flags
)
def test_boxes_and_masks_follow_the_pixels(numbers, zoom, flip_x, flip_y, transpose):
    x, y, width, height = numbers
    view = View((60, 50), 192, zoom, flip_x, flip_y, transpose)
    seen = look(painted([x, y, x + width, y + height]), view)
    assert extent(seen.pixels[..., 0] > 127) == pytest.approx(seen.boxes[0], abs=0.75)
    assert extent(seen.mask == 2) == pytest.approx(seen.boxes[0], abs=0.75)


def test_an_unscaled_turn_is_exact():
    pixels = np.random.default_rng(0).integers(0, 255, (64, 64, 3), np.uint8)
    sample = Sample(pixels, as_boxes([]), np.array([], int))
    turned = look(sample, View((32, 32), 64, flip_x=True, transpose=True))
    assert np.array_equal(turned.pixels, np.rot90(pixels))


@given(st.floats(0.25, 1), st.floats(1 / 1.5, 1.5), st.integers(40, 60), flags)
def test_a_hairline_survives(scale, zoom, x, transpose):
    small = rescale(painted([x, 50, x + 2, 950], height=1000), scale)
    seen = look(small, View((x * scale, 500 * scale), 96, zoom, transpose=transpose))
    assert sizes(seen.boxes).max() == 96
    assert (seen.mask > 0).any(axis=0 if transpose else 1).all()


def test_a_sliver_is_no_label():
    assert not len(look(painted([60, 10, 100, 50]), View((32, 32), 64)).boxes)


def test_mixup_keeps_both_images_labels():
    mixed = light.mix(painted([0, 0, 10, 10]), painted([50, 50, 60, 60]))
    assert boxes_from_mask(mixed.mask)[0].tolist() == mixed.boxes.tolist()
    assert mixed.pixels[5, 5] == mixed.pixels[55, 55] == 128


@pytest.mark.parametrize(
    ("tall", "wide", "round_", "directed"),
    [(30, 0, 0, True), (0, 2, 0, True), (20, 0, 80, True), (22, 18, 5, False), (1, 0, 40, False)],
)
def test_direction(tall, wide, round_, directed):
    boxes = [[0, 0, 4, 90]] * tall + [[0, 0, 90, 4]] * wide + [[0, 0, 9, 10]] * round_
    assert has_direction(as_boxes(boxes)) == directed


def crops_of(prepared, settings):
    return Crops(
        Dataset(prepared.dataset), Dataset(prepared.augmented / "pasted"), settings, 1, 256
    )


@pytest.mark.parametrize(("turn", "lying"), [("auto", False), ("never", False), ("always", True)])
def test_a_broken_end_is_turned_only_on_request(prepared, turn, lying):
    crops, rng = (
        crops_of(prepared, PLAIN.model_copy(update={"turn": turn})),
        np.random.default_rng(0),
    )
    drawn = [crops.draw(rng) for _ in range(150)]
    ends = np.vstack([sizes(crop.boxes[crop.labels == 0]) for crop in drawn])
    assert len(ends) > 10
    assert (ends[:, 0] > ends[:, 1]).any() == lying


def test_false_alarms_get_crops(prepared):
    crops, rng = crops_of(prepared, PLAIN), np.random.default_rng(0)
    dataset = Dataset(prepared.dataset)
    index, good = next((i, r) for i, r in enumerate(dataset.split("train")) if r.is_good)
    crops.false_alarms = [FalseAlarmSpot(index, 160, 128, 0.9)] * 100
    colour = dataset.pixels(good).mean((0, 1))
    hits = sum(np.allclose(crops.draw(rng).pixels.mean((0, 1)), colour, atol=3) for _ in range(200))
    assert 35 < hits < 80


@pytest.mark.parametrize("good_images", [True, False])
def test_a_papers_crops_show_each_image_equally_often(prepared, good_images):
    dataset, rng = Dataset(prepared.dataset), np.random.default_rng(0)
    crops = PlainCrops(dataset, Diet.of(good_images), 1, 320, outlines_only=False)
    shown = [record for record in dataset.split("train") if good_images or not record.is_good]
    drawn = Counter(crops.draw(rng).labels.tobytes() for _ in range(600))
    expected = Counter(record.labels.tobytes() for record in shown)
    assert drawn.keys() == expected.keys()
    counts = [(drawn[labels], 600 * count / len(shown)) for labels, count in expected.items()]
    assert chisquare(*zip(*counts, strict=True)).pvalue > 0.001


def test_a_tint_scales_each_channel():
    grey = Sample(np.full((2, 2, 3), 200, np.uint8), as_boxes([]), np.zeros(0, int), None)
    assert light.tint(grey, np.array([0.5, 1, 2])).pixels[1, 1].tolist() == [100, 200, 255]


def test_a_set_with_no_good_image_gives_crops_of_good_cloth(tmp_path, params):
    for number in range(16):
        pixels = np.random.default_rng(number).integers(120, 140, (200, 200), np.uint8)
        pixels[90:110, 90:110] = 20
        write_image(tmp_path / f"data/images/{number}.png", pixels)
        write_text(tmp_path / f"data/labels/{number}.txt", "0 0.5 0.5 0.1 0.1")
    ingest(tmp_path / "data", tmp_path / "set", params.ingest, 0)
    augment(tmp_path / "set", tmp_path / "more", params.augment, 0)
    crops = Crops(Dataset(tmp_path / "set"), Dataset(tmp_path / "more/pasted"), PLAIN, 1, 256)
    rng = np.random.default_rng(0)
    good = [crop for crop in (crops.draw(rng) for _ in range(100)) if not len(crop.boxes)]
    assert 15 < len(good) < 50
    assert min(crop.pixels.min() for crop in good) > 100


def test_rare_defects_are_pasted_from_training_onto_training(tmp_path, params):
    for split, ground, count in (("train", 100, 12), ("val", 200, 2), ("test", 200, 2)):
        for number in range(count):
            rng = np.random.default_rng([number, len(split)])
            pixels = rng.integers(ground - 9, ground + 9, (120, 120), np.uint8)
            pixels[50:70, 50:70] = 20 if number < 2 else 60
            write_image(tmp_path / f"data/{split}/images/{number}.png", pixels)
            label = f"{int(number < 2)} 0.5 0.5 {1 / 6} {1 / 6}"
            write_text(tmp_path / f"data/{split}/labels/{number}.txt", label)
    ingest(tmp_path / "data", tmp_path / "set", params.ingest, 0)
    for out in ("first", "second"):
        augment(tmp_path / "set", tmp_path / out, params.augment, 0)
    assert snapshot(tmp_path / "first") == snapshot(tmp_path / "second")

    pasted = Dataset(tmp_path / "first/pasted")
    assert len(pasted.records) == 3  # 2 of the rare class, topped up to half of 10
    assert class_counts(pasted.records)[1] >= 3
    for sample in map(pasted.sample, pasted.records):
        assert sample.pixels.max() < 150
        assert sample.pixels[window(sample.boxes[-1], -0.5)].max() < 25


@pytest.mark.parametrize("tilt", [-0.7, -0.3, 0.4])
def test_a_tilted_diagonal_threads_box_follows_its_pixels(tilt):
    pixels = np.full((200, 200, 1), 150, np.uint8)
    cv2.line(pixels, (60, 70), (140, 130), 20, 3)
    sample = Sample(pixels, region_boxes(pixels[..., 0] < 100), np.array([0]))
    seen = look(sample, View((100, 100), 200, stretch=1.2, tilt=tilt))
    assert np.abs(seen.boxes - region_boxes(seen.pixels[..., 0] < 100)).max() < 10


def test_a_defects_reflection_in_the_hidden_ground_is_labelled_too():
    pixels = cloth(400, 1000, [200, 100, 220, 120])[..., None]
    pixels[np.arange(1000) < 150 + 4 * np.sin(np.arange(400) / 60)[:, None]] = 250
    hidden = hide_ground(Sample(pixels, as_boxes([200, 100, 220, 120]), np.array([2])))
    assert (hidden.labels.tolist(), hidden.mask) == ([2, 2], None)
    assert hidden.boxes[1, 2] < 150
    assert all(hidden.pixels[window(box)].mean() < 20 for box in hidden.boxes)
    assert (hidden.pixels == 250).mean() < 0.01
