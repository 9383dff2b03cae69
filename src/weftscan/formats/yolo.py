"""YOLO: a text file for each image, with a line of `class cx cy w h` or a polygon per defect."""

from collections import defaultdict
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np

from weftscan.common.errors import UserError
from weftscan.formats import dota, legends
from weftscan.formats.folder import Folder
from weftscan.formats.labels import BadLabel, Labels, Size
from weftscan.formats.listing import Listing
from weftscan.formats.names import LABEL_WORDS, folder_words, place, split_named
from weftscan.formats.settings import IngestSettings
from weftscan.imaging.arrays import Floats

NOTES = "notes.json"  # Label Studio's, whose ids need not be the lines of its classes.txt


def read(folder: Folder, _: IngestSettings) -> Listing:
    listing, paired = Listing(), {}
    others = {*dota.label_files(folder), *legends.name_lists(folder)}
    for file in (file for file in folder.ending(".txt") if file not in others):
        if found := [i for i in folder.pictures.beside(file) if _belong_together(i, file)]:
            paired[file] = found
        elif "labels" in folder_words(file) and not split_named(file.stem):
            listing.attach(file, "", [], partial(Labels, file))
    if not paired:
        return listing
    configs = legends.yaml_files(folder)
    notes = [file for file in folder.holding(".json", "categories") if file.name == NOTES]
    listing.used.update(notes)
    speakers = legends.assign([*configs, *notes, *legends.name_lists(folder)], paired)
    by_speaker = defaultdict(list)
    for file in paired:
        by_speaker[speakers[file.parent]].append(file)
    for speaker, files in by_speaker.items():
        config = configs.get(speaker or Path(), {})
        names = _class_names(folder, speaker, config) if speaker else {}
        reader = _Reader(folder, files, names, "kpt_shape" in config)
        for file in files:
            listing.attach(file, "", paired[file], partial(reader.labels, file))
    return listing


def _belong_together(image: Path, file: Path) -> bool:
    """Whether a text file lies where an image's label would, and is not a note of the same name."""
    return place(image) == place(file) or bool(folder_words(file) & LABEL_WORDS and not place(file))


def _class_names(folder: Folder, source: Path, config: dict[str, Any]) -> dict[int, str]:
    given: Any
    try:
        if source.name == NOTES:
            given = {one["id"]: one["name"] for one in folder.json(source)["categories"]}
        else:
            given = config["names"] if config else legends.read_names(folder, source)
        pairs = enumerate(given) if isinstance(given, list) else given.items()
        names = {int(number): name.strip() for number, name in pairs}
    except AttributeError, KeyError, TypeError, ValueError:
        names = {}
    if not names or not all(names.values()):
        raise BadLabel(source, "must give one name for each class id, counting from 0")
    return names


class _Reader:
    """Reads the label files of one set."""

    def __init__(
        self, folder: Folder, files: list[Path], names: dict[int, str], has_keypoints: bool
    ) -> None:
        self._folder = folder
        self._files = files
        self._names = names
        self._has_keypoints = has_keypoints

    def labels(self, file: Path, size: Size) -> Labels:
        labels = Labels(file, size)
        for number, line in enumerate(self._folder.lines(file), 1):
            if not line.strip():
                continue
            with labels.reading(where := f"line {number}"):
                label, shares = self._parse(line)
                name, points = self._name(label, file, where), shares * size
                if len(points) == 2:
                    centre, sides = points
                    labels.add_box(where, name, [*(centre - sides / 2), *(centre + sides / 2)])
                else:
                    labels.add_outlines(where, name, [points.round(2)])
        return labels

    def _name(self, label: int, file: Path, where: str) -> str:
        if self._names and label not in self._names:
            raise UserError(
                f"{self._folder.root / file}, {where}: class id {label}, but only "
                f"{len(self._names)} classes are named ({', '.join(self._names.values())}). "
                "Ids start at 0: mend ids or names."
            )
        return self._names.get(label, str(label))

    def _parse(self, line: str) -> tuple[int, Floats]:
        try:
            label, *rest = map(float, line.split())
        except ValueError:
            raise ValueError("expected numbers with decimal points, parted by spaces") from None
        if not label.is_integer() or label < 0:
            raise ValueError("the class id must be a whole number from 0")
        if self._has_keypoints or len(rest) == 5:
            rest = rest[:4]
        elif len(rest) > 5:
            rest = rest[: len(rest) - self._extra_columns]
        if len(rest) < 4 or len(rest) % 2:
            raise ValueError("expected `class cx cy w h`, or a class and a polygon's x y pairs")
        if not all(abs(value) < 2 for value in rest):
            raise ValueError(
                "the box lies outside the image; its units run from 0 to 1, not pixels"
            )
        return int(label), np.reshape(rest, (-1, 2))

    @cached_property
    def _extra_columns(self) -> int:
        """How many numbers follow each shape: none, a score or a track's id, or both.

        A box with both has as many as a triangle, so only the whole set can tell them apart.
        """
        counts = set()
        for file in self._files:
            with suppress(BadLabel):  # it is reported with its image
                for cells in map(str.split, self._folder.lines(file)):
                    if len(cells) > 6:
                        counts.add(1 if len(cells) % 2 == 0 else 2 * cells[-1].isdecimal())
            if 0 in counts or len(counts) > 1:
                return 0
        return max(counts, default=0)
