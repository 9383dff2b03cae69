"""The cloth going by, as one small picture. It costs nothing while no screen asks for it."""

import math
import threading
from typing import NamedTuple

import cv2
import numpy as np

from weftscan.imaging import images
from weftscan.station.area import Area
from weftscan.station.store.cloth import NOT_KEPT, Box, Cloth, Piece, hull, paste

WIDEST, SHAPE, QUALITY = 1024, 9 / 16, 80


class View(NamedTuple):
    jpeg: bytes
    area: Area


class LiveView:
    """Shrinks each piece of cloth once, however many screens are open."""

    def __init__(self) -> None:
        self.frame = 0  # rises when the view has changed
        self._cloth: Cloth | None = None
        self._small: dict[tuple[int, Box], Piece] = {}  # by the step and the piece's place
        self._latest: tuple[int, View | None] = (0, None)
        self._lock = threading.Lock()

    def follow(self, cloth: Cloth) -> None:
        """Note that this cloth has grown."""
        if cloth is not self._cloth:
            with self._lock:
                self._cloth, self._small = cloth, {}
        self.frame += 1

    @property
    def level(self) -> int | None:
        """The mean grey of the newest cloth, from a sample of it."""
        return round(self._cloth.held[-1].pixels[::16, ::61].mean()) if self._cloth else None

    def view(self) -> View | None:
        with self._lock:
            if self._cloth and self._latest[0] != self.frame:
                self._latest = self.frame, self._draw(self._cloth)
            return self._latest[1]

    def _draw(self, cloth: Cloth) -> View:
        held = cloth.held
        left, _, right, bottom = hull([piece.box for piece in held])
        step = math.ceil((right - left) / WIDEST)
        top = bottom - math.ceil((right - left) * SHAPE)
        self._small = {key: own for key, own in self._small.items() if key[1][3] > top}
        for piece in held:
            if piece.box[3] > top and (step, piece.box) not in self._small:
                self._small[step, piece.box] = _shrunk(piece, step)
        box = left // step, top // step, right // step, bottom // step
        shape = max(box[3] - box[1], 1), box[2] - box[0], held[0].pixels.shape[2]
        picture = np.full(shape, NOT_KEPT, np.uint8)
        for small in (own for key, own in self._small.items() if key[0] == step):
            paste(small, picture, box)
        area = cloth.area_of((left, top, right, bottom))
        return View(images.encode(picture, ".jpg", QUALITY), area)


def _shrunk(piece: Piece, step: int) -> Piece:
    left, top, right, bottom = (side // step for side in piece.box)
    pixels = piece.pixels
    if step > 1:
        width, height = max(right - left, 1), max(bottom - top, 1)
        # Two steps average 16 pixels, which hides the weave, and far sooner than INTER_AREA.
        double = cv2.resize(pixels, (2 * width, 2 * height))
        pixels = np.atleast_3d(cv2.resize(double, (width, height)))
    return Piece(left, top, pixels)
