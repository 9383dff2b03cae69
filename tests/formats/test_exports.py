"""Predictions written as labels, and read back."""

import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest
from helpers import mask, write_image, write_text

from weftscan.data.dataset import Dataset
from weftscan.formats.exports import Export


def line(*boxes, **fields):
    defects = [{"label": "hole", "score": 0.9, "box": list(box)} for box in boxes]
    return {"width": 50, "height": 40, "defects": defects, **fields}


def export(kind, out, results):
    images = out.with_name("images")
    for name in results:
        write_image(images / name)
    writer = Export(kind, out, [(images / name, Path(name)) for name in results])
    for name, result in results.items():
        writer.add(Path(name), *result)
    writer.write(["hole", "unknown"])


@pytest.mark.parametrize("kind", ["labelme", "coco"])
@pytest.mark.parametrize(
    ("pieces", "box"),
    [
        ([np.s_[7, 9]], [9, 7, 10, 8]),
        ([np.s_[0, 0]], [0, 0, 1, 1]),
        ([np.s_[38:, 48:]], [48, 38, 50, 40]),
        ([np.s_[5, 3:40]], [3, 5, 40, 6]),
        ([np.s_[5:9, 3:8], np.s_[20:23, 30:32]], [3, 5, 32, 23]),
    ],
)
def test_specks_lines_and_pieces_come_back_as_the_same_outline(
    data, read, tmp_path, kind, pieces, box
):
    marked = np.zeros((40, 50), np.uint8)
    for piece in pieces:
        marked[piece] = 255
    export(kind, data, {"a.png": (line(box), marked)})
    record, dataset = read()[1]["a.png"], Dataset(tmp_path / "out")
    assert (record.known, dataset.info.has_masks) == ("outlined", True)
    assert np.array_equal(dataset.mask(record) > 0, marked > 0)
    assert np.allclose(record.boxes, [box], atol=0.2)


@pytest.mark.parametrize("kind", ["labelme", "coco"])
def test_a_round_outline_keeps_its_area_and_a_defect_with_none_is_a_box(data, read, tmp_path, kind):
    disc = cv2.circle(np.zeros((40, 50), np.uint8), (25, 20), 12, 255, cv2.FILLED)
    box = [13, 8, 38, 33]
    export(kind, data, {"a.png": (line(box), disc), "b.png": (line(box, [0, 0, 5, 5]), disc)})
    records = read()[1]
    back = Dataset(tmp_path / "out").mask(records["a.png"]) > 0
    assert (back & (disc > 0)).sum() / (back | (disc > 0)).sum() > 0.93
    assert (records["b.png"].known, len(records["b.png"].boxes)) == ("boxed", 2)


@pytest.mark.parametrize("kind", ["labelme", "coco", "tianchi", "csv"])
def test_an_image_that_could_not_be_judged_never_comes_back_as_good(data, read, kind):
    dark = line(problem="too dark")
    export(kind, data, {"a.png": [line([5, 5, 9, 9])], "b.png": [line()], "good/c.png": [dark]})
    summary, _ = read(unlabelled="good")
    assert (summary["images"], summary["good"]) == (2, 1)


def test_boxes_among_masks_leave_the_masks_as_they_were(data, read, tmp_path):
    write_image(data / "masked/images/a.png")
    write_image(data / "masked/masks/a.png", mask())
    write_image(data / "boxed/b.png")
    write_text(data / "boxed/b.txt", "0 0.5 0.5 0.2 0.5")
    write_image(data / "polygons/c.png")  # as some tools write a box
    write_text(data / "polygons/c.txt", "0 0.4 0.25 0.6 0.25 0.6 0.75 0.4 0.75")
    records, dataset = read(*data.iterdir())[1], Dataset(tmp_path / "out")
    assert dataset.info.has_masks
    assert np.array_equal(dataset.mask(records["masked/images/a.png"]) > 0, mask() > 0)
    for name in ("boxed/b.png", "polygons/c.png"):
        assert (records[name].known, dataset.mask(records[name])) == ("boxed", None)


def test_writing_labels_needs_none_of_the_training_tools():
    code = "import sys, weftscan.formats.exports; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"pyarrow", "scipy", "pandas", "torch"} & set(loaded)
