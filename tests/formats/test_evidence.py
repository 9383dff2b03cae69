"""An image becomes good cloth only on evidence, and formats are combined where they agree."""

import numpy as np
import pytest
from helpers import mask
from label_helpers import (
    BOX,
    DEFECTIVE,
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

from weftscan import UserError
from weftscan.data.dataset import Dataset
from weftscan.formats.names import is_defective_name, is_good_name

HOLE = ("hole", BOX)
LABELLED = {"z.png": None, "z.xml": voc(HOLE)}


@pytest.mark.parametrize(
    ("flags", "changes", "expected"),
    [
        ({"defective": True, "good": False}, {}, DEFECTIVE),
        ({"has_defect": True}, {}, DEFECTIVE),
        ({"Oil stain": True, "reviewed": True}, {}, "Oil stain"),
        ({"defective": False, "good": True, "night": True}, {}, GOOD),
        ({"defective": False, "reviewed": True}, {}, GOOD),
        ({"ok": False}, {}, LEFT_OUT),
        ({"ok": True, "hole": True}, {}, LEFT_OUT),
        ({"__ignore__": True, "good": True}, {}, LEFT_OUT),
        ({"lump": True}, {}, LEFT_OUT),
        ({"lump": True}, {"rename": {"lump": "lump"}}, "lump"),
        ({"night": True}, {"ignore": ["night"]}, GOOD),
    ],
)
def test_flags(data, flags, changes, expected):
    files = {"a.png": None, "a.json": labelme(**flags)}
    assert findings(data, files, **changes) == {"a": expected}


def test_tags_and_doubts_reach_the_data_set_and_do_not_stop_it(data, read):
    labels = [labelme(HOLE), labelme(stain=True), labelme(night=True), labelme(lump=True)]
    for name, content in zip("abcd", labels, strict=True):
        lay_out(data, {f"{name}.png": None, f"{name}.json": content})
    summary, _ = read(ignore=["night"])
    assert (summary["good"], summary["verdict_classes"]) == (1, {"stain": 1})
    [problem] = summary["problems"]
    assert (problem["file"], "ingest.rename" in problem["problem"]) == ("d.json", True)


@pytest.mark.parametrize(
    "name",
    [
        *("abnormal_dir", "DefectImages", "NGImages", "bad_samples", "Defected", "damaged", "nOK"),
        *("with defects", "Defective Fabric", "not_good", "n.i.O.", "failed", "test_ng", "defekt"),
        *("défectueux", "Hatalı", "брак", "不良品", "NG 2"),  # noqa: RUF001
    ],
)
def test_spellings_of_defective(name):
    assert (is_defective_name(name), is_good_name(name)) == (True, False)


@pytest.mark.parametrize(
    "name",
    ["normal_test_dir", "NoDefect_images", "non-defected", "train_OK", "defect-free", "无缺陷"],
)
def test_spellings_of_good(name):
    assert (is_defective_name(name), is_good_name(name)) == (False, True)


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"roll7_rejects/a.png": None}, None),
        ({"good/may defects/a.png": None}, None),
        ({"good/b.png": None, "weft defects/a.png": None}, DEFECTIVE),
        ({"bad/a.png": None, "bad/a.txt": ""}, LEFT_OUT),
        ({"hole/images/a.png": None, "hole/labels/a.txt": ""}, LEFT_OUT),
        ({"a.png": None, "a.xml": voc(extra="<segmented>1</segmented>")}, LEFT_OUT),
        ({"a.png": None, "a.xml": voc(), "a.json": "{"}, LEFT_OUT),
        ({"a.png": None, "a.txt": "", "ann/a.png.json": {"objects": [1]}}, LEFT_OUT),
        ({"a.png": None, "elsewhere/a.txt": YOLO_BOX}, None),
        ({"a.png": None, "arrays/a.npy": "?"}, None),
        ({"a.png": None, "a.npy": "?", "camera.yaml": "%YAML:1.0"}, GOOD),
        ({"a.png": None, "_annotations.txt": "a.png 20,10,30,30,0"}, None),
        ({"a.png": None, "boxes.csv": "a.png,20,10,30,30,hole"}, None),
        ({"a.png": None, "boxes.csv": "image,label,x,y,w,h\na.png,hole,1,1,5,5"}, None),
        ({"a.png": None, "via.json": {"a.png1": {"filename": "a.png", "regions": []}}}, None),
        ({"a.png": None, "labels/roll 7 a.txt": YOLO_BOX}, None),
        ({"a.png": None, "p.json": [task("a.png", was_cancelled=True)]}, LEFT_OUT),
        ({"a.png": None, "all.csv": "file,label\na.png,NG"}, DEFECTIVE),
        ({"a.png": None, "_classes.csv": "filename;lump\na.png;0"}, LEFT_OUT),
        ({"a.png": None, "_classes.csv": "filename, ok, lump\na.png, 0, 1"}, "lump"),
        ({"a.png": None, "ImageSets/Main/stain_train.txt": "a  1\nz -1"}, "stain"),
        ({"a.png": None, "a.json": {"exposure": 3}, "notes.txt": "Defects of May"}, GOOD),
        ({"a.png": None, "train.txt": "a.png\nz.png", "labels/other.txt": YOLO_BOX}, GOOD),
    ],
)
def test_what_counts_against_good_cloth_even_where_it_is_presumed(data, files, expected):
    assert findings(data, LABELLED | files, unlabelled="good").get("a") == expected


def test_a_folder_around_the_whole_set_says_nothing_of_its_images(data):
    files = {f"fabric-defects/holes/{name}": own for name, own in LABELLED.items()}
    files |= {"fabric-defects/holes/a.png": None, "fabric-defects/holes/a.xml": voc()}
    assert findings(data, files)["a"] == GOOD


