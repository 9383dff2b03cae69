"""A roll's frames from a folder or from one long image, and the ones that are missing."""

import re
import statistics
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from weftscan.common.errors import UserError
from weftscan.common.files import list_files
from weftscan.common.names import natural
from weftscan.common.parallel import ordered_map, usable_cores
from weftscan.imaging import images
from weftscan.imaging.arrays import Pixels
from weftscan.inference.detector import read_source

NUMBER = re.compile(r"\d+")
COUNTING_SHARE = 0.9  # of its steps are 1, if one of several numbers in a name is the counter


class Lost(NamedTuple):
    why: str
    frames: int = 1


class FrameFolder:
    def __init__(self, folder: Path, check_numbers: bool) -> None:
        names = [name for name in list_files(folder) if images.is_image(name)]
        if not names:
            raise UserError(
                f"{folder} holds no images. Give a folder of frames, or one long image."
            )
        names.sort(key=lambda name: natural(_stem(name)))
        self.paths = [folder / name for name in names]
        missing = _missing_before(names, folder) if check_numbers else None
        self.is_numbered = missing is not None
        self._missing = missing or [0] * len(names)

    def __iter__(self) -> Iterator[Pixels | Lost]:
        frames = ordered_map(_read, self.paths, max(1, usable_cores() // 2))
        for path, missing, frame in zip(self.paths, self._missing, frames, strict=True):
            if missing:
                yield Lost(f"{missing} missing before {path}, by its number.", missing)
            yield frame


def _read(path: Path) -> Pixels | Lost:
    try:
        return read_source(path)
    except images.UnreadableImage as error:
        return Lost(str(error))


def _stem(name: Path) -> str:
    return name.with_suffix("").as_posix().lower()


def _missing_before(names: list[Path], folder: Path) -> list[int] | None:
    """For each frame, by the number in its name that counts them. None if there is no such."""
    remedy = "Move it away, or pass --no-check-numbers."
    shapes = [NUMBER.sub("#", _stem(name)) for name in names]
    usual, count = Counter(shapes).most_common(1)[0]
    if count < len(names):
        if count == 1:
            return None
        odd = next(name for name, shape in zip(names, shapes, strict=True) if shape != usual)
        raise UserError(f"{folder / odd} is not named like the other frames. {remedy}")
    numbers = [tuple(map(int, NUMBER.findall(_stem(name)))) for name in names]
    for (first, own), (second, other) in pairwise(zip(names, numbers, strict=True)):
        if own == other:
            raise UserError(f"{folder / second} has the same number as {first}. {remedy}")
    fields = [[b - a for a, b in pairwise(field)] for field in zip(*numbers, strict=True)]
    varying = [steps for steps in fields if any(steps)]
    for steps in varying:
        counts = len(varying) == 1 or steps.count(1) >= COUNTING_SHARE * len(steps) - 1 > 0
        if counts and min(steps) > 0:
            pace = 1 if 1 in steps else statistics.median_low(steps)  # times, or an encoder's count
            return [0, *(max(round(step / pace) - 1, 0) for step in steps)]
    return None
