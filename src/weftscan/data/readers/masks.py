"""Images with masks, paired by name: `images/a.jpg` with `masks/a.png` or `a_mask.png`."""

import re
from collections import defaultdict
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from weftscan.common.errors import UserError
from weftscan.data import images
from weftscan.data.arrays import Mask, Pixels
from weftscan.data.boxes import boxes_from_mask
from weftscan.data.dataset import Sample
from weftscan.data.readers.listing import (
    BadLabel,
    Entry,
    Listing,
    in_good_folder,
    read_lines,
    split_of,
    tidy,
    words,
)

MASK_FOLDER_WORDS = {"mask", "masks", "gt", "truth", "groundtruth", "annotations", "annotated"}
MASK_SUFFIX = re.compile(r"[_\-. ](mask|gt)[_-]?\d*$", re.IGNORECASE)
DEFECT_FOLDER_WORDS = {"defect", "defects", "defective", "bad", "ng"}
NAMES = "classes.txt"
HIGHEST_CLASS_INDEX = 63  # a mask with brighter pixels is a picture of one class


def read(root: Path, files: list[Path]) -> Listing | None:
    pictures = [path for path in files if images.is_image(path)]
    cloth = [path for path in pictures if not _is_mask(path)]
    paired, orphans = _pair(cloth, [path for path in pictures if _is_mask(path)])
    if not paired:
        return None
    listing = Listing(partial(_name_classes, root), has_masks=True, problems=orphans)
    for image in cloth:
        if image in paired or in_good_folder(image):
            label = partial(_label, root, image, paired.get(image, []))
            listing.entries.append(Entry(image, split_of(image), label))
        else:
            listing.problems.append((image, "has no mask; good cloth goes in a folder `good`"))
    return listing


def _name_classes(root: Path, highest: int) -> list[str]:
    if (root / NAMES).exists():
        names = list(map(tidy, read_lines(root / NAMES)))
        if names and words(names[0]) == ["background"]:
            del names[0]
        if len(set(names) - {""}) != len(names) or len(names) <= highest:
            raise UserError(
                f"{root / NAMES} must name the masks' values 1 to {highest + 1}, "
                "one on each line and each differently."
            )
        return names
    return ["defect"] if highest < 1 else [str(value) for value in range(1, highest + 2)]


def _folder_words(path: Path) -> set[str]:
    return set(words(path.parent.as_posix()))


def _is_mask(path: Path) -> bool:
    return bool(MASK_SUFFIX.search(path.stem) or _folder_words(path) & MASK_FOLDER_WORDS)


def _pair(
    cloth: list[Path], masks: list[Path]
) -> tuple[dict[Path, list[Path]], list[tuple[Path, str]]]:
    """Give each mask to the image of its name that shares most folder names with it."""
    by_name = defaultdict(list)
    for image in cloth:
        by_name[image.stem.lower()].append(image)
    paired, orphans = defaultdict(list), []
    for mask in masks:
        kinship = {
            image: (
                len(set(image.parent.parts) & set(mask.parent.parts)),
                not in_good_folder(image),
            )
            for image in by_name[MASK_SUFFIX.sub("", mask.stem).lower()]
        }
        closest = [image for image, kin in kinship.items() if kin == max(kinship.values())]
        if len(closest) == 1:
            paired[closest[0]].append(mask)
        else:
            fits = " and ".join(image.as_posix() for image in closest)
            orphans.append((mask, f"fits both {fits}" if closest else "has no image"))
    return paired, orphans


def _label(root: Path, image: Path, files: list[Path], pixels: Pixels) -> Sample:
    height, width = pixels.shape[:2]
    mask = np.zeros((height, width), np.uint8)
    for file in files:
        try:
            part = _decode_mask(images.read_file(root / file))
        except images.UnreadableImage as error:
            raise BadLabel(file, str(error)) from error
        if part.shape != mask.shape:
            size = f"{part.shape[1]} x {part.shape[0]}"
            raise BadLabel(file, f"is {size}, but {image.name} is {width} x {height}")
        mask = np.maximum(mask, part)
    if in_good_folder(image):
        if mask.any():
            raise BadLabel(image, f"is filed as good, but {files[0].name} marks a defect")
    elif not mask.any() and _folder_words(image) & DEFECT_FOLDER_WORDS:
        raise BadLabel(image, f"is filed as defective, but its mask {files[0].name} is empty")
    return Sample(pixels, *boxes_from_mask(mask), mask)


def _decode_mask(content: bytes) -> Mask:
    layers = images.decode(content, cv2.IMREAD_UNCHANGED)
    on_transparent_ground = layers.shape[2] == 4 and not layers[..., 3].all()
    values = layers[..., 3] if on_transparent_ground else layers[..., :3].max(axis=2)
    if values.max() <= HIGHEST_CLASS_INDEX:
        return np.asarray(values.round(), np.uint8)
    return np.asarray(values > values.max() / 2, np.uint8)  # the middle of a soft edge
