"""What file names say of copies: Roboflow's exports, augmented files, and slices of a picture."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import PurePosixPath

import numpy as np

from weftscan.common.files import digest
from weftscan.data.copies.pairs import Pairs, as_pairs
from weftscan.data.records import Record
from weftscan.imaging.arrays import Flags, Integers

# Roboflow names each copy of `a.jpg` `a_jpg.rf.HASH.jpg`, and adds to that if it is uploaded again.
EXPORTED = re.compile(r"(.+?)(_(jpe?g|png|bmp|tiff?|webp))*\.rf\.[0-9a-z]{6}")
_CHANGE = r"(aug(mented)?|copy|[hv]?flip(ped)?|mirror(ed)?|rot(ated?)?)"
AUGMENTED = re.compile(rf"([ _-]+{_CHANGE}([ _-]?\(?\d+\)?)?)+$")
SLICE = re.compile(r"(.+)_(\d+)_(\d+)_(\d+)_(\d+)")  # SAHI's: left, top, right and bottom
COMMONPLACE = re.compile(r"(img|image|frame|pic|photo|dsc)?[\W\d_]*")  # any folder may have one
SPLIT_FOLDERS = {"train", "training", "val", "valid", "validation", "test", "testing", "images"}
FEWEST_TO_DOUBT, LEAST_CONFIRMED = 20, 0.2


def photographs(records: Sequence[Record]) -> list[str]:
    """For each image, a key that is equal for names of one photograph, or else empty."""
    paths = [PurePosixPath(record.name.casefold()) for record in records]
    present = {_key(path, path.stem) for path in paths}
    keys = []
    for path in paths:
        if exported := EXPORTED.match(path.name):
            keys.append(_key(path, exported[1]))
        elif (original := AUGMENTED.sub("", path.stem)) != path.stem:
            # Without the original, `hole_aug_1` and `hole_aug_2` may be of any two holes.
            keys.append(key if (key := _key(path, original)) in present else "")
        else:
            keys.append("")
    named, plain = set(keys), [_key(path, path.stem) for path in paths]
    return [key or (own if own in named else "") for key, own in zip(keys, plain, strict=True)]


def are_reused(keys: Sequence[str], groups: Integers, is_clear: Flags) -> bool:
    """Whether this set gives one name to different photographs, so that its names tell nothing.

    `groups` are by content alone, which would have joined the copies among the clear images.
    """
    by_name: dict[str, Counter[int]] = defaultdict(Counter)
    for key, group, clear in zip(keys, groups.tolist(), is_clear, strict=True):
        if key and clear:
            by_name[key][group] += 1
    shared = [sizes for sizes in by_name.values() if sizes.total() > 1]
    confirmed = sum(max(sizes.values()) > sizes.total() / 2 for sizes in shared)
    return len(shared) >= FEWEST_TO_DOUBT and confirmed < LEAST_CONFIRMED * len(shared)


def overlapping_slices(records: Sequence[Record]) -> Pairs:
    """The pairs that overlap by the corners in their names, where those fit the image's size."""
    slices = defaultdict(list)
    for index, record in enumerate(records):
        path = PurePosixPath(record.name.casefold())
        exported = EXPORTED.match(path.name)
        if named := SLICE.fullmatch(exported[1] if exported else path.stem):
            left, top, right, bottom = map(int, named.groups()[1:])
            if (right - left, bottom - top) == (record.width, record.height) and right < 1 << 31:
                slices[_key(path, named[1])].append((index, left, top, right, bottom))
    pairs = []
    for table in map(np.array, slices.values()):
        for row, (index, *corners) in enumerate(table.tolist()):
            before = table[:row]
            meets = (before[:, 1:3] < corners[2:]).all(1) & (before[:, 3:] > corners[:2]).all(1)
            pairs += [(other, index) for other in before[meets, 0].tolist()]
    return as_pairs(pairs)


def _key(path: PurePosixPath, stem: str) -> str:
    """A photograph's name in short. One such as `001` holds only within its folder's splits."""
    folders = path.parts[:-1] if COMMONPLACE.fullmatch(stem) else ()
    return digest(*(folder for folder in folders if folder not in SPLIT_FOLDERS), stem)[:16]
