"""What the names of folders mean, in every format."""

import re
from functools import lru_cache
from pathlib import Path

from weftscan.data.records import Split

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
    r"(good|normal|ok|clean|flawless|perfect|pass(ed)?|(no|non|without) ?defect(s|ive)?"
    r"|defect ?free|gut|buen[oa]s?|hatas\u0131z|正常|良品|合格品?|无(瑕疵|疵点|缺陷)|정상|양품)"
    r"( ?(images?|imgs?|photos|frames|samples|cloth|fabric|图片|图像|样本))?"
)
NOT_GOOD_FOLDER = re.compile(
    r"not? ?(good|ok)|(有?(瑕疵|疵点|缺陷)|不良品?|不合格品?|异常|次品|불량)(图片|图像|样本)?"
)
DEFECT_WORDS = {
    *("defect", "defects", "defective", "bad", "ng", "nok", "faulty", "faults", "reject"),
    *("rejects", "rejected", "anomaly", "anomalies", "anomalous", "abnormal"),
}
# A folder named for one of these is a class, wherever it lies.
FAULT_NAME = re.compile(
    r"\b(hole|stain|oil|knot|slub|nep|tear|snag|crease|wrinkle|broken|missing|mispick|misprint"
    r"|contamination|thread error|stop mark)s?\b"
    r"|[洞污渍]|[缺断并缩粗双松][经纬]|停车痕|浆斑|结头|擦伤|[错跳]花"
)
# These sort cloth by where it came from, what it is or how far the work is, and not by its faults.
ORIGIN_WORDS = {
    *("roll", "lot", "batch", "set", "data", "dataset", "camera", "cam", "loom", "machine"),
    *("shift", "week", "day", "night", "old", "new", "style", "article", "fabric", "cloth"),
    *("denim", "twill", "satin", "plain", "jersey", "poplin", "cotton", "linen", "silk", "wool"),
    *("unsorted", "unlabelled", "unlabeled", "unchecked", "unused", "todo", "check", "review"),
    *("inbox", "incoming", "raw", "misc", "extra", "backup", "photo", "picture", "frame", "sample"),
    *("january", "february", "march", "april", "may", "june", "july", "august", "september"),
    *("october", "november", "december"),
}
ORIGIN_CHARACTERS = re.compile("[卷批款班]|机台|相机|未标|待")  # likewise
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
    """A name's words in lower case, without its digits and punctuation."""
    return tuple(re.findall(r"[^\W\d_]+", name.lower()))


def folder_words(path: Path) -> set[str]:
    """The words of all the folders above a file."""
    return {word for folder in path.parts[:-1] for word in words(folder)}


def split_named(name: str) -> Split | None:
    """The split that a name such as `train`, `val2017` or `test_images` gives."""
    named = {SPLIT_NAMES[word] for word in words(name) if word in SPLIT_NAMES}
    return named.pop() if len(named) == 1 else None


def split_of(path: Path) -> Split | None:
    """The split that the nearest folder names."""
    return next(filter(None, map(split_named, reversed(path.parts[:-1]))), None)


@lru_cache(maxsize=4096)
def is_good_name(folder: str) -> bool:
    return bool(GOOD_FOLDER.fullmatch(" ".join(words(folder))))


@lru_cache(maxsize=4096)
def is_defective_name(folder: str) -> bool:
    """Whether a folder is named like `Defect_images`. A set called `fabric-defects` is not."""
    own = set(words(folder))
    if NOT_GOOD_FOLDER.fullmatch(" ".join(words(folder))):
        return True
    return bool(own & DEFECT_WORDS) and own <= DEFECT_WORDS | KIND_WORDS | SPLIT_NAMES.keys()


def is_fault_name(folder: str) -> bool:
    """Whether a folder is named for a common fault of cloth, such as `Oil spot`."""
    spaced = " ".join(words(re.sub("(?<=[a-z])(?=[A-Z])", " ", folder)))
    return bool(FAULT_NAME.search(spaced)) and not {"data", "dataset", "no", "free"} & {
        *spaced.split()
    }


def is_telling_name(folder: str) -> bool:
    """Whether a folder's name alone says that its cloth is good or defective."""
    return is_good_name(folder) or is_defective_name(folder) or is_fault_name(folder)


def may_be_class(folder: str) -> bool:
    """Whether a folder could be a class of defects, and not a roll, a lot, a date or a fabric."""
    own = {word.removesuffix("s") for word in words(folder)} | set(words(folder))
    if is_fault_name(folder):
        return True
    if not own or own & (ORIGIN_WORDS | DEFECT_WORDS) or ORIGIN_CHARACTERS.search(folder):
        return False
    is_numbered_class = words(folder) in (("class",), ("type",))
    return is_numbered_class or not re.search(r"\d", folder)


def filed_as_good(path: Path) -> bool | None:
    """True in a folder named as good, False in one named as defective. The nearest decides."""
    for folder in reversed(path.parts[:-1]):
        if is_good_name(folder) or is_defective_name(folder):
            return is_good_name(folder)
    return None


def in_good_folder(path: Path) -> bool:
    return filed_as_good(path) is True


def is_filed_defective(path: Path) -> bool:
    return filed_as_good(path) is False


def is_kind_name(folder: str) -> bool:
    """Whether a folder is named only for the kind of its files, as `images` and `labels` are."""
    return bool(words(folder)) and set(words(folder)) <= KIND_WORDS and not re.search(r"\d", folder)


def place(path: Path) -> tuple[str, ...]:
    """A file's folders, without the words for kinds of files.

    It is equal for `a/images/b/1.jpg` and `a/labels/b/1.txt`, and for `b_images` and `b_labels`.
    """
    return tuple(filter(None, map(_without_kind, path.parts[:-1])))


@lru_cache(maxsize=4096)
def _without_kind(folder: str) -> str:
    parts = re.split(r"[_\- ]+", folder.lower())
    return "_".join(part for part in parts if part not in KIND_WORDS)
