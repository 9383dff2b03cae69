"""The splits that a set lists beside its labels, whatever their format."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path, PurePosixPath
from typing import Any

from weftscan.data.records import SPLITS, Split
from weftscan.formats import legends
from weftscan.formats.folder import Folder
from weftscan.formats.labels import BadLabel
from weftscan.formats.names import SPLIT_NAMES, split_named, words

LIST_WORDS = {"autosplit", "split", "list", "set", "images", "files", "ids", *SPLIT_NAMES}
FIRST_IMAGE = re.compile(r".*?\.(jpe?g|png|bmp|tiff?)(?=\s)", re.IGNORECASE)  # a mask may follow


def listed_splits(folder: Folder, images: list[Path]) -> dict[Path, Split]:
    """Each image's split by the set's data.yaml or obj.data, or else by train.txt and its like."""
    listed_in = cache(partial(_images, folder))
    splits = {image: split for split, file in _lists(folder) for image in listed_in(file)}
    configs = _configs(folder)
    places = {file: _places(folder, file, config, listed_in) for file, config in configs.items()}
    speakers = legends.assign(list(configs), images)
    for image in images:
        speaker = speakers[image.parent]
        if speaker and (split := _split_at(image, places[speaker])):
            splits[image] = split
    return splits


def _lists(folder: Folder) -> list[tuple[Split, Path]]:
    """The files that are named for a split, with the most held-out last."""
    found: list[tuple[Split, Path]] = []
    for file in folder.ending(".txt"):
        name = file.stem.lower().replace("trainval", "train")
        split = split_named(name)
        if split and LIST_WORDS.issuperset(words(name)) and not folder.pictures.beside(file):
            found.append((split, file))
    return sorted(found, key=lambda one: SPLITS.index(one[0]))


def _images(folder: Folder, file: Path) -> list[Path]:
    lines = filter(None, map(str.strip, folder.lines(file)))
    names = (first[0] if (first := FIRST_IMAGE.match(line)) else line for line in lines)
    fitting = (folder.pictures.named(name, file) for name in names)
    return [found[0] for found in fitting if len(found) == 1]


def _configs(folder: Folder) -> dict[Path, dict[str, Any]]:
    configs = legends.darknet_files(folder)
    with suppress(BadLabel):  # YOLO's reader refuses a damaged one; beside others it is a stranger
        configs |= legends.yaml_files(folder)
    return configs


def _places(
    folder: Folder, file: Path, config: dict[str, Any], listed_in: Callable[[Path], list[Path]]
) -> dict[str, Split]:
    """The folders and images that a set's description gives to each split."""
    places: dict[str, Split] = {}
    for key, split in SPLIT_NAMES.items():  # training first: it keeps what is listed twice
        given = config.get(key) or []
        for entry in given if isinstance(given, list) else [given]:
            if not isinstance(entry, str):
                continue
            if (path := _tail(entry)).endswith((".txt", ".list")):
                inventory = _inventory(folder, file, path)
                for image in listed_in(inventory) if inventory else ():
                    places.setdefault(_tail(image.as_posix()), split)
                continue
            parts = path.split("/")
            # Paths often come from another machine, so every ending of one may be the match.
            for start in range(max(len(parts) - 1, 1)):
                places.setdefault("/".join(parts[start:]), split)
    return places


def _inventory(folder: Folder, config: Path, path: str) -> Path | None:
    """The list of images that a description means by this path."""
    name = PurePosixPath(path).name
    named = (file for file in folder.files if file.name.lower() == name)

    def fit(file: Path) -> tuple[bool, ...]:
        near = file.is_relative_to(config.parent)
        return near, _tail(file.as_posix()).endswith(path), file.parent == config.parent

    return max(named, key=fit, default=None)


def _split_at(image: Path, places: dict[str, Split]) -> Split | None:
    parts = [part.lower() for part in image.parts]
    around = (
        "/".join(parts[start:stop])
        for stop in range(len(parts), 0, -1)
        for start in range(max(stop - 1, 1))  # the set may lie deeper than the file says
    )
    return next((places[one] for one in around if one in places), None)


def _tail(path: str) -> str:
    parts = PurePosixPath(path.strip().replace("\\", "/").lower()).parts
    return "/".join(part for part in parts if part not in {"/", ".."})
