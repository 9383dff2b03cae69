"""An image's labels as any format gives them, and the checks that all formats share."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from weftscan.formats.classes import MOST_CLASSES
from weftscan.imaging.arrays import Boxes, Flags, Floats
from weftscan.imaging.boxes import as_boxes, region_boxes, window

OVERHANG = 0.1  # of the image's side; a box further out than this is a mistake, not rounding
MOST_DEFECTS = 10_000  # on one image
FRACTION_BITS = 4
SPECK = 0.75  # a polygon this wide may outline the first pixel; a smaller one is given in shares


class Size(NamedTuple):
    width: float
    height: float

    def __str__(self) -> str:
        return f"{self.width:g} x {self.height:g}"


class BadLabel(Exception):
    """Labels that can't be trusted. Their image is left out, and never taken as good cloth."""

    def __init__(self, file: Path, *problems: str) -> None:
        self.problems = [(file, problem) for problem in problems]


class Mark(NamedTuple):
    """One labelled defect."""

    name: str
    box: tuple[float, ...]
    outlined: bool | None  # None for a polygon that may be just a box written as one


@dataclass
class Labels:
    """An image's defects, in pixels. What is wrong is collected, and `checked` raises it all."""

    file: Path
    size: Size
    marks: list[Mark] = field(default_factory=list)
    areas: dict[str, Flags] = field(default_factory=dict)  # by class, where they are outlined
    rejected: Boxes = field(default_factory=lambda: as_boxes([]))  # an operator called these good
    problems: list[str] = field(default_factory=list)

    def state_size(
        self, width: float | None, height: float | None, image: str = "its image"
    ) -> None:
        """Refuse labels that were made for an image of another size."""
        if width and height and (width, height) != self.size:  # some tools write 0 for unknown
            size = Size(width, height)
            raise BadLabel(self.file, f"says that {image} is {size}, but it is {self.size}")

    def add_box(
        self, where: str, name: str, box: Sequence[float] | Floats, outlined: bool | None = False
    ) -> bool:
        """Add a defect, or report what is wrong with its box. Say whether it was added."""
        self._require_room()
        sides = (*self.size, *self.size)
        left, top, right, bottom = inside = [
            round(min(max(float(value), 0), side), 2)
            for value, side in zip(box, sides, strict=True)
        ]
        fault = None
        if not name.strip():
            fault = "the class has no name"
        elif not all(-OVERHANG <= v / s <= 1 + OVERHANG for v, s in zip(box, sides, strict=True)):
            fault = f"the box lies outside the image of {self.size}; check its units"
        elif right <= left or bottom <= top:
            fault = "the box has no area"
        elif max(inside) <= 1 and not outlined:
            fault = "the box lies within the first pixel; check its units"
        if fault:
            self.report(where, fault)
        else:
            self.marks.append(Mark(name, tuple(inside), outlined))
        return not fault

    def add_outlines(self, where: str, name: str, outlines: list[Floats]) -> None:
        """Add one defect, from polygons of (corners, 2)."""
        corners = np.concatenate(outlines)
        box = np.r_[corners.min(0), corners.max(0)]
        in_shares = box.max() <= 1 and (box[2:] - box[:2]).min() < SPECK
        if not self.add_box(where, name, box, None if _is_box(corners) or in_shares else True):
            return
        place = window(np.array(self.marks[-1].box))
        piece = np.zeros(self._area(name)[place].shape, np.uint8)
        for outline in outlines:  # one at a time, or their overlap would be a hole
            on_centres = outline - [place[1].start + 0.5, place[0].start + 0.5]
            points = (on_centres * 2**FRACTION_BITS).round().astype(np.int32)
            cv2.fillPoly(piece, [points], 1, shift=FRACTION_BITS)
        self.areas[name][place] |= piece > 0 if piece.any() else True

    def add_pixels(self, where: str, name: str, marked: Flags) -> None:
        """Add one defect, however many pieces it has."""
        x, y, width, height = cv2.boundingRect(marked.astype(np.uint8))
        if self.add_box(where, name, (x, y, x + width, y + height), True):
            self._area(name)[marked] = True

    def add_regions(self, name: str, marked: Flags) -> None:
        """Add a defect for each connected region."""
        for box in region_boxes(marked):
            self.add_box("the mask", name, box, True)
        self._area(name)[marked] = True

    def report(self, where: str, problem: str) -> None:
        self._require_room()
        self.problems.append(f"{where}: {problem}")

    def checked(self) -> "Labels":
        if self.problems:
            raise BadLabel(self.file, *self.problems)
        return self

    def _require_room(self) -> None:
        if len(self.marks) + len(self.problems) >= MOST_DEFECTS:
            raise BadLabel(self.file, f"has over {MOST_DEFECTS} defects for one image")

    def _area(self, name: str) -> Flags:
        if name not in self.areas:
            if len(self.areas) >= MOST_CLASSES:
                raise BadLabel(self.file, f"has over {MOST_CLASSES} classes")
            self.areas[name] = np.zeros((int(self.size.height), int(self.size.width)), bool)
        return self.areas[name]


def _is_box(corners: Floats) -> bool:
    """Whether a polygon is an upright rectangle, perhaps closed by repeating its first corner."""
    two_each = len({*corners[:, 0]}) == len({*corners[:, 1]}) == 2
    return len(corners) <= 5 and two_each and len(np.unique(corners, axis=0)) == 4
