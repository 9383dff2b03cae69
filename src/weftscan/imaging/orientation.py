"""The eight ways to flip and turn a picture, and to take what is found in it back."""

from typing import NamedTuple

import cv2
import numpy as np

from weftscan.imaging.arrays import Boxes, Floats, Pixels


class Orientation(NamedTuple):
    """Flips, and then perhaps a transposition. With one flip, that is a quarter turn."""

    flip_x: bool = False
    flip_y: bool = False
    transpose: bool = False

    @property
    def is_quarter_turn(self) -> bool:
        return self.transpose and self.flip_x != self.flip_y

    def apply(self, pixels: Pixels) -> Pixels:
        flipped = self._flip(pixels)
        return np.atleast_3d(cv2.transpose(flipped) if self.transpose else flipped)

    def undo(self, values: Floats) -> Floats:
        """Take a map of the changed picture, (height, width), back to the original."""
        return self._flip(np.asarray(cv2.transpose(values)) if self.transpose else values)

    def undo_boxes(self, boxes: Boxes, height: int, width: int) -> Boxes:
        """Take boxes in the changed picture back to the original, which has this size."""
        boxes = boxes[:, [1, 0, 3, 2]] if self.transpose else boxes.copy()
        if self.flip_x:
            boxes[:, 0::2] = width - boxes[:, 2::-2]
        if self.flip_y:
            boxes[:, 1::2] = height - boxes[:, 3::-2]
        return boxes

    def _flip(self, values: np.ndarray) -> np.ndarray:
        if not (self.flip_x or self.flip_y):
            return values
        return np.asarray(cv2.flip(values, -1 if self.flip_x and self.flip_y else int(self.flip_x)))


UPRIGHT = Orientation()
# The first two and the first four differ from each other as much as so few can.
ORIENTATIONS = (
    UPRIGHT,
    Orientation(flip_x=True, flip_y=True),
    Orientation(flip_x=True, transpose=True),
    Orientation(flip_y=True, transpose=True),
    Orientation(flip_x=True),
    Orientation(flip_y=True),
    Orientation(transpose=True),
    Orientation(flip_x=True, flip_y=True, transpose=True),
)
