"""YOLO: a text file for each image, with a line of `class cx cy w h` or a polygon per defect."""

from collections import Counter
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from weftscan.common.errors import UserError
from weftscan.data.arrays import Floats, Pixels
from weftscan.data.boxes import as_boxes
from weftscan.data.dataset import Sample, Split
from weftscan.data.images import is_image
from weftscan.data.readers.listing import (
    SPLIT_NAMES,
    BadLabel,
    Entry,
    Listing,
    in_good_folder,
    read_lines,
    split_of,
    tidy,
)

NAME_LISTS = {"classes.txt", "classes.names", "obj.names"}
MOST_CLASSES = 255  # a mask holds a class in a byte
OVERHANG = 0.1  # of the image's side; a box further out than this is a mistake, not rounding


def read(root: Path, files: list[Path]) -> Listing | None:
    texts = {path.as_posix().lower(): path for path in files if path.suffix.lower() == ".txt"}
    labels = {image: _label_file(image, texts) for image in files if is_image(image)}
    if not any(labels.values()):
        return None
    config = _find_config(root, files)
    names = _class_names(root, files, config)
    listed = _listed_splits(root, config, texts)
    listing = Listing(lambda highest: names or list(map(str, range(highest + 1))), has_masks=False)
    claims = Counter(labels.values())
    for image, label in labels.items():
        if label is None and not in_good_folder(image):
            listing.problems.append((image, "has no label file; an empty one marks good cloth"))
        elif label and claims[label] > 1:
            listing.problems.append((image, f"shares {label.name} with another image"))
        else:
            split = _listed_split(image, listed) or split_of(image)
            listing.entries.append(Entry(image, split, partial(_label, root, label, names)))
    listing.problems += [
        (path, "has no image")
        for path in texts.values()
        if path not in claims
        and "labels" in path.parent.as_posix().lower().split("/")
        and path.name.lower() not in NAME_LISTS
    ]
    return listing


def _label_file(image: Path, texts: dict[str, Path]) -> Path | None:
    """It lies under `labels` where the image lies under `images`, or else beside the image."""
    beside = f"/{image.with_suffix('.txt').as_posix().lower()}"
    apart = "/labels/".join(beside.rsplit("/images/", 1))
    return texts.get(apart[1:]) or texts.get(beside[1:])


def _label(root: Path, file: Path | None, names: list[str], pixels: Pixels) -> Sample:
    boxes, labels = [], []
    if file:
        try:
            lines = (root / file).read_text("utf-8-sig").splitlines()
        except (OSError, UnicodeError) as error:
            raise BadLabel(file, "can't be read as UTF-8 text") from error
        for number, line in enumerate(lines, 1):
            if not line.strip():
                continue
            try:
                label, box = _parse_line(line)
            except ValueError as error:
                raise BadLabel(file, f"line {number}: {error}") from error
            if names and label >= len(names):
                raise UserError(
                    f"{root / file}, line {number}: class id {label}, but only {len(names)} "
                    f"classes are named ({', '.join(names)}). Ids start at 0: mend ids or names."
                )
            boxes.append(box * np.tile(pixels.shape[1::-1], 2))
            labels.append(label)
    return Sample(pixels, as_boxes(boxes), np.array(labels, int))


def _parse_line(line: str) -> tuple[int, Floats]:
    """The class and the box, as shares of the image's sides."""
    try:
        label, *rest = map(float, line.split())
    except ValueError:
        raise ValueError("expected numbers with decimal points, parted by spaces") from None
    numbers = np.array(rest)
    if not label.is_integer() or not 0 <= label < MOST_CLASSES:
        raise ValueError(f"the class id must be a whole number from 0 to {MOST_CLASSES - 1}")
    if len(numbers) == 4:
        box = np.r_[numbers[:2] - numbers[2:] / 2, numbers[:2] + numbers[2:] / 2]
    elif len(numbers) >= 6 and len(numbers) % 2 == 0:
        corners = numbers.reshape(-1, 2)
        box = np.r_[corners.min(0), corners.max(0)]
    else:
        raise ValueError("expected `class cx cy w h`, or a class and a polygon's x y pairs")
    if not ((box >= -OVERHANG) & (box <= 1 + OVERHANG)).all():
        raise ValueError("the box lies outside the image; coordinates run from 0 to 1, not pixels")
    box = box.clip(0, 1)
    if (box[2:] <= box[:2]).any():
        raise ValueError("the box has no area")
    return int(label), box


def _find_config(root: Path, files: list[Path]) -> dict[str, Any]:
    """The topmost YAML file that names classes."""
    for path in sorted(files, key=lambda path: len(path.parts)):
        if path.suffix.lower() in {".yaml", ".yml"}:
            try:
                # The base loader leaves a class called `no` or `007` as it is spelt.
                content = YAML(typ="base").load((root / path).read_bytes())
            except YAMLError as error:
                raise UserError(f"{root / path} is not valid YAML: {error}") from error
            if isinstance(content, dict) and "names" in content:
                return content | {"file": root / path}
    return {}


def _class_names(root: Path, files: list[Path], config: dict[str, Any]) -> list[str]:
    source, names = config.get("file"), config.get("names")
    if not config:
        source = next((root / path for path in files if path.name.lower() in NAME_LISTS), None)
        if source is None:
            return []
        names = read_lines(source)
    if isinstance(names, dict):
        names = [names.get(str(index)) for index in range(len(names))]
    if not isinstance(names, list) or not all(isinstance(n, str) and n.strip() for n in names):
        raise UserError(f"{source}: give one name for each class id, counting from 0.")
    names = list(map(tidy, names))
    if len(set(names)) < len(names):
        raise UserError(f"{source}: two classes have the same name. Rename one.")
    return names


def _listed_splits(root: Path, config: dict[str, Any], texts: dict[str, Path]) -> dict[str, Split]:
    """The folders and images that the YAML file gives to each split."""
    listed: dict[str, Split] = {}
    for key, split in SPLIT_NAMES.items():  # training first: it keeps what is listed twice
        given = config.get(key) or []
        for place in map(_tail, given if isinstance(given, list) else [given]):
            inventory = next((p for p in texts if f"/{p}".endswith(f"/{place}")), None)
            for path in map(_tail, read_lines(root / texts[inventory])) if inventory else [place]:
                # Paths often come from another machine, so every ending of one may be the match.
                parts = path.split("/")
                for start in range(max(len(parts) - 1, 1)):
                    listed.setdefault("/".join(parts[start:]), split)
    return listed


def _listed_split(image: Path, listed: dict[str, Split]) -> Split | None:
    places = (path.as_posix().lower() for path in (image, *image.parents))
    return next((listed[place] for place in places if place in listed), None)


def _tail(path: object) -> str:
    parts = PurePosixPath(str(path).strip().replace("\\", "/").lower()).parts
    return "/".join(part for part in parts if part not in {"/", ".."})
