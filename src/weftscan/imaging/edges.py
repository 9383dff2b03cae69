"""Where the cloth lies in a frame: its two edges, row by row."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from weftscan.imaging.arrays import Box, Boxes, Flags, Floats, Pixels


class Margin(NamedTuple):
    """What lies between one border of a frame and the cloth."""

    depths: Floats  # pixels from the border to the cloth, in each row
    level: float  # its grey level
    is_ruled: bool  # its side is straight to the pixel, as a dead sensor's is and cloth's seldom


@dataclass(frozen=True, eq=False)
class Edges:
    """The cloth covers `low[row] <= x < high[row]`. If it runs sideways, x and y change places."""

    low: Floats
    high: Floats
    across: int  # the frame's size from one edge's side to the other's
    sideways: bool = False

    @staticmethod
    def between(
        first: Margin | None, second: Margin | None, shape: tuple[int, ...], sideways: bool
    ) -> Edges:
        """The edges of a frame of this shape. Without a margin, the border is the edge."""
        length, across = shape[1::-1] if sideways else shape[:2]
        low, beyond = (side.depths if side else np.zeros(length) for side in (first, second))
        return Edges(low, np.maximum(across - beyond, low), across, sideways)

    @property
    def width(self) -> float:
        """The cloth's typical width in pixels."""
        return float(np.median(self.high - self.low))

    @property
    def span(self) -> tuple[int, int]:
        """Where the cloth starts and stops in most rows, at least a pixel apart."""
        low, high = (int(np.sort(side)[len(side) // 2]) for side in (self.low, self.high))
        start = min(low, self.across - 1)
        return start, max(high, start + 1)

    @property
    def frame(self) -> Box:
        """The box of the whole frame."""
        return self.in_frame((0, 0, self.across, len(self.low)))

    @property
    def shows_ground(self) -> bool:
        return bool(self.low.any() or (self.high < self.across).any())

    def mask(self, height: int, width: int) -> Flags:
        """True on the cloth, with the frame resized to this height and width."""
        rows, columns = (width, height) if self.sideways else (height, width)
        chosen = ((np.arange(rows) + 0.5) * len(self.low) / rows).astype(int)
        centres = (np.arange(columns) + 0.5) * self.across / columns
        inside = (self.low[chosen, None] <= centres) & (centres < self.high[chosen, None])
        return inside.T if self.sideways else inside

    def crop(self, pixels: Pixels) -> Pixels:
        """The part of the frame that is cloth in most rows."""
        cloth = slice(*self.span)
        return pixels[cloth] if self.sideways else pixels[:, cloth]

    def in_frame[T](self, box: tuple[T, T, T, T]) -> tuple[T, T, T, T]:
        """From a box whose x is across the cloth to the frame's own, or back."""
        x1, y1, x2, y2 = box
        return (y1, x1, y2, x2) if self.sideways else box

    def share_on_cloth(self, boxes: Boxes) -> Floats:
        """How much of each box's width lies between the edges, halfway along the box."""
        x1, y1, x2, y2 = boxes.T[[1, 0, 3, 2]] if self.sideways else boxes.T
        rows = ((y1 + y2) / 2).astype(int).clip(0, len(self.low) - 1)
        inside = np.minimum(x2, self.high[rows]) - np.maximum(x1, self.low[rows])
        return np.asarray(inside.clip(0) / np.maximum(x2 - x1, 1e-6))
