"""What a reader hands to `ingest`, and what folders' names mean in every format."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from weftscan.common.errors import UserError
from weftscan.data.arrays import Pixels
from weftscan.data.dataset import Sample, Split

SPLIT_NAMES: dict[str, Split] = {
    "train": "train",
    "training": "train",
    "val": "val",
    "valid": "val",
    "validation": "val",
    "test": "test",
    "testing": "test",
}
SYNTHETIC_MARK = "SYNTHETIC.txt"  # the sample generator leaves it, and every score then says so
GOOD_FOLDER = re.compile(
    r"(good|normal|ok|clean|no ?defects?|non ?defect(ive)?|defect ?free)( ?(images?|imgs?))?"
)


class BadLabel(Exception):
    """A label that can't be trusted. Its image is left out, and never taken as good cloth."""

    def __init__(self, file: Path, problem: str) -> None:
        super().__init__(problem)
        self.file = file


@dataclass(frozen=True)
class Entry:
    image: Path  # relative to the data folder
    split: Split | None  # the set's own
    label: Callable[[Pixels], Sample]  # labels often depend on the image's size


@dataclass
class Listing:
    name_classes: Callable[[int], list[str]]  # given the highest label that was read
    has_masks: bool
    entries: list[Entry] = field(default_factory=list)
    problems: list[tuple[Path, str]] = field(default_factory=list)


def words(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", name.lower())


def tidy(name: str) -> str:
    """A class's name, whatever kind of space it was typed with."""
    return " ".join(name.split())


def split_of(path: Path) -> Split | None:
    """The split that the nearest folder names: `train`, `val2017`, `test_images`."""
    for folder in reversed(path.parent.parts):
        named = {SPLIT_NAMES[word] for word in words(folder) if word in SPLIT_NAMES}
        if len(named) == 1:
            return named.pop()
    return None


def in_good_folder(path: Path) -> bool:
    return any(GOOD_FOLDER.fullmatch(" ".join(words(folder))) for folder in path.parent.parts)


def read_lines(path: Path) -> list[str]:
    try:
        return path.read_text("utf-8-sig").strip().splitlines()
    except UnicodeError as error:
        raise UserError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
