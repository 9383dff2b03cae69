"""No image is scored on whose twin is trained on: by names, along a roll, and across runs."""

from itertools import combinations
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from helpers import record, write_image, write_text
from PIL import Image

from weftscan import UserError
from weftscan.data.copies import names
from weftscan.data.dataset import Dataset
from weftscan.evaluation.contest import unseen_by_both


def piece(seed, height=128, width=128):
    noise = np.random.default_rng(seed).normal(0, 40, (height, width))
    return (128 + cv2.GaussianBlur(noise, (0, 0), 1)).astype(np.uint8)


def turned(pixels, degrees=20):
    return np.array(Image.fromarray(pixels).rotate(degrees, Image.Resampling.BILINEAR))


def add(data, name, pixels):
    write_image(data / name, pixels)
    write_text((data / name).with_suffix(".txt"), "0 0.5 0.5 0.1 0.1")


def remove(data, name):
    (data / name).unlink()
    (data / name).with_suffix(".txt").unlink()


def add_own_splits(data):
    for seed, split in enumerate(["train", "train", "valid", "test"], 900):
        add(data, f"{split}/{seed}.png", piece(seed))


@pytest.mark.parametrize(
    ("first", "second", "is_one"),
    [
        ("train/images/c1_jpg.rf.0a1b2c3d.jpg", "valid/images/c1_jpg.rf.99887766.jpg", True),
        ("train/7_png.rf.0a1b2c3d.jpg", "test/7_png_jpg.rf.99887766.jpg", True),
        ("train/7_png.rf.0a1b2c3d.jpg", "test/7_png.rf.aabbccdd_jpg.rf.99887766.jpg", True),
        ("raw/Roll 3.JPG", "v2/train/Roll 3_JPG.rf.99887766.jpg", True),
        ("train/c1_jpg.rf.0a1b2c3d.jpg", "train/c10_jpg.rf.99887766.jpg", False),
        ("train/hole/001_jpg.rf.0a1b2c3d.jpg", "train/stain/001_jpg.rf.99887766.jpg", False),
        ("val/slub4.png", "train/slub4_rot90_hflip.png", True),
        ("slub4.png", "slub4 - Copy (2).png", True),
        ("hole_aug_1.png", "hole_aug_2.png", False),
        ("hole (1).png", "hole (2).png", False),
        ("train/a.png", "val/a.png", False),
    ],
)
def test_names_that_tell(first, second, is_one):
    ours, theirs = names.photographs([record(first), record(second)])
    assert bool(ours and ours == theirs) == is_one


def test_slices_overlap_by_their_names_only_if_those_fit_their_size():
    slices = [
        "a_0_0_1000_500",
        "a_990_0_1990_500",
        "a_1990_0_2990_500",
        "b_0_0_1000_500",
        "a_1_2_3_4",
    ]
    assert names.overlapping_slices([record(f"{name}.png") for name in slices]).tolist() == [[0, 1]]


def test_a_name_joins_what_content_cannot(data, read, capsys):
    add_own_splits(data)
    add(data, "train/c1_jpg.rf.aaaaaaaa.png", piece(1))
    add(data, "valid/c1_jpg.rf.bbbbbbbb.png", piece(2))
    summary, _ = read()
    assert [problem["file"] for problem in summary["problems"]] == ["train/c1_jpg.rf.aaaaaaaa.png"]
    assert "2 by their names" in capsys.readouterr().err


def test_names_that_the_content_belies_throughout_cost_no_training_images(data, read):
    for number in range(20):
        add(data, f"train/c{number}_jpg.rf.aaaaaaaa.png", piece(number))
        add(data, f"valid/c{number}_jpg.rf.bbbbbbbb.png", piece(100 + number))
    summary, _ = read()
    assert (summary["images"], summary["splits"]["val"]) == (40, 20)


def test_splits_that_would_leave_nothing_to_train_on_are_made_anew(data, read):
    for number in range(7):
        add(data, f"train/{number}.png", piece(number))
        add(data, f"valid/{number}.png", turned(piece(number)))
    summary, records = read()
    assert summary["splits"] == {"train": 10, "val": 2, "test": 2}
    assert all(records[f"train/{n}.png"].split == records[f"valid/{n}.png"].split for n in range(7))


