"""Each tool's own conventions, and the files that it writes beside its labels."""

import math
from pathlib import Path

import cv2
import numpy as np
import pytest
from helpers import ingest_settings, mask
from hypothesis import given
from hypothesis import strategies as st
from label_helpers import (
    BOX,
    GOOD,
    LEFT_OUT,
    OTHER_BOX,
    YOLO_BOX,
    findings,
    labelme,
    lay_out,
    task,
    voc,
)

from weftscan.data.dataset import Dataset
from weftscan.formats import shapes
from weftscan.formats.sources import read_sources

FLAT, UPRIGHT = (10, 18, 40, 22), (23, 5, 27, 35)  # one box, before and after a quarter turn
ROTATION = "<attributes><attribute><name>rotation</name><value>90</value></attribute></attributes>"
ROBNDBOX = (
    f"<robndbox><cx>25</cx><cy>20</cy><w>30</w><h>4</h><angle>{math.pi / 2}</angle></robndbox>"
)


def cvat(shape):
    return {"annotations.xml": f'<annotations><image name="a.png">{shape}</image></annotations>'}


def coco(**annotation):
    annotations = [{"image_id": 1, "category_id": 1, **annotation}]
    images, categories = [{"id": 1, "file_name": "a.png"}], [{"id": 1, "name": "hole"}]
    return {"all.json": {"images": images, "categories": categories, "annotations": annotations}}


def studio(*values):
    return {"all.json": [task("/data/local-files/?d=may%2Fa.png", *values)]}


@given(st.floats(-360, 360), st.integers(1, 99), st.integers(1, 99))
def test_a_turned_box_has_opencvs_corners(degrees, width, height):
    ours = shapes.rectangle((50, 60, 50 + width, 60 + height), degrees)
    theirs = cv2.boxPoints(((50 + width / 2, 60 + height / 2), (width, height), degrees))
    assert np.allclose(np.roll(theirs, -1, axis=0), ours, atol=1e-3)


@pytest.mark.parametrize(
    "files",
    [
        cvat('<box label="hole" xtl="10" ytl="18" xbr="40" ybr="22" rotation="90"/>'),
        coco(bbox=[10, 18, 30, 4], segmentation=[], attributes={"rotation": 270.0}),
        {"a.xml": voc(("hole", FLAT, ROTATION))},
        {"a.xml": voc(("hole", None, ROBNDBOX))},
        studio({"x": 54, "y": 12.5, "width": 60, "height": 10, "rotation": 90, "labels": ["hole"]}),
    ],
)
def test_rotation(data, files):
    assert findings(data, {"a.png": None} | files) == {"a": [("hole", UPRIGHT, False)]}


@pytest.mark.parametrize(
    "text", ["0 .2 .25 .8 .5 .76 .75 .16 .5", "10 10 40 20 38 30 8 20 thin bar 1"]
)
def test_a_turned_box_is_not_a_drawn_mask(data, read, text):
    lay_out(data, {"a.png": None, "a.txt": text})
    record = read()[1]["a.png"]
    assert (record.known, record.boxes.tolist()) == ("boxed", [[8, 10, 40, 30]])


TRIANGLE = "0 .4 .25 .6 .25 .5 .75"


@pytest.mark.parametrize(
    ("files", "outlined"),
    [
        ({"a.txt": f"{YOLO_BOX} 0.87"}, False),
        ({"a.txt": f"{YOLO_BOX} 12"}, False),
        ({"a.txt": f"{YOLO_BOX} 0.87 1"}, False),
        ({"a.txt": f"{YOLO_BOX} .5 .5 2", "d.yaml": "{names: ['0'], kpt_shape: [1, 3]}"}, False),
        ({"a.txt": f"{TRIANGLE} 0.87"}, True),
        ({"a.txt": f"{TRIANGLE} 0.87 7"}, True),
    ],
)
def test_yolos_extra_columns(data, files, outlined):
    assert findings(data, {"a.png": None} | files) == {"a": [("0", BOX, outlined)]}


def test_among_polygons_a_triangle_on_the_edge_is_no_tracked_box(data):
    files = {"a.png": None, "a.txt": "0 .4 .25 .6 .25 .5 1", "b.png": None, "b.txt": TRIANGLE}
    assert findings(data, files)["a"] == [("0", (20, 10, 30, 40), True)]


