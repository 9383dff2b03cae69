import cv2
import numpy as np
import pytest
from helpers import mask, write_image, write_text
from PIL import Image

from weftscan import UserError

BOX, OTHER_BOX = [20, 10, 30, 30], [2, 10, 12, 30]


def pair(data, drawn, name="a", folder="", suffix="png"):
    write_image(data / folder / f"images/{name}.png")
    write_image(data / folder / f"masks/{name}.{suffix}", drawn)


def two(first, second):
    return mask(first) + np.roll(mask(second), -18, axis=1)


def soft(drawn):
    return cv2.GaussianBlur(drawn, (3, 3), 0)


@pytest.mark.parametrize(
    ("drawn", "suffix"),
    [
        *((mask(value), "png") for value in (1, 236, 255, (255, 0, 0), (9, 200, 30, 255))),
        *((soft(mask(value)), "png") for value in (40, 255, (0, 0, 255))),
        *((mask(value), "jpg") for value in (255, (255, 255, 255), (255, 0, 0))),
        (mask(1).astype(np.uint16) * 65535, "png"),
        (mask(1).astype(bool), "bmp"),
    ],
)
def test_all_these_are_the_same_mask(data, read, drawn, suffix):
    pair(data, drawn, suffix=suffix)
    pair(data, mask(255), "b")
    summary, records = read()
    assert summary["defects"] == {"defect": 2}
    assert np.abs(records["images/a.png"].boxes - BOX).max() <= (suffix == "jpg")


@pytest.mark.parametrize(
    ("drawn", "suffix", "defects"),
    [
        (two(1, 5), "png", {"1": 1, "5": 1}),
        (soft(two(2, 5)), "png", {"2": 1, "5": 1}),
        (two(1, 2) + np.roll(mask(255), 15, axis=1), "png", {"1": 1, "2": 1}),
        (two(85, 255), "png", {"defect": 2}),
        (soft(two((255, 0, 0), (0, 128, 0))), "png", {"#00ff00": 1, "#ff0000": 1}),
        (two((255, 0, 0), (0, 0, 255)), "jpg", {"#0000ff": 1, "#ff0000": 1}),
    ],
)
def test_classes_by_number_and_by_colour(data, read, drawn, suffix, defects):
    pair(data, drawn, suffix=suffix)
    summary, records = read()
    assert summary["defects"] == defects
    assert np.abs(np.sort(records["images/a.png"].boxes, 0) - [OTHER_BOX, BOX]).max() <= 1


def test_a_palettes_numbers_are_the_classes(data, read):
    pair(data, mask())
    picture = Image.fromarray(two(1, 2))
    picture.putpalette([0, 0, 0, 128, 0, 0, 0, 128, 0])
    picture.save(data / "masks/a.png")
    write_text(data / "classes.txt", "stain\nhole")
    summary, records = read()
    assert list(summary["defects"]) == ["hole", "stain"]
    assert records["images/a.png"].labels.tolist() == [0, 1]


@pytest.mark.parametrize(
    ("folders", "setting", "defects"),
    [
        (("Hole", "ThinBar"), "auto", {"Hole": 1, "ThinBar": 1}),
        (("roll 1", "roll 2"), "auto", {"defect": 2}),
        (("silk", "wool"), "one", {"defect": 2}),
    ],
)
def test_the_class_may_be_the_folder(data, read, folders, setting, defects):
    for folder, paint in zip(folders, [(255, 0, 0, 255), (0, 0, 0, 128)], strict=True):
        write_image(data / folder / "images/t_1.bmp")
        write_image(data / folder / "attachments/t_1_1.png", mask(paint))
    assert read(mask_classes=setting)[0]["defects"] == defects


@pytest.mark.parametrize(
    ("drawn", "suffix", "cause"),
    [(255 - mask(), "png", "black ground"), (mask(1), "jpg", "PNG"), (mask().T, "png", "40 x 50")],
)
def test_a_mask_that_cannot_be_trusted_is_named(data, read, drawn, suffix, cause):
    pair(data, drawn, suffix=suffix)
    with pytest.raises(UserError, match=f"masks/a.*{cause}"):
        read()


def test_a_set_laid_out_like_aitex(data, read):
    for number in range(12):
        write_image(data / f"NoDefect_images/roll/{number}.png")
    for name in ("two", "unused/deep", "empty", "maskless"):
        write_image(data / f"Defect_images/{name}.png")
    write_image(data / "Mask_images/two_mask1.png", mask())
    write_image(data / "Mask_images/two_mask2.png", np.roll(mask(), 18, axis=1))
    write_image(data / "Mask_images/deep_mask.png", np.dstack([mask(), mask(0) + 255]))
    write_image(data / "Mask_images/empty_mask.png", mask(0))
    summary, _ = read(unlabelled="good")
    assert (summary["images"], summary["good"], summary["defects"]) == (14, 12, {"defect": 3})
    problems = [problem["file"] for problem in summary["problems"]]
    assert problems == ["Defect_images/empty.png", "Defect_images/maskless.png"]


def test_masks_of_one_name_go_to_their_own_split(data, read):
    for split, value in (("train", 1), ("val", 2), ("test", 0)):
        pair(data, mask(value), "1", split)
    write_text(data / "classes.txt", "_background_\nhole\nstain\n")
    summary, records = read()
    assert summary["defects"] == {"hole": 1, "stain": 1}
    labels = {r.split: r.labels.tolist() for r in records.values() if not r.drawn}
    assert labels == {"train": [0], "val": [1], "test": []}


@pytest.mark.parametrize("good", ["good", "ok"])
def test_mvtec_is_split_anew(data, read, good):
    for number in range(6):
        for folder in (f"train/{good}", f"test/{good}", "test/cut"):
            write_image(data / f"carpet/{folder}/{number:03d}.png")
        write_image(data / f"carpet/ground_truth/cut/{number:03d}_mask.png", mask())
    summary, records = read()
    assert (summary["good"], summary["defects"], summary["problems"]) == (12, {"cut": 6}, [])
    assert sum(r.split == "train" and not r.is_good for r in records.values()) == 4
