"""What the names of folders, tags and classes mean, in every format."""

import re
import unicodedata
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
GOOD_NAME = re.compile(
    r"good|normal|ok(ay)?|i ?o|clean|flawless|perfect|pass(ed)?|none|undamaged|conform(e|ing)?"
    r"|(not?|non|without) ?(defect(s|ive|ed)?|anomal(y|ies|ous)|fault[sy]?|flaws?|damaged?)"
    r"|(defect|fault|anomaly) ?(free|less)|gut|fehlerfrei|buen[oa]s?|sin defectos?|sans défauts?"
    r"|hatas[\u0131i]z|(正常|良品|ok品|合格品?|无(瑕疵|疵点|缺陷)|정상|양품) ?(图片|图像|样本)?"
)
NOT_GOOD_NAME = re.compile(
    r"n(ot?|on)? ?(good|ok(ay)?|normal|conform(e|ing)?)|n ?i ?o|n g|ko|def"
    r"|(ng品|有?(瑕疵|疵点|缺陷)|不良品?|不合格品?|异常|異常|欠陥|次品|疵布|불량|결함)"
    r" ?(图片|图像|样本|画像)?"
)
DEFECT_WORD = re.compile(
    r"de[fk]e[ck]t\w*|défaut\w*|défect\w*|defeit\w*|difett\w*|bad|ng|nok|fault[sy]?|flaw(s|ed)?"
    r"|reject(s|ed)?|anomal\w+|abnormal\w*|anormal\w*|damage[sd]?|fail(s|ed|ures?)?|scrap"
    r"|imperfect\w*|fehler(haft\w*)?|schlecht|ausschuss|mal[oa]s?|hatal[\u0131i]|kusurlu|cacat"
    r"|брак\w*|дефект\w*|\w*(瑕|疵|缺陷|不良|不合格|异常|異常|欠陥|불량)\w*"
)
IMAGE_NAME = re.compile(r"\.(jpe?g|png|bmp|tiff?|webp)\b", re.IGNORECASE)  # in a text
NEGATION = re.compile(r"\b(not?|non|without|sin|sans)\b|(free|less|frei)\b|[无無非]")
IMAGE_WORDS = {"image", "images", "img", "imgs", "jpegimages"}
# These add nothing to `good` or `defective`, as in `normal_test_dir` and `has_defect`.
FILLER_WORDS = {
    *("dir", "folder", "files", "photos", "pictures", "pics", "frames", "sample", "samples"),
    *("examples", "patches", "tiles", "cloth", "fabric", "fabrics", "class", "is", "has", "with"),
    *("parts", "pieces", "products", "quality"),
    *IMAGE_WORDS,
    *SPLIT_NAMES,
}
SET_NAME = re.compile(r"data ?set|detect|inspect|project|(fabric|textile|cloth) de")
# Labelling tools reserve these classes.
BACKGROUND, IGNORED = "_background_", "__ignore__"
IGNORED_NAME = re.compile(r"ignored?( (region|area)s?)?|don ?t ?care|unlabell?ed")
# A folder named for one of these is a class, wherever it lies.
FAULT_NAME = re.compile(
    r"\b(hole|stain|oil|knot|slub|nep|tear|snag|crease|wrinkle|broken|missing|mispick|misprint"
    r"|contamination|thread error|stop mark|scratch(es)?|crack|streak|dirt|pilling)s?\b"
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
    *("october", "november", "december", "label", "background", "negative", "positive"),
    *("unsure", "uncertain", "doubtful", "maybe", "skip", "blurry"),
}
ORIGIN_CHARACTERS = re.compile("[卷批款班]|机台|相机|未标|待")  # likewise
MASK_WORDS = {
    *("mask", "masks", "gt", "truth", "groundtruth", "attachments"),
    *("segmentationclass", "segmentationclasspng"),
}
LABEL_WORDS = {
    "label",
    "labels",
    "annotation",
    "annotations",
    "annotated",
}  # as pictures, masks too
# These say what kind of file a folder holds, and not which cloth.
KIND_WORDS = {
    *("ground", "xml", "xmls", "json", "ann", "txt", "labeltxt"),
    *IMAGE_WORDS,
    *MASK_WORDS,
    *LABEL_WORDS,
}


