"""An image's labels as any format gives them, and the checks that all formats share."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from weftscan.formats import names, shapes
from weftscan.formats.classes import MOST_CLASSES
from weftscan.imaging.arrays import Boxes, Flags, Floats
from weftscan.imaging.boxes import as_boxes, region_boxes, window

ONE_CLASS = "defect"  # where the labels name no class
OVERHANG = 0.1  # of the image's side; a box further out than this is a mistake, not rounding
MOST_DEFECTS = 10_000  # on one image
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


class LeftOut(BadLabel):
    """An image that is not known to be good or defective. It shows no fault in the set."""


class Tag(NamedTuple):
    """A word on a whole image, such as a flag."""

    name: str
    is_class: bool = False  # whether the format itself shows that it is a class of defects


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
    tags: list[Tag] = field(default_factory=list)
    doubt: tuple[Path, str] | None = None  # why having no defects doesn't make the image good
    unnamed: str = ""  # why its defects have no classes, unless another format gives them

    def state_size(
        self, width: float | None, height: float | None, image: str = "its image"
    ) -> None:
        """Refuse labels that were made for an image of another size."""
        if width and height and (width, height) != self.size:  # some tools write 0 for unknown
            size = Size(width, height)
            raise BadLabel(self.file, f"says that {image} is {size}, but it is {self.size}")

    def add_box(
        self,
        where: str,
        name: str,
        box: Sequence[float] | Floats,
        outlined: bool | None = False,
        degrees: float = 0,
    ) -> bool:
        """Add a defect, or report what is wrong with its box. Say whether it was added."""
        if degrees:
            return self.add_turned_box(where, name, shapes.rectangle(box, degrees))
        self._require_room()
        if names.is_reserved_name(name):
            if names.is_ignored_name(name):
                self.doubt = self.file, "marks a region to ignore, and no defect"
            return False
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

    def add_pixel_box(
        self, where: str, name: str, box: Sequence[float], outlined: bool = False
    ) -> None:
        """Add a box whose corners may be pixels, so that equal ones make it one pixel wide."""
        corners = list(box)
        for low, side in enumerate(self.size):
            if corners[low] == corners[low + 2] and float(corners[low]).is_integer():
                corners[low] -= corners[low] == side
                corners[low + 2] = corners[low] + 1
        self.add_box(where, name, corners, outlined)

    def add_turned_box(self, where: str, name: str, corners: Floats) -> bool:
        """Add the upright box around a turned one, which says nothing of the defect's outline."""
        [corners] = self._cut_to_image([corners], corners.mean(0))
        return self.add_box(where, name, shapes.bounds(corners))

    def stroke(self, points: Floats, joined: bool) -> list[Floats]:
        """The outlines of a line through the points, or of a dot on each."""
        return self._cut_to_image(shapes.stroke(points, joined), points)

    def ellipse(self, box: Sequence[float] | Floats, degrees: float = 0) -> list[Floats]:
        """The outline of the ellipse that fills a box."""
        outline = shapes.ellipse(box, degrees)
        return self._cut_to_image([outline], outline.mean(0))

    def add_outlines(self, where: str, name: str, outlines: list[Floats]) -> None:
        """Add one defect, from polygons of (corners, 2)."""
        corners = np.concatenate(outlines)
        box = shapes.bounds(corners)
        if names.is_background_name(name):
            self._cut_out(box, outlines)
        in_shares = box.max() <= 1 and (box[2:] - box[:2]).min() < SPECK
        may_be_box = in_shares or shapes.may_be_box(corners, self.size)
        if self.add_box(where, name, box, None if may_be_box else True):
            place = window(np.array(self.marks[-1].box))
            piece = shapes.filled(outlines, place)
            self.area(name)[place] |= piece if piece.any() else True

    def add_pixels(self, where: str, name: str, marked: Flags) -> None:
        """Add one defect, however many pieces it has."""
        x, y, width, height = cv2.boundingRect(marked.astype(np.uint8))
        if self.add_box(where, name, (x, y, x + width, y + height), True):
            self.area(name)[marked] = True

    def add_patch(self, where: str, name: str, patch: Flags, left: int, top: int) -> None:
        """Add one defect, from a mask of the part of the image that starts at this corner."""
        marked = np.zeros((int(self.size.height), int(self.size.width)), bool)
        target = marked[max(top, 0) :, max(left, 0) :]
        patch = patch[max(-top, 0) :, max(-left, 0) :][: target.shape[0], : target.shape[1]]
        target[: patch.shape[0], : patch.shape[1]] = patch
        self.add_pixels(where, name, marked)

    def add_regions(self, name: str, marked: Flags) -> None:
        """Add a defect for each connected region."""
        added = [self.add_box("the mask", name, box, True) for box in region_boxes(marked)]
        if any(added):
            self.area(name)[marked] = True

    @contextmanager
    def reading(self, where: str) -> Iterator[None]:
        """Report a ValueError as a problem of this line or shape, and go on to the next."""
        try:
            yield
        except ValueError as error:
            self.report(where, str(error))

    def report(self, where: str, problem: str) -> None:
        self._require_room()
        self.problems.append(f"{where}: {problem}")

    def checked(self, is_whole: bool = True) -> Labels:
        """Raise what is wrong. Labels that are not whole are yet to be merged with others."""
        if self.problems:
            raise BadLabel(self.file, *self.problems)
        if self.unnamed and is_whole:
            raise BadLabel(self.file, self.unnamed)
        return self

    def area(self, name: str) -> Flags:
        """The pixels of a class, to be painted on."""
        if name not in self.areas:
            if len(self.areas) >= MOST_CLASSES:
                raise BadLabel(self.file, f"has over {MOST_CLASSES} classes")
            self.areas[name] = np.zeros((int(self.size.height), int(self.size.width)), bool)
        return self.areas[name]

    def _require_room(self) -> None:
        if len(self.marks) + len(self.problems) >= MOST_DEFECTS:
            raise BadLabel(self.file, f"has over {MOST_DEFECTS} defects for one image")

    def _cut_to_image(self, outlines: list[Floats], anchors: Floats) -> list[Floats]:
        """Clip what was drawn around points on the image, as its overhang is no mistake."""
        inside = ((anchors >= 0) & (anchors <= self.size)).all()
        return [outline.clip(0, self.size).round(2) for outline in outlines] if inside else outlines

    def _cut_out(self, box: Floats, outlines: list[Floats]) -> None:
        """Take background that is drawn inside a defect out of its outline."""
        for name, around, _ in self.marks:
            if name in self.areas and (box[:2] > around[:2]).all() and (box[2:] < around[2:]).all():
                self.areas[name][window(box)] &= ~shapes.filled(outlines, window(box))
