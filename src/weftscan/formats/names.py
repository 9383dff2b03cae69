"""What the names of folders mean, in every format."""

import re
from functools import lru_cache
from pathlib import Path

from weftscan.data.records import Split

LEARNED_STYLES = "learned-styles"  # `weftscan learn` keeps its images here, a folder to a style
SPLIT_NAMES: dict[str, Split] = {
    "train": "train",
    "training": "train",
    "val": "val",
    "valid": "val",
    "validation": "val",
    "test": "test",
    "testing": "test",
}
GOOD_FOLDER = re.compile(
    r"(good|normal|ok|clean|no ?defects?|non ?defect(ive)?|defect ?free)( ?(images?|imgs?))?"
)
DEFECT_WORDS = {"defect", "defects", "defective", "bad", "ng"}
MASK_WORDS = {"mask", "masks", "gt", "truth", "groundtruth", "attachments", "segmentationclass"}
LABEL_WORDS = {
    "label",
    "labels",
    "annotation",
    "annotations",
    "annotated",
}  # as pictures, masks too
# These say what kind of file a folder holds, and not which cloth.
KIND_WORDS = {
    *("image", "images", "img", "imgs", "jpegimages", "ground", "xml", "xmls", "json", "ann"),
    *MASK_WORDS,
    *LABEL_WORDS,
}


@lru_cache(maxsize=4096)
def words(name: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[^\W\d_]+", name.lower()))


def folder_words(path: Path) -> set[str]:
    return {word for folder in path.parts[:-1] for word in words(folder)}


def split_named(name: str) -> Split | None:
    """`train`, `val2017`, `test_images`."""
    named = {SPLIT_NAMES[word] for word in words(name) if word in SPLIT_NAMES}
    return named.pop() if len(named) == 1 else None


def split_of(path: Path) -> Split | None:
    """The split that the nearest folder names."""
    return next(filter(None, map(split_named, reversed(path.parts[:-1]))), None)


def is_good_name(folder: str) -> bool:
    return bool(GOOD_FOLDER.fullmatch(" ".join(words(folder))))


def in_good_folder(path: Path) -> bool:
    return any(map(is_good_name, path.parts[:-1]))


def is_filed_defective(path: Path) -> bool:
    """`Defect_images` counts, but not a whole set called `fabric-defects`."""
    plain = DEFECT_WORDS | KIND_WORDS | SPLIT_NAMES.keys()
    named = (set(words(folder)) for folder in path.parts[:-1])
    return not in_good_folder(path) and any(own & DEFECT_WORDS and own <= plain for own in named)


def is_kind_name(folder: str) -> bool:
    return bool(words(folder)) and set(words(folder)) <= KIND_WORDS and not re.search(r"\d", folder)


def place(path: Path) -> tuple[str, ...]:
    """Equal for `a/images/b/1.jpg` and `a/labels/b/1.txt`, and for `b_images` and `b_labels`."""
    return tuple(filter(None, map(_without_kind, path.parts[:-1])))


@lru_cache(maxsize=4096)
def _without_kind(folder: str) -> str:
    parts = re.split(r"[_\- ]+", folder.lower())
    return "_".join(part for part in parts if part not in KIND_WORDS)