@pytest.mark.parametrize(
    ("given_box", "box"), [((7, 0, 7, 40), (7, 0, 8, 40)), ((5, 40, 30, 40), (5, 39, 30, 40))]
)
def test_a_voc_box_one_pixel_wide(data, given_box, box):
    files = {"a.png": None, "a.xml": voc(("end", given_box))}
    assert findings(data, files) == {"a": [("end", box, False)]}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"a.json": labelme(("_background_", BOX))}, GOOD),
        ({"a.xml": voc(("OK", BOX))}, GOOD),
        ({"a.json": labelme(("__ignore__", BOX))}, LEFT_OUT),
        (coco(bbox=[1, 1, 9, 9], ignore=1), LEFT_OUT),
        ({"a.json": labelme(("__ignore__", OTHER_BOX), ("hole", BOX))}, [("hole", BOX, False)]),
        (cvat('<box label="hole" outside="1" xtl="1" ytl="1" xbr="9" ybr="9"/>'), GOOD),
        ({"a.xml": voc(("hole", BOX, "<deleted>1</deleted>"))}, GOOD),
        (cvat('<cuboid label="hole"/>'), LEFT_OUT),
        (studio({"imageDataURL": "data:"}), LEFT_OUT),
        (studio({"choices": ["Hole"]}, {"text": ["a remark"]}), "Hole"),
        (cvat('<tag label="stain"/>'), "stain"),
        (coco(), "hole"),
    ],
)
def test_labels_that_are_no_located_defect(data, files, expected):
    assert findings(data, {"a.png": None} | files) == {"a": expected}


def test_background_inside_an_outline_is_cut_out(data, read, tmp_path):
    rings = [("hole", (25, 20, 25, 35), "circle"), ("_background_", (25, 20, 25, 25), "circle")]
    lay_out(data, {"a.png": None, "a.json": labelme(*rings)})
    record = read()[1]["a.png"]
    assert Dataset(tmp_path / "out").mask(record)[20, [5, 15, 25]].tolist() == [0, 1, 0]


def brush(drawn):
    """Label Studio's runs: a repeated value for each pixel, with lengths of three bits."""
    bits = f"{drawn.size * 4:032b}{7:05b}" + "".join(f"{n - 1:04b}" for n in (3, 4, 8, 16))
    bits += "".join(f"100011{v:08b}" if v else "000011" + "0" * 32 for v in drawn.flat)
    return [int(bits[start : start + 8].ljust(8, "0"), 2) for start in range(0, len(bits), 8)]


POINTS = "".join(f"<pt><x>{x}</x><y>{y}</y></pt>" for x, y in [(20, 10), (30, 10), (25, 30)])
RUNS = "12" + ", 10, 2" * 20
NUMBERED = "<x1>20</x1><y1>10</y1><x2>30</x2><y2>10</y2><x3>25</x3><y3>30</y3>"


@pytest.mark.parametrize(
    "files",
    [
        cvat('<polygon label="hole" points="20,10;30,10;25,30"/>'),
        cvat('<polyline label="hole" points="25,15;25,25"/>'),
        cvat('<ellipse label="hole" cx="25" cy="20" rx="10" ry="5" rotation="90"/>'),
        cvat(f'<mask label="hole" rle="{RUNS}" left="20" top="9" width="12" height="21"/>'),
        studio({"points": [[40, 25], [60, 25], [50, 75]], "polygonlabels": ["hole"]}),
        studio({"x": 50, "y": 50, "radiusX": 10, "radiusY": 25, "ellipselabels": ["hole"]}),
        studio({"rle": brush(mask())}, {"rle": brush(mask()), "labels": ["hole"]}),
        {"a.xml": voc(("hole", None, f"<polygon>{POINTS}<username/></polygon>"))},
        {"a.xml": voc(("hole", BOX, f"<polygon>{NUMBERED}</polygon>"))},
    ],
)
def test_outlines(data, files):
    assert findings(data, {"a.png": None} | files) == {"a": [("hole", BOX, True)]}


def test_cvats_tracks(data):
    box = '<box frame="{}" outside="{}" xtl="20" ytl="10" xbr="30" ybr="30"/>'.format
    track = f'<annotations><track label="hole">{box(7, 0)}{box(8, 1)}</track></annotations>'
    files = {"annotations.xml": track, "frame_000007.PNG": None, "frame_000008.PNG": None}
    assert list(findings(data, files).values()) == [[("hole", BOX, False)], GOOD]


def two(first, second):
    return mask(first) + np.roll(mask(second), -18, axis=1)


PINK, ROSE, GREEN = (250, 50, 83), (255, 0, 124), (0, 128, 0)
LABELMAP = "# label:color_rgb:parts:actions\nbackground:{}::\nhole:250,50,83::\nstain:255,0,124::"
ON_GREEN = np.where(two(1, 1)[..., None], two(PINK, ROSE), np.uint8(GREEN))


