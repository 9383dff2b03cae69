"""What a reader hands to `ingest`."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PureWindowsPath
from typing import NamedTuple, NoReturn

from weftscan.data.records import Split
from weftscan.formats.labels import BadLabel, Labels, Size
from weftscan.formats.names import split_of


class Verdict(NamedTuple):
    """What is known of an image that has no labels."""

    is_good: bool
    class_name: str | None = None  # of its defect
    presumed: bool = False  # good only because the user said that most unlabelled images are


@dataclass(frozen=True, slots=True)
class Entry:
    """An image to ingest, and the way to its labels."""

    image: Path  # relative to the data folder
    split: Split | None  # the set's own
    read: Callable[[Size], Labels]  # called once the image is decoded, on some thread
    embedded: Callable[[], bytes] | None = None  # where the image is no file of its own
    verdict: Verdict | None = None  # what its folder says, where it has no labels
    style: str | None = None  # where it is fixed, as it is for a learned style
    doubt: tuple[Path, str] | None = None  # a file, and why it speaks against good cloth here
    roll: str = ""  # the station's roll that it was cut from


@dataclass
class Listing:
    """The images that a reader found labels for, and the files that it could not use."""

    entries: list[Entry] = field(default_factory=list)
    problems: list[tuple[Path, str]] = field(default_factory=list)
    passed_over: set[Path] = field(default_factory=set)  # pictures that are no unlabelled cloth
    used: set[Path] = field(default_factory=set)  # the files that a reader has understood
    strays: list[str] = field(default_factory=list)  # the names that labels give, and no image has
    # For images that only a passed-over format labels: no defects, and perhaps a doubt.
    unchosen: dict[Path, Callable[[Size], Labels]] = field(default_factory=dict)

    def extend(self, other: Listing) -> None:
        self.entries += other.entries
        self.problems += other.problems
        self.passed_over |= other.passed_over
        self.used |= other.used
        self.strays += other.strays

    def add(self, image: Path, read: Callable[[Size], Labels], split: Split | None = None) -> None:
        self.entries.append(Entry(image, split or split_of(image), read))

    def add_verdict(self, image: Path, verdict: Verdict) -> None:
        read = self.unchosen.get(image) or partial(Labels, image)
        self.entries.append(Entry(image, split_of(image), read, verdict=verdict))

    def add_unusable(self, image: Path, file: Path, problem: str) -> None:
        def refuse(_: Size) -> NoReturn:
            raise BadLabel(file, problem)

        self.add(image, refuse)

    def attach(
        self,
        file: Path,
        named: str,
        candidates: list[Path],
        read: Callable[[Size], Labels],
        split: Split | None = None,
    ) -> None:
        """Give the labels in `file` to the image that they name, if just one fits."""
        self.used.add(file)
        if len(candidates) == 1:
            self.add(candidates[0], read, split)
        elif not candidates:
            self.problems.append((file, f"has no image {named}".strip()))
            self.strays.append(PureWindowsPath(named or file.name).stem)
        else:
            fits = " and ".join(image.as_posix() for image in candidates[:2])
            for image in candidates:
                self.add_unusable(image, file, f"fits both {fits}")