@lru_cache(maxsize=4096)
def words(name: str) -> tuple[str, ...]:
    """A name's words in lower case, without its digits and punctuation."""
    return tuple(re.findall(r"[^\W\d_]+", unicodedata.normalize("NFKC", name).lower()))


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


def split_in_name(file: Path) -> Split | None:
    """The split that a file of many images' labels is named for, or else lies in."""
    return split_named(file.stem) or split_of(file)


@lru_cache(maxsize=4096)
def is_good_name(name: str) -> bool:
    if "clean" in words(name) and split_named(name):  # `train_clean` has been tidied, no more
        return False
    return bool(GOOD_NAME.fullmatch(" ".join(_telling_words(name))))


@lru_cache(maxsize=4096)
def is_defective_name(name: str) -> bool:
    """Whether a name is like `Defect_images`. That of a set, such as `fabric-defects`, is not."""
    own = [word for word in _telling_words(name) if word not in KIND_WORDS]
    if NOT_GOOD_NAME.fullmatch(" ".join(own)):
        return True
    is_plain = all(word.isascii() or word.lower() != word.upper() for word in own)  # not Chinese
    only_defects = is_plain and all(map(DEFECT_WORD.fullmatch, own))
    return only_defects and mentions_defects(name) and not is_set_name(name)


@lru_cache(maxsize=4096)
def mentions_defects(name: str) -> bool:
    """Whether a name has a word for defects among others, as `roll7_rejects` has."""
    spaced = _spaced(name)
    has_word = any(map(DEFECT_WORD.fullmatch, spaced.split())) or "positive" in spaced
    return has_word and not NEGATION.search(spaced)


def is_set_name(name: str) -> bool:
    """Whether a name is that of a whole set, such as `fabric-defects` or `hole detection`."""
    return bool(SET_NAME.search(_spaced(name)))


@lru_cache(maxsize=4096)
def is_fault_name(name: str) -> bool:
    """Whether a name is that of a common fault of cloth, such as `Oil spot`."""
    spaced = _spaced(name)
    return bool(FAULT_NAME.search(spaced)) and not {"data", "dataset", "no", "free"} & {
        *spaced.split()
    }


def is_background_name(name: str) -> bool:
    return words(name) == words(BACKGROUND)


def is_ignored_name(name: str) -> bool:
    """Whether a class marks cloth that its labeller would not judge."""
    return bool(IGNORED_NAME.fullmatch(" ".join(words(name))))


@lru_cache(maxsize=4096)
def is_reserved_name(name: str) -> bool:
    """Whether a label of this class marks something other than a defect."""
    return is_background_name(name) or is_ignored_name(name) or is_good_name(name)


def is_telling_name(folder: str) -> bool:
    """Whether a folder's name alone says that its cloth is good or defective."""
    return is_good_name(folder) or is_defective_name(folder) or is_fault_name(folder)


def may_be_class(folder: str) -> bool:
    """Whether a folder could be a class of defects, and not a roll, a lot, a date or a fabric."""
    own = {word.removesuffix("s") for word in words(folder)} | set(words(folder))
    if is_fault_name(folder):
        return True
    if not own or own & ORIGIN_WORDS or ORIGIN_CHARACTERS.search(folder):
        return False
    if any(word.isascii() and DEFECT_WORD.fullmatch(word) for word in own):
        return False
    if own & {"no", "free", "good", "ok"}:  # `no holes` and `good today` are no defects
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


def _spaced(name: str) -> str:
    """A name's words with a space between, also those of `ThinBar` and `NGImages`."""
    return " ".join(words(re.sub("(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", name)))


def _telling_words(name: str) -> list[str]:
    return [word for word in _spaced(name).split() if word not in FILLER_WORDS]


@lru_cache(maxsize=4096)
def _without_kind(folder: str) -> str:
    parts = re.split(r"[_\- ]+", folder.lower())
    return "_".join(part for part in parts if part not in KIND_WORDS)