@pytest.mark.parametrize(
    ("drawn", "name", "text"),
    [
        (two(PINK, ROSE), "labelmap.txt", LABELMAP.format("0,0,0")),
        (ON_GREEN, "labelmap.txt", LABELMAP.format("0,128,0")),
        (two(1, 2), "labelmap.txt", LABELMAP.format("0,0,0")),
        (two((128, 0, 0), GREEN), "labelmap.txt", "background:::\nhole:::\nstain:::"),
        (two(PINK, ROSE), "label_colors.txt", "0 0 0 Void\n250 50 83 hole\n255 0 124 stain"),
        (two(PINK, ROSE), "class_dict.csv", "name,r,g,b\nhole,250,50,83\nstain,255,0,124"),
        (two(1, 3), "_classes.csv", "Pixel Value, Class\n0, background\n3, stain\n1, hole"),
        (two(1, 2), "class_names.txt", "__ignore__\n_background_\nhole\nstain"),
    ],
)
def test_a_masks_classes_are_named_by_the_file_beside_it(data, drawn, name, text):
    files = {"JPEGImages/a.png": None, "SegmentationClass/a.png": drawn, name: text}
    files |= {"SegmentationObject/a.png": mask(), "SegmentationClassVisualization/a.jpg": None}
    found = findings(data, files, unlabelled="good")
    assert sorted(found["a"]) == [("hole", BOX, True), ("stain", OTHER_BOX, True)]


def test_a_colour_that_the_legend_lacks_is_no_good_cloth(data):
    files = {"a.png": None, "a_mask.png": mask(GREEN), "labelmap.txt": LABELMAP.format("0,0,0")}
    assert findings(data, files) == {"a": LEFT_OUT}


@pytest.mark.parametrize(("bright", "dark"), [((255, 255, 0), (0, 0, 30)), (255, 100)])
@pytest.mark.parametrize("width", [1, 10])
def test_a_dark_paint_beside_a_bright_one(data, bright, dark, width):
    drawn = mask(bright)
    drawn[10:30, 2 : 2 + width] = dark
    boxes = [box for _, box, _ in findings(data, {"a.png": None, "a_gt.png": drawn})["a"]]
    assert sorted(boxes) == [(2, 10, 2 + width, 30), BOX]


@pytest.mark.parametrize(
    ("image", "drawn"),
    [
        ("abnormal_dir/a.png", "mask_dir/a.png"),
        ("default/a.png", "defaultannot/a.png"),
        ("a.png", "a_label.png"),
        ("a.png", "mask_a.png"),
        ("a_json/img.png", "a_json/label.png"),
    ],
)
def test_where_masks_may_lie(data, image, drawn):
    found = findings(data, {image: None, drawn: mask(), "good/label_7.png": None})
    assert found == {Path(image).stem: [("defect", BOX, True)], "label_7": GOOD}


@pytest.mark.parametrize(
    "files",
    [
        {"cfg/fabric.names": "stain\nhole"},
        {
            "o.data": "train=a.txt\nnames=x/my.names",
            "coco.names": "cat\ndog",
            "my.names": "a\nhole",
        },
        {"d.yaml": "names: {1: hole, 4: stain}"},
        {"classes.txt": "hole\nstain", "notes.json": {"categories": [{"id": 1, "name": "hole"}]}},
    ],
)
def test_yolos_class_names(data, files):
    found = findings(data, {"a.png": None, "a.txt": "1 0.5 0.5 0.2 0.5"} | files)
    assert found == {"a": [("hole", BOX, False)]}


@pytest.mark.parametrize(
    "files",
    [
        {
            "o.data": "train = data/x.txt\nvalid=data/test.txt",
            "x.txt": "data/a.png",
            "test.txt": "b.png",
        },
        {"Train.txt": "C:\\sets\\a.png", "Validation.txt": "./obj_train_data/b.png\r\n"},
        {"autosplit_train.txt": "./a.png", "autosplit_val.txt": "./b.png"},
        {"ImageSets/Main/trainval.txt": "a\nb", "ImageSets/Main/val.txt": "b"},
        {"train.txt": "/a.png annot/a.png", "val.txt": "/b.png annot/b.png"},
    ],
)
@pytest.mark.parametrize(("suffix", "label"), [("txt", YOLO_BOX), ("json", labelme())])
def test_split_lists_go_before_folders_in_any_format(data, files, suffix, label):
    for name in "ab":
        lay_out(data / "obj_train_data", {f"{name}.png": None, f"{name}.{suffix}": label})
    lay_out(data, files)
    [source] = read_sources([data], ingest_settings())
    assert [entry.split for entry in source.listing.entries] == ["train", "val"]
    assert source.listing.problems == []


def test_a_coco_file_that_only_lists_images_says_nothing_of_them(data):
    files = coco(bbox=[20, 10, 10, 20])
    listed = [{"id": 1, "file_name": "a.png"}, {"id": 2, "file_name": "b.png"}]
    files["image_info_default.json"] = files["all.json"] | {"images": listed, "annotations": []}
    found = findings(data, {"a.png": None, "b.png": None} | files)
    assert found == {"a": [("hole", BOX, False)]}