def add_frames(data, folder_of, count=36, step=64):
    """Frames of 128 rows, so that each shares half with the next."""
    roll = piece(0, step * count + 128)
    for number in range(count):
        add(data, f"{folder_of(number)}/{number}.png", roll[step * number :][:128])


def frame_splits(records):
    return {int(name.split("/")[1][:-4]): record.split for name, record in records.items()}


def test_a_roll_of_overlapping_frames_is_cut_into_runs_that_share_no_cloth(data, read):
    add_frames(data, lambda number: "roll")
    splits = frame_splits(read()[1])
    assert len(splits) >= 30
    assert set(splits.values()) == {"train", "val", "test"}
    assert all(splits.get(number + 1, split) == split for number, split in splits.items())
    assert frame_splits(read()[1]) == splits


def test_a_roll_with_its_own_splits_loses_only_the_frames_at_the_cuts(data, read):
    add_frames(data, lambda number: "train" if number < 20 else "val" if number < 28 else "test")
    assert set(range(36)) - frame_splits(read()[1]).keys() == {19, 27}


def retake(seed, view):
    """Another photograph of a piece: from an angle, and in a light that shows other fibres."""
    shown = cv2.addWeighted(piece(seed, 192, 192), 1, piece([seed, view + 1], 192, 192), 0.3, -38)
    leaning = np.array([[1, 0.04 * view, -20], [0.04 * view, 1, -20]])
    return cv2.warpAffine(shown, leaning, (160, 160))


def test_retakes_stay_in_a_sets_own_splits_and_are_otherwise_dealt_together(data, read, tmp_path):
    for seed in range(14):
        add(data, f"train/{seed}.png", retake(seed, 0))
        add(data, f"{'val' if seed % 2 else 'test'}/{seed}.png", retake(seed, 1))
    add(data, "train/copy.png", turned(retake(0, 1)))
    summary, _ = read()
    assert [problem["file"] for problem in summary["problems"]] == ["train/copy.png"]
    assert summary["copies"]["retaken_in_training"] == 14
    (tmp_path / "out/split-history.csv").unlink()
    for first, second in combinations(read(split_anew=True)[1].values(), 2):
        assert first.split == second.split or first.name.split("/")[1] != second.name.split("/")[1]


@pytest.mark.parametrize("change", [np.fliplr, turned])
def test_an_image_that_replaces_its_twin_inherits_the_split(data, read, change):
    for number in range(12):
        add(data, f"{number}.png", piece(number))
    before = {name: record.split for name, record in read()[1].items()}
    for number in range(12):
        add(data, f"{number}.png", change(piece(number)))
    summary, after = read(val=0.4, test=0.4)
    assert {name: record.split for name, record in after.items()} == before
    assert summary["copies"]["departed"] == 12


@pytest.mark.parametrize("known_by", ["content", "name", "group"])
def test_the_gate_passes_over_a_twin_of_a_training_image_that_is_gone(
    data, read, tmp_path, known_by
):
    add_own_splits(data)
    old, new = (f"{split}/x.png" for split in ("train", "test"))
    if known_by == "name":
        old, new = (name.replace(".png", f"_jpg.rf.{name[:2] * 4}.png") for name in (old, new))
    add(data, old, piece(1))
    seen = [record.sha256[:16] for record in read()[1].values() if record.split != "test"]
    add(data, new, turned(piece(1)) if known_by == "content" else piece(2))
    if known_by == "group":
        read(group_by="x")
    remove(data, old)
    champion = SimpleNamespace(data=SimpleNamespace(trained_on=seen, calibrated_on=[]))
    for _ in range(2):
        assert read()[1][new].split == "test"
        unseen = unseen_by_both(Dataset(tmp_path / "out"), champion)
        assert [record.name for record in unseen] == ["test/903.png"]


def test_a_history_that_leaves_nothing_to_train_on_is_named(data, read):
    for number, split in enumerate(["train", "val", "test"]):
        add(data, f"{split}/{number}.png", piece(number))
    read()
    add(data, "train/both.png", np.hstack([piece(0), piece(2)]))
    with pytest.raises(UserError, match=r"Delete split-history\.csv"):
        read()
