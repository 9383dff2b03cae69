"""DOTA: a text file for each image, with four corners in pixels and a class on each line."""

import re
from collections import defaultdict
from functools import partial
from itertools import islice
from pathlib import Path

from weftscan.formats import shapes
from weftscan.formats.folder import Folder
from weftscan.formats.labels import Labels, Size
from weftscan.formats.listing import Listing
from weftscan.formats.names import folder_words
from weftscan.formats.settings import IngestSettings

HEADER = re.compile(r"\s*(imagesource|gsd|acquisition dates):", re.IGNORECASE)
LINE = re.compile(r"\s*(?P<corners>([-+\d.e]+\s+){8})(?P<name>\S.*?)(\s+\d)?\s*")
TELLING_LINE = re.compile(r"^[ \t]*([-\d.]+[ \t]+){8}[^-+\d.\s]", re.MULTILINE)  # unlike YOLO's
LOOKED_AT = 5  # files in each folder


def read(folder: Folder, _: IngestSettings) -> Listing:
    listing = Listing()
    for file in label_files(folder):
        found = folder.pictures.beside(file)
        if found or TELLING_LINE.search(folder.start(file)):
            listing.attach(file, "", found, partial(_labels, folder, file))
    return listing


def label_files(folder: Folder) -> list[Path]:
    """The text files of those folders whose labels are DOTA's, and not YOLO's."""
    by_folder = defaultdict(list)
    for file in folder.ending(".txt"):
        by_folder[file.parent].append(file)

    def is_dota(files: list[Path]) -> bool:
        starts = islice(filter(str.strip, map(folder.start, files)), LOOKED_AT)
        is_named = "labeltxt" in folder_words(files[0])
        return is_named or any(HEADER.match(text) or TELLING_LINE.search(text) for text in starts)

    return [file for files in filter(is_dota, by_folder.values()) for file in files]


def _labels(folder: Folder, file: Path, size: Size) -> Labels:
    labels = Labels(file, size)
    for number, line in enumerate(folder.lines(file), 1):
        if not line.strip() or HEADER.match(line):
            continue
        with labels.reading(where := f"line {number}"):
            if not (parts := LINE.fullmatch(line)):
                raise ValueError(
                    "expected four corners' x and y, a class, and perhaps a difficulty"
                )
            corners = shapes.pairs(list(map(float, parts["corners"].split())))
            labels.add_turned_box(where, parts["name"], corners)
    return labels