def test_a_missing_yolo_file_is_reported_with_the_setting_that_makes_it_good(data, read):
    lay_out(data, {"a.png": None, "a.txt": YOLO_BOX, "b.png": None})
    assert "ingest.unlabelled=good" in read()[0]["problems"][0]["problem"]


def test_a_format_that_is_passed_over_still_speaks_against_good_cloth(data, read):
    files = {
        "a.xml": voc(),
        "a.txt": YOLO_BOX,
        "b.txt": YOLO_BOX,
        "c.txt": "",
        "z.txt": "1 1 1 1 1",
    }
    lay_out(data, LABELLED | files | {f"{name}.png": None for name in "abc"})
    summary, _ = read(format="voc", unlabelled="good")
    assert (summary["defects"], summary["good"]) == ({"hole": 1}, 1)
    assert [problem["file"] for problem in summary["problems"]] == ["a.png", "b.png"]


@pytest.mark.parametrize(
    ("image", "label"),
    [
        ("Capture d'écran", "Capture%20d%27%C3%A9cran"),
        ("roll 7 (2)", "0a1b2c3d-roll_7_2"),
        ("a", "99887766__0a1b2c3d-a"),
        ("0a1b2c3d-a", "a"),
        ("a", "a.png"),
    ],
)
def test_labels_find_their_images_under_a_tools_names(data, image, label):
    files = {f"images/{image}.png": None, f"labels/{label}.txt": YOLO_BOX}
    assert findings(data, files) == {image: [("0", BOX, False)]}


def test_dates_are_not_taken_for_prefixes(data):
    files = {"20240501-a.png": None, "20240502-a.xml": voc(HOLE)}
    assert "20240501-a" not in findings(data, LABELLED | files)


def table(*boxes):
    rows = (f"a.png,50,40,{name},{','.join(map(str, box))}" for name, box in boxes)
    return "\n".join(["filename,width,height,class,xmin,ymin,xmax,ymax", *rows])


LEGEND = {"labelmap.txt": "background:0,0,0::\nhole:9,9,200::"}
OTHER_MASK = np.roll(mask((9, 9, 200)), -18, axis=1)


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"all.csv": table(("Hole", (21, 11, 30, 30)))}, [(*HOLE, False)]),
        (
            {"all.csv": table(HOLE, ("hole", OTHER_BOX))},
            [(*HOLE, False), ("hole", OTHER_BOX, False)],
        ),
        ({"all.csv": table(("stain", OTHER_BOX))}, [(*HOLE, False), ("stain", OTHER_BOX, False)]),
        ({"a.txt": YOLO_BOX}, [(*HOLE, False)]),
        ({"a.txt": ""}, [(*HOLE, False)]),
        ({"masks/a.png": mask(), "classes.txt": "hole\nstain"}, [(*HOLE, True)]),
        ({"masks/a.png": OTHER_MASK} | LEGEND, [(*HOLE, False), ("hole", OTHER_BOX, True)]),
        ({"all.csv": table(("hole", OTHER_BOX))}, LEFT_OUT),
        ({"all.csv": table(("stain", BOX))}, LEFT_OUT),
        ({"masks/a.png": OTHER_MASK}, LEFT_OUT),
        ({"masks/a.png": mask() | np.roll(mask(), 10, 1) | np.roll(mask(), -10, 1)}, LEFT_OUT),
        ({"a.json": labelme(good=True)}, LEFT_OUT),
    ],
)
def test_a_second_format_agrees_completes_or_differs(data, files, expected):
    assert findings(data, {"a.png": None, "a.xml": voc(HOLE)} | files) == {"a": expected}


def test_a_box_gives_its_class_to_the_mask_within_it(data, read, tmp_path):
    lay_out(data, {"a.png": None, "a.xml": voc(("hole", (18, 8, 33, 33))), "a_mask.png": mask()})
    summary, records = read()
    assert summary["defects"] == {"hole": 1}
    assert np.array_equal(Dataset(tmp_path / "out").mask(records["a.png"]), mask(1))


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"task-1-annotation-1-by-1-tag-hole-0.png": mask()}, "task-1-.*brush.* as JSON"),
        ({"gt/gt.txt": "1,1,20,10,10,20,1,1,1"}, r"gt\.txt.*MOT.*CVAT for images"),
        ({"gtFine/a_gtFine_color.png": mask()}, "color.png.*Cityscapes"),
        ({"_annotations.txt": "a.png 20,10,30,30,0"}, r"_annotations\.txt seems to .* COCO"),
        ({"labels.xlsx": "?"}, r"labels\.xlsx seems to"),
        ({"a.xml": voc(HOLE), "a.txt": "0 0.1 0.1 0.1 0.1"}, r"a\.xml and a\.txt.*ingest\.format"),
    ],
)
def test_a_refusal_names_the_file_and_the_next_step(data, read, files, message):
    lay_out(data, {"a.png": None} | files)
    with pytest.raises(UserError, match=message):
        read(unlabelled="good")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.json", '{"shapes": [{"label": "破洞"}]}'),
        ("a.xml", '<?xml version="1.0" encoding="GBK"?>' + voc(("破洞", BOX))),
        ("all.csv", table(("破洞", BOX))),
    ],
)
def test_another_encoding_is_refused_with_the_remedy(data, read, name, text):
    lay_out(data, {"a.png": None})
    (data / name).write_bytes(text.encode("gbk"))
    with pytest.raises(UserError, match=f"{name}:? is not UTF-8.*iconv"):
        read(unlabelled="good")
