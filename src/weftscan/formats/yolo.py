"""YOLO: a text file for each image, with a line of `class cx cy w h` or a polygon per defect."""

from collections import defaultdict
from functools import cache, partial
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from weftscan.common.errors import UserError
from weftscan.data.records import Split
from weftscan.formats.folder import Folder, nearest
from weftscan.formats.labels import BadLabel, Labels, Size
from weftscan.formats.listing import Listing
from weftscan.formats.names import LABEL_WORDS, SPLIT_NAMES, folder_words, place
from weftscan.formats.settings import IngestSettings

NAME_LISTS = {"classes.txt", "classes.names", "obj.names", "labels.txt", "_darknet.labels"}


def read(folder: Folder, _: IngestSettings) -> Listing:
    listing, paired = Listing(), {}
    for file in folder.ending(".txt"):
        if found := [i for i in folder.pictures.beside(file) if _belong_together(i, file)]:
            paired[file] = found
        elif "labels" in folder_words(file) and file.name.lower() not in NAME_LISTS:
            listing.problems.append((file, "has no image"))
    if not paired:
        return listing
    configs = {path: c for path in folder.ending(".yaml", ".yml") if (c := _config(folder, path))}
    lists = [*configs, *(path for path in folder.files if path.name.lower() in NAME_LISTS)]
    holders = {above for own in {f.parent for f in paired} for above in (own, *own.parents)}

    @cache
    def describe(source: Path | None) -> tuple[list[str], dict[str, Split]]:
        if source is None:
            return [], {}
        config = configs.get(source) or {"names": "\n".join(folder.lines(source)).strip()}
        return _class_names(source, config["names"]), _listed_splits(folder, config)

    by_folder = defaultdict(list)
    for file in paired:
        by_folder[file.parent].append(file)
    for files in by_folder.values():
        names, listed = describe(nearest(files[0], lists, holders))
        for file in files:
            split = _listed_split(paired[file][0], listed)
            listing.attach(file, "", paired[file], partial(_labels, folder, file, names), split)
    return listing


def _belong_together(image: Path, file: Path) -> bool:
    """Whether a text file lies where an image's label would, and is not a note of the same name."""
    return place(image) == place(file) or bool(folder_words(file) & LABEL_WORDS and not place(file))


def _labels(folder: Folder, file: Path, names: list[str], size: Size) -> Labels:
    labels = Labels(file, size)
    for number, line in enumerate(folder.lines(file), 1):
        if not line.strip():
            continue
        where = f"line {number}"
        try:
            label, shares = _parse_line(line)
        except ValueError as error:
            labels.report(where, str(error))
            continue
        if names and label >= len(names):
            raise UserError(
                f"{folder.root / file}, {where}: class id {label}, but only {len(names)} "
                f"classes are named ({', '.join(names)}). Ids start at 0: mend ids or names."
            )
        name, points = names[label] if names else str(label), shares * size
        if len(points) == 2:
            centre, sides = points
            labels.add_box(where, name, [*(centre - sides / 2), *(centre + sides / 2)])
        else:
            labels.add_outlines(where, name, [points.round(2)])
    return labels


def _parse_line(line: str) -> tuple[int, np.ndarray]:
    try:
        label, *rest = map(float, line.split())
    except ValueError:
        raise ValueError("expected numbers with decimal points, parted by spaces") from None
    if not label.is_integer() or label < 0:
        raise ValueError("the class id must be a whole number from 0")
    if len(rest) < 4 or len(rest) % 2:
        raise ValueError("expected `class cx cy w h`, or a class and a polygon's x y pairs")
    if not all(abs(value) < 2 for value in rest):
        raise ValueError("the box lies outside the image; its units run from 0 to 1, not pixels")
    return int(label), np.reshape(rest, (-1, 2))


def _config(folder: Folder, path: Path) -> dict[str, Any] | None:
    try:
        # The base loader leaves a class called `no` or `007` as it is spelt.
        content = YAML(typ="base").load(folder.checked(path).read_bytes())
    except (YAMLError, RecursionError) as error:
        raise BadLabel(path, f"is not valid YAML: {error}") from error
    return content if isinstance(content, dict) and "names" in content else None


def _class_names(source: Path, names: Any) -> list[str]:
    if isinstance(names, str) and source.name.lower() in NAME_LISTS:
        names = names.splitlines()
    if isinstance(names, dict):
        names = [names.get(str(index)) for index in range(len(names))]
    if not isinstance(names, list) or not all(isinstance(n, str) and n.strip() for n in names):
        raise BadLabel(source, "must give one name for each class id, counting from 0")
    return names


def _listed_splits(folder: Folder, config: dict[str, Any]) -> dict[str, Split]:
    """The folders and images that the YAML file gives to each split."""
    listed: dict[str, Split] = {}
    for key, split in SPLIT_NAMES.items():  # training first: it keeps what is listed twice
        given = config.get(key) or []
        for entry in given if isinstance(given, list) else [given]:
            if not isinstance(entry, str):
                continue
            paths = [_tail(entry)]
            if paths[0].endswith(".txt"):
                named = (p for p in folder.ending(".txt") if p.name.lower() == Path(paths[0]).name)
                inventory = min(named, key=lambda p: _tail(str(p)) != paths[0], default=None)
                paths = list(map(_tail, folder.lines(inventory))) if inventory else []
            for parts in (path.split("/") for path in paths):
                # Paths often come from another machine, so every ending of one may be the match.
                for start in range(max(len(parts) - 1, 1)):
                    listed.setdefault("/".join(parts[start:]), split)
    return listed


def _listed_split(image: Path, listed: dict[str, Split]) -> Split | None:
    parts = [part.lower() for part in image.parts]
    places = (
        "/".join(parts[start:stop])
        for stop in range(len(parts), 0, -1)
        for start in range(max(stop - 1, 1))  # the set may lie deeper than the file says
    )
    return next((listed[one] for one in places if one in listed), None)


def _tail(path: str) -> str:
    parts = PurePosixPath(path.strip().replace("\\", "/").lower()).parts
    return "/".join(part for part in parts if part not in {"/", ".."})
