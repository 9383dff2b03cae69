"""What folders say of images that have no labels."""

import shutil

import pytest
from helpers import ingest_settings, mask, write_image, write_text

from weftscan import UserError
from weftscan.data.dataset import Dataset
from weftscan.formats.packing import has_enough_boxes
from weftscan.formats.roots import COMBINED_MARK, prefixes
from weftscan.formats.sources import read_sources

LEFT_OUT = "left out"


def verdicts(roots, **changes):
    """What is known of each folder's image: "good", "presumed", "defective" or a class."""
    found = {}
    for source in read_sources(roots, ingest_settings(**changes)):
        for file, _ in source.listing.problems:
            found[(source.prefix / file).parent.as_posix()] = LEFT_OUT
        for entry in source.listing.entries:
            if verdict := entry.verdict:
                good = "presumed" if verdict.presumed else "good"
                said = good if verdict.is_good else verdict.class_name or "defective"
                found[(source.prefix / entry.image).parent.as_posix()] = said
    return found


@pytest.mark.parametrize(
    "folders",
    [
        {"good": "good", "defective": "defective"},
        {"OK": "good", "not ok": "defective", "no_good": "defective"},
        {"正常": "good", "油污": "油污", "折返": "折返"},
        {"good/denim": "good", "good/slub": "good"},
        {"good": "good", "ThinBar": "ThinBar", "ThinBar/small": "ThinBar", "class 2": "class 2"},
        {"good": "good", "defective/lump": "lump", "defective/roll_7": "defective"},
        {"train/good": "good", "test/good": "good", "test/glue": "glue"},
        {"good/oxford": "good", "defective/oxford": "defective", "defective/oxford/oil": "oil"},
        {"oxford/good": "good", "oxford/bad": "defective", "good": "good", "oxford": LEFT_OUT},
        {"good": "good", "roll_12": LEFT_OUT, "Lot B": LEFT_OUT, "2024-05-01": LEFT_OUT},
        {"good": "good", "unsorted": LEFT_OUT, "June": LEFT_OUT, "twill": LEFT_OUT},
        {"good": "good", "images": LEFT_OUT, "第三批": LEFT_OUT, "others/x": "others"},
        {"hole": "hole", "no holes": LEFT_OUT, "good today": LEFT_OUT, "no_label": LEFT_OUT},
        {"good_quality": "good", "Not_OK_parts": "defective", "positive": "defective"},
        {"01_Holes": "01_Holes", "lump": "lump", "ok": "good", "ok/bad": "defective"},
    ],
)
def test_what_each_folder_says(data, folders):
    for folder in folders:
        write_image(data / folder / "a.png")
    assert verdicts([data]) == folders


def test_a_folder_that_a_pattern_picks_is_no_class(data):
    for folder in ("good", "oxford"):
        write_image(data / folder / "a.png")
    assert verdicts([data], style_by="^([^/]+)/")["oxford"] == LEFT_OUT


def test_a_folder_with_no_labels_is_good_only_once_the_user_says_so(data, read):
    for name in ("oxford/a.png", "chambray/a.png"):
        write_image(data / name)
    with pytest.raises(UserError, match=r"--set ingest\.unlabelled=good"):
        read()
    summary, records = read(unlabelled="good")
    assert (summary["good"], records["oxford/a.png"].presumed) == (2, True)
    for name in ("good/a.png", "more/hole/a.png", "more/lump/a.png"):
        write_image(data / name)
    said = verdicts([data], unlabelled="good")
    assert [said[f] for f in ("good", "oxford", "more/lump")] == ["good", "presumed", "lump"]


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (["正常"], {".": "good"}),
        (["good", "defective", "hole"], {"good": "good", "defective": "defective", "hole": "hole"}),
        (["a/good", "b/good"], {"a/good": "good", "b/good": "good"}),
    ],
)
def test_a_folders_own_name_counts_and_survives_a_copy(data, tmp_path, given, expected):
    roots, copy = [data / name for name in given], tmp_path / "copy"
    for root in roots:
        write_image(root / "a.png")
    for place, root in prefixes(roots).items():
        shutil.copytree(root, copy / place)
    write_text(copy / COMBINED_MARK, "")
    assert verdicts(roots) == verdicts([copy]) == expected


def test_a_link_called_good_is_good(data, tmp_path):
    write_image(data / "a.png")
    (tmp_path / "good").symlink_to(data)
    assert verdicts([tmp_path / "good"]) == {".": "good"}


def test_a_set_called_clean_is_not_all_good(tmp_path):
    for folder in ("hole", "roll_1"):
        write_image(tmp_path / "clean" / folder / "a.png")
    assert verdicts([tmp_path / "clean"]) == {"hole": "hole", "roll_1": LEFT_OUT}


def test_verdicts_boxes_and_masks_mix(data, read, tmp_path):
    for name in ("good/a", "defective/b", "defective/c", "stain/d", "crease/e", "masked/f"):
        write_image(data / f"{name}.png")
    write_text(data / "defective/c.txt", "0 0.5 0.5 0.2 0.5")
    write_text(data / "classes.txt", "tear")
    write_image(data / "masked/f_mask.png", mask())
    summary, records = read(ignore=["crease"], mask_classes="one")
    known = {name[-5]: (r.known, r.verdict_label) for name, r in records.items() if not r.drawn}
    assert Dataset(tmp_path / "out").info.classes == ["defect", "stain", "tear"]
    assert known == {
        "a": ("good", None),
        "b": ("defective", None),
        "c": ("boxed", None),
        "d": ("defective", 1),
        "e": ("good", None),
        "f": ("outlined", None),
    }
    assert (summary["verdict_only"], summary["verdict_classes"]) == (2, {"stain": 1})


def test_one_missing_mask_among_many_is_reported_and_left_out(data, read):
    for number in range(6):
        write_image(data / f"Defect_images/{number}.png")
        if number:
            write_image(data / f"Mask_images/{number}_mask.png", mask())
    summary, _ = read(unlabelled="good")
    assert (summary["images"], summary["good"], summary["verdict_only"]) == (5, 0, 0)
    assert [problem["file"] for problem in summary["problems"]] == ["Defect_images/0.png"]


def test_an_image_type_that_cannot_be_read_is_reported(data, read):
    write_text(data / "good/a.heic", "?")
    with pytest.raises(UserError, match=r"a\.heic is of a type that can't be read"):
        read()
    write_image(data / "good/a.png")
    assert [problem["file"] for problem in read()[0]["problems"]] == ["good/a.heic"]


@pytest.mark.parametrize("is_combined", [False, True])
def test_learned_styles_are_good_cloth_of_that_style_beside_any_format(data, read, is_combined):
    write_image(data / "may/roll_1.png")
    write_image(data / "may/roll_1_mask.png", mask())
    for style in ("test masks", "bad"):
        write_image(data / "learned-styles" / style / "roll_1.png")
    if is_combined:
        write_text(data / COMBINED_MARK, "")
    summary, _ = read(style_by=r"roll_\d")
    assert (summary["good"], summary["problems"]) == (2, [])
    assert summary["styles"] == {"bad": 1, "roll_1": 1, "test masks": 1}


@pytest.mark.parametrize(("boxed", "enough"), [(0, False), (4, False), (5, True)])
def test_boxes_are_counted_before_any_work(data, boxed, enough):
    for number in range(6):
        write_image(data / f"{number}.png")
        write_text(data / f"{number}.txt", "0 0.5 0.5 0.2 0.5" if number < boxed else "")
    settings = ingest_settings()
    assert has_enough_boxes(read_sources([data], settings), settings) == enough
