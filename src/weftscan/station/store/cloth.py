"""A roll's cloth as pixels: the latest in memory as it came, and the rest on disk as JPEG."""

import os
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

Box = tuple[int, int, int, int]  # left, top, right and bottom, in the roll's pixels


class Piece(NamedTuple):
    """Rows of one camera, in 8 bits, with the roll running down them."""

    left: int
    top: int
    pixels: Pixels
    run: int = 0  # pieces that share this number continue one another without a seam

    @property
    def box(self) -> Box:
        rows, columns = self.pixels.shape[:2]
        return self.left, self.top, self.left + columns, self.top + rows


def shared(one: Box, other: Box) -> Box | None:
    """The part that two boxes have in common."""
    (left, top), (right, bottom) = map(max, one[:2], other[:2]), map(min, one[2:], other[2:])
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
        name = "{1}_{3}_{0}_{2}.jpg".format(*strip.box)  # in the order of the roll
        return self._folder / str(strip.top // FOLDER_ROWS) / name

    def pieces_in(self, box: Box) -> Iterator[Piece]:
        """What is kept of a box. Each piece is better than those before it, where they overlap."""
        held = [piece for piece in self.held if shared(piece.box, box)]
        for path, place in self.strips_in(box):
            wanted = shared(place, box)
            assert wanted is not None
            parts = (shared(piece.box, wanted) for piece in held if piece.left == place[0])
            if sum(part[3] - part[1] for part in parts if part) < wanted[3] - wanted[1]:
                with suppress(images.UnreadableImage):  # deleted just now, or lost in a power cut
                    yield Piece(place[0], place[1], images.decode(images.read_file(path)))
        yield from held

    def strips_in(self, box: Box) -> Iterator[tuple[Path, Box]]:
        """The files that show any of a box, in order, and where each lies."""
        first, last = max(box[1] - STRIP_ROWS, 0) // FOLDER_ROWS, box[3] // FOLDER_ROWS
        for folder in (self._folder / str(number) for number in range(first, last + 1)):
            found = []
            with suppress(FileNotFoundError), os.scandir(folder) as entries:
                for name in (entry.name for entry in entries if entry.name[0].isdigit()):
                    with suppress(ValueError):  # someone's copy of a strip
                        top, bottom, left, right = map(int, name.removesuffix(".jpg").split("_"))
                        found.append((top, name, (left, top, right, bottom)))
            yield from ((folder / n, place) for _, n, place in sorted(found) if shared(place, box))

    def cut(self, box: Box, longest: int | None = None) -> Pixels | None:
        """A picture of the box, shrunk to at most `longest` a side. None if none of it is kept."""
        size = np.subtract(box[2:], box[:2])
        zoom = min(longest / size.max(), 1) if longest else 1
        picture = None
        for piece in self.pieces_in(box):
            if picture is None:
                width, height = np.maximum(np.rint(size * zoom), 1).astype(int)
                picture = np.full((height, width, piece.pixels.shape[2]), NOT_KEPT, np.uint8)
            paste(piece, picture, box)
        return picture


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
