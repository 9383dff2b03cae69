import csv
import os

import numpy as np
import pytest
from helpers import mask, snapshot, write_image, write_text
from PIL import Image

from weftscan import UserError
from weftscan.data.dataset import Dataset
from weftscan.steps.ingest import ingest


def yolo(data, name, text="0 0.5 0.5 0.2 0.5", split=""):
    write_image(data / split / "images" / f"{name}.png")
    if text is not None:
        write_text(data / split / "labels" / f"{name}.txt", text)


def fill(data):
    for number in range(12):
        yolo(data, f"filler{number}")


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
        ("0 0.5 0.5 -0.2 0.2", "no area"),
        ("0 1.1 0.5 0.4 0.2", "outside"),
        ("0 0.5 0.5 0.2", "expected"),
        ("-1 0.5 0.5 0.2 0.2", "class id"),
        (None, "no label"),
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


def test_every_bad_line_is_listed_and_a_slight_overhang_is_clipped(data, read):
    fill(data)
    yolo(data, "bad", "0 0.5 0.5 0 0.2\n0 0.5 0.5 0.1 0.1\nhole 0.5 0.5 0.1 0.1")
    yolo(data, "edge", "0 0.95 0.5 0.2 0.5")
    summary, records = read()
    assert [problem["problem"][:6] for problem in summary["problems"]] == ["line 1", "line 3"]
    assert records["images/edge.png"].boxes.tolist() == [[42.5, 10, 50, 30]]


def test_unlabelled_images_do_not_count_against_the_set_and_can_be_declared_good(data, read):
    yolo(data, "a")
    for name in ("b", "c", "defects/d"):
        yolo(data, name, None)
    assert [len(read()[0]["problems"]), read()[0]["good"]] == [2, 0]
    summary, _ = read(unlabelled="good")
    assert (summary["good"], summary["verdict_only"], summary["problems"]) == (2, 1, [])


def test_classes_are_renamed_merged_and_ignored(data, read):
    write_text(data / "classes.txt", "Oil Spot\noil  spot\nwater\ncrease\nHole\nunused")
    for number, label in enumerate([0, 1, 1, 2, 3, 4]):
        yolo(data, number, f"{label} 0.5 0.5 0.2 0.5")
    assert read()[0]["defects"] == {"crease": 1, "Hole": 1, "oil spot": 3, "water": 1}
    summary, _ = read(rename={"OIL SPOT": "stain", "water": "stain"}, ignore=["Crease"])
    assert (summary["defects"], summary["good"]) == ({"Hole": 1, "stain": 4}, 1)
    with pytest.raises(UserError, match="`creese`, which no label has"):
        read(ignore=["creese"])


def test_sets_side_by_side_keep_their_own_names(data, read):
    for name in ("hole", "stain"):
        yolo(data / name, "1")
        write_text(data / name / "data.yaml", f"names: [{name}]")
    yolo(data / "nameless", "1")
    assert read()[0]["defects"] == {"0": 1, "hole": 1, "stain": 1}


def test_several_folders_of_different_formats(data, read):
    yolo(data / "may/cloth", "1")
    write_image(data / "june/cloth/images/1.png")
    write_image(data / "june/cloth/masks/1.png", mask())
    write_image(data / "good/1.png")
    summary, records = read(data / "may/cloth", data / "june/cloth")
    assert list(records) == ["june-cloth/images/1.png", "may-cloth/images/1.png"]
    assert summary["defects"] == {"0": 1, "defect": 1}
    assert read(data / "may", data / "good")[0]["good"] == 1


def test_names_of_any_kind(data, read):
    for name in ("布 匹/瑕疵 1", os.fsdecode(b"gbk\xb2\xbc"), "A", "a"):
        yolo(data, name)
    for clutter in ("__MACOSX/images/._a.png", "images/.DS_Store", "images/Thumbs.db"):
        write_text(data / clutter, "")
    summary, records = read()
    assert (len(records), summary["problems"]) == (4, [])
    assert "images/布 匹/瑕疵 1.png" in records


@pytest.mark.parametrize(
    ("image", "label"),
    [("train_images", "train_labels"), ("images/train", "Labels/train"), ("photos", "labels")],
)
def test_where_label_files_may_lie(data, read, image, label):
    write_image(data / image / "a.png")
    write_text(data / label / "a.txt", "0 0.5 0.5 0.2 0.5")
    assert read()[0]["defects"] == {"0": 1}
