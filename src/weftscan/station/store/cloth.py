"""A roll's cloth as pixels: the latest in memory as it came, and the rest on disk as JPEG."""

import math
import os
import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from weftscan.imaging import images
from weftscan.imaging.arrays import Pixels
from weftscan.rolls.camera import Camera
from weftscan.station.area import Area

NOT_KEPT = 96  # the grey that stands for cloth of which there is no picture
MOST_HELD = 512 << 20  # bytes
STRIP_ROWS = 2048  # the most in one file
FOLDER_ROWS = 1 << 17  # whose strips share a folder, so that finding one is quick
STRIP_NAME = re.compile(r"(-?\d+)_(-?\d+)_(-?\d+)_(-?\d+)_(-?\d+)\.jpg")

Box = tuple[int, int, int, int]  # left, top, right and bottom, in the roll's pixels


class Piece(NamedTuple):
    """Rows of one camera, in 8 bits, with the roll running down them."""

    left: int
    top: int
    pixels: Pixels
    run: int = 0  # the row since which this camera's picture has run on without a seam

    @property
    def box(self) -> Box:
        rows, columns = self.pixels.shape[:2]
        return self.left, self.top, self.left + columns, self.top + rows


class Place(NamedTuple):
    """Where a kept piece lies."""

    box: Box
    run: int
    path: Path | None  # None while it is held in memory


def shared(one: Box, other: Box) -> Box | None:
    """The part that two boxes have in common."""
    (left, top), (right, bottom) = (
        map(max, one[:2], other[:2], strict=True),
        map(min, one[2:], other[2:], strict=True),
    )
    return (left, top, right, bottom) if left < right and top < bottom else None


def hull(boxes: list[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


class Cloth:
    """Gives any part of a roll that is still kept. One thread adds to it, and any may read."""

    def __init__(self, folder: Path, camera: Camera) -> None:
        self._folder, self._scale = folder, (camera.mm_per_px, camera.along) * 2
        self._held: deque[Piece] = deque()
        self._held_bytes = 0

    def box_of(self, area: Area) -> Box:
        left, top, right, bottom = (round(mm) for mm in np.divide(area.corners, self._scale))
        return left, top, max(right, left + 1), max(bottom, top + 1)

    def area_of(self, box: Box) -> Area:
        return Area.between(*np.multiply(box, self._scale).tolist())

    @property
    def held(self) -> list[Piece]:
        """The pieces in memory, oldest first."""
        return list(self._held)

    def hold(self, piece: Piece) -> None:
        self._held.append(piece)
        self._held_bytes += piece.pixels.nbytes

    def forget_before(self, row: int) -> None:
        while len(self._held) > 1 and (self._held[0].box[3] < row or self._held_bytes > MOST_HELD):
            self._held_bytes -= self._held.popleft().pixels.nbytes

    def path_of(self, strip: Piece) -> Path:
        name = "{1}_{3}_{0}_{2}_{4}.jpg".format(*strip.box, strip.run)  # in the roll's order
        return self._folder / str(strip.top // FOLDER_ROWS) / name

    def places_in(self, box: Box) -> list[Place]:
        """All that is kept of a box. The disk is searched only for what memory doesn't reach."""
        pieces = self.held
        held = [Place(own.box, own.run, None) for own in pieces if shared(own.box, box)]
        starts = {own.left: own.top for own in reversed(pieces)}  # by each camera's first column
        if starts and max(starts.values()) <= max(box[1], 0):
            return held
        strips = self._strips_in(box)
        return [own for own in strips if own.box[1] < starts.get(own.box[0], math.inf)] + held

    def _strips_in(self, box: Box) -> Iterator[Place]:
        first, last = max(box[1] - STRIP_ROWS, 0) // FOLDER_ROWS, box[3] // FOLDER_ROWS
        for folder in (self._folder / str(number) for number in range(first, last + 1)):
            with suppress(FileNotFoundError), os.scandir(folder) as entries:
                for name in filter(None, (STRIP_NAME.fullmatch(own.name) for own in entries)):
                    top, bottom, left, right, run = map(int, name.groups())
                    if shared(place := (left, top, right, bottom), box):
                        yield Place(place, run, folder / name[0])

    def cut(self, box: Box, longest: int | None = None, lane: int | None = None) -> Pixels | None:
        """A picture of the box, shrunk to at most `longest` a side. None if none of it is kept.

        With `lane`, it shows only the camera whose view begins at that column.
        """
        size = np.subtract(box[2:], box[:2])
        zoom = min(longest / size.max(), 1) if longest else 1
        picture = None
        for piece in self._pieces_in(box, lane):
            if picture is None:
                width, height = np.maximum(np.rint(size * zoom), 1).astype(int)
                picture = np.full((height, width, piece.pixels.shape[2]), NOT_KEPT, np.uint8)
            paste(piece, picture, box)
        return picture

    def _pieces_in(self, box: Box, lane: int | None) -> Iterator[Piece]:
        """Those in memory come last, as they are better than the disk's."""
        held = self.held
        for (left, top, *_), _, path in self.places_in(box):
            if path and lane in (None, left):
                with suppress(images.UnreadableImage):  # deleted just now, or lost in a power cut
                    yield Piece(left, top, images.decode(images.read_file(path)))
        yield from (own for own in held if lane in (None, own.left) and shared(own.box, box))


def paste(piece: Piece, picture: Pixels, box: Box) -> None:
    """Draw a piece into a picture of this box, at the picture's scale."""
    if not (part := shared(piece.box, box)):
        return
    zoom = np.divide(picture.shape[1::-1], np.subtract(box[2:], box[:2]))
    corners = np.reshape(part, (2, 2))
    (x1, y1), (x2, y2) = corners - (piece.left, piece.top)
    (left, top), (right, bottom) = np.rint((corners - box[:2]) * zoom).astype(int).tolist()
    if left < right and top < bottom:
        pixels = piece.pixels[y1:y2, x1:x2]
        if pixels.shape[:2] != (bottom - top, right - left):
            pixels = cv2.resize(pixels, (right - left, bottom - top), interpolation=cv2.INTER_AREA)
        picture[top:bottom, left:right] = images.with_channels(
            np.atleast_3d(pixels), picture.shape[2]
        )
