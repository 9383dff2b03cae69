import csv

import numpy as np
import pytest
from helpers import snapshot, write_image, write_text
from PIL import Image

from weftscan import UserError
from weftscan.data.dataset import Dataset
from weftscan.steps.ingest import ingest


@pytest.fixture
def data(tmp_path):
    return tmp_path / "my data"


@pytest.fixture
def read(data, tmp_path, params):
    def read():
        summary = ingest(data, tmp_path / "out", params.ingest, 0)
        return summary, {record.name: record for record in Dataset(tmp_path / "out").records}

    return read


def yolo(data, name, text="0 0.5 0.5 0.2 0.5", split=""):
    write_image(data / split / "images" / f"{name}.png")
    if text is not None:
        write_text(data / split / "labels" / f"{name}.txt", text)


def fill(data):
    for number in range(12):
        yolo(data, f"filler{number}")


def mask(value=255):
    pixels = np.zeros((40, 50), np.uint8)
    pixels[10:30, 20:30] = value
    return pixels


@pytest.mark.parametrize(
    "text",
    [
        "0 0.5 0.5 0.2 0.5",
        "\ufeff0\t0.5  0.5 0.2 0.5 \r\n\r\n",
        "0.0 5e-1 .5 0.2 0.5\n",
        "0 0.4 0.25 0.6 0.25 0.5 0.75",
    ],
)
def test_yolo_boxes_come_out_in_pixels(data, read, text):
    yolo(data, "a", text)
    assert read()[1]["images/a.png"].boxes.tolist() == [[20, 10, 30, 30]]


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("0 25 20 10 20", "line 1: the box lies outside"),
        ("\n0 0.5 0.5 0 0.2", "line 2: the box has no area"),
        ("0 0,5 0,5 0,2 0,2", "decimal points"),
        ("0 nan 0.5 0.2 0.2", "outside"),
        ("0 0.5 0.5 0.2", "expected"),
        ("-1 0.5 0.5 0.2 0.2", "class id"),
        (None, "no label file"),
    ],
)
def test_an_image_with_a_bad_label_is_reported_and_never_good(data, read, text, problem):
    fill(data)
    yolo(data, "bad", text)
    summary, records = read()
    assert (summary["images"], summary["good"]) == (12, 0)
    assert "images/bad.png" not in records
    [reported] = summary["problems"]
    assert "bad." in reported["file"]
    assert problem in reported["problem"]


def test_an_empty_label_file_and_a_good_folder_are_good_cloth(data, read):
    yolo(data, "a")
    yolo(data, "b", "")
    write_image(data / "good/c.png")
    assert read()[0]["good"] == 2


def test_a_truncated_image_is_reported(data, read):
    fill(data)
    broken = data / "images/filler0.png"
    broken.write_bytes(broken.read_bytes()[:500])
    assert [problem["file"] for problem in read()[0]["problems"]] == ["images/filler0.png"]


def test_too_many_bad_labels_stop_it_and_leave_no_output(data, read, tmp_path):
    yolo(data, "a")
    yolo(data, "b", "0 25 20 10 20")
    with pytest.raises(UserError, match=r"(?s)1 of the 2.*labels/b\.txt"):
        read()
    assert [path.name for path in tmp_path.iterdir()] == [data.name]


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("data.yaml", "names: [hole, no]"),
        ("config/set.yml", "names:\n  1: no\n  0: hole\n"),
        ("labels/classes.txt", "\ufeffhole\r\nno\r\n"),
    ],
)
def test_class_names(data, read, file, text):
    yolo(data, "a", "1 0.5 0.5 0.2 0.5")
    write_text(data / file, text)
    summary, _ = read()
    assert (summary["defects"], summary["problems"]) == ({"no": 1}, [])


def test_a_no_break_space_in_a_name_is_a_space(data, read):
    yolo(data, "a")
    write_text(data / "classes.txt", "oil\u00a0spot ")
    assert read()[0]["defects"] == {"oil spot": 1}


def test_an_id_beyond_the_names_is_refused(data, read):
    yolo(data, "a", "2 0.5 0.5 0.2 0.5")
    write_text(data / "data.yaml", "names: [cut, hole]")
    with pytest.raises(UserError, match=r"a\.txt, line 1: class id 2"):
        read()


def test_own_splits_are_kept_and_a_missing_one_is_carved_from_training(data, read):
    for number in range(12):
        yolo(data, f"t{number}", split="train")
    yolo(data, "v", split="valid")
    write_text(data / "data.yaml", "train: ../train/images\nval: ../valid/images\nnames: [hole]")
    summary, records = read()
    assert summary["splits"] == {"train": 10, "val": 1, "test": 2}
    assert records["valid/images/v.png"].split == "val"


def test_splits_may_be_lists_of_images_from_another_machine(data, read):
    for name, split in (("a", "train"), ("b", "val"), ("c", "test")):
        yolo(data, name)
        write_text(data / f"{split}.txt", f"C:\\sets\\cloth\\images\\{name}.png\n")
    write_text(data / "d.yaml", "{train: train.txt, val: val.txt, test: test.txt, names: [hole]}")
    assert [record.split for record in read()[1].values()] == ["train", "val", "test"]


def test_boxes_are_on_the_upright_image(data, read):
    exif = Image.Exif()
    exif[0x0112] = 6
    data.mkdir()
    Image.new("L", (50, 40)).save(data / "a.JPG", exif=exif)
    write_text(data / "a.txt", "0 0.5 0.5 0.5 0.2")
    record = read()[1]["a.JPG"]
    assert (record.width, record.height, record.boxes.tolist()) == (40, 50, [[10, 20, 30, 30]])


@pytest.mark.parametrize("value", [1, 236, 255])
@pytest.mark.parametrize("name", ["masks/a.png", "images/a_mask.png", "Mask_images/a_mask.jpg"])
def test_masks_give_boxes(data, read, name, value):
    write_image(data / "images/a.png")
    write_image(data / name, mask(255 if name.endswith("jpg") else value))
    summary, records = read()
    assert summary["defects"] == {"defect": 1}
    assert records["images/a.png"].boxes.tolist() == [[20, 10, 30, 30]]


def test_a_set_laid_out_like_aitex(data, read):
    for number in range(12):
        write_image(data / f"NoDefect_images/roll/{number}.png")
    for name in ("two", "unused/deep", "empty", "maskless"):
        write_image(data / f"Defect_images/{name}.png")
    write_image(data / "Mask_images/two_mask1.png", mask())
    write_image(data / "Mask_images/two_mask2.png", np.roll(mask(), 18, axis=1))
    write_image(data / "Mask_images/deep_mask.png", np.dstack([mask(), mask(0) + 255]))
    write_image(data / "Mask_images/empty_mask.png", mask(0))
    write_image(data / "__MACOSX/Defect_images/two.png")
    summary, _ = read()
    assert (summary["images"], summary["good"], summary["defects"]) == (14, 12, {"defect": 3})
    problems = [problem["file"] for problem in summary["problems"]]
    assert problems == ["Defect_images/empty.png", "Defect_images/maskless.png"]


def test_masks_of_one_name_go_to_their_own_split(data, read):
    for split, value in (("train", 1), ("val", 2), ("test", 0)):
        write_image(data / split / "images/1.png")
        write_image(data / split / "masks/1.png", mask(value))
    write_text(data / "classes.txt", "_background_\nhole\nstain\n")
    summary, records = read()
    assert summary["defects"] == {"hole": 1, "stain": 1}
    assert {r.split: r.labels.tolist() for r in records.values()} == {
        "train": [0],
        "val": [1],
        "test": [],
    }


def test_the_data_set_stands_alone_and_the_folder_is_unchanged(data, read, tmp_path):
    write_image(data / "=1+1.png")
    write_image(data / "=1+1_mask.png", mask())
    before, pixels = snapshot(data), np.array(Image.open(data / "=1+1.png"))
    read()
    assert snapshot(data) == before
    data.rename(tmp_path / "gone")
    dataset = Dataset((tmp_path / "out").rename(tmp_path / "moved"))
    sample = dataset.sample(dataset.records[0])
    assert np.array_equal(sample.pixels[..., 0], pixels)
    assert np.array_equal(sample.mask, mask(1))
    [row] = csv.DictReader((dataset.folder / "splits.csv").read_text().splitlines())
    assert (list(row), row["image"]) == (["image", "split", "group"], "./=1+1.png")


def test_only_its_own_output_is_replaced(data, read, tmp_path, params):
    fill(data)
    read()
    read()
    write_text(tmp_path / "out/notes.txt", "mine")
    with pytest.raises(UserError, match=r"notes\.txt"):
        read()
    assert (tmp_path / "out/notes.txt").read_text() == "mine"
    with pytest.raises(UserError, match="inside"):
        ingest(data, data / "out", params.ingest, 0)
