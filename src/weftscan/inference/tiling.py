"""Cutting an image into overlapping tiles, so that a network's memory is bounded."""

import math
from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np

from weftscan.imaging.arrays import Pixels
from weftscan.imaging.images import mean_colour
from weftscan.inference.bundle import Preprocessing

# Where padding can be wider, it mirrors the cloth. Networks with a fixed tile never saw a blank
# in training, and miss defects near one.
WIDEST_PLAIN_PADDING = 32


class Span(NamedTuple):
    """A tile's extent along one axis. Each pixel is owned by the tile that sees most around it."""

    start: int
    stop: int
    own_start: int
    own_stop: int

    @property
    def seen(self) -> slice:
        return slice(self.start, self.stop)

    @property
    def owned(self) -> slice:
        return slice(self.own_start, self.own_stop)

    @property
    def owned_in_tile(self) -> slice:
        return slice(self.own_start - self.start, self.own_stop - self.start)


class Tile(NamedTuple):
    rows: Span
    columns: Span


def plan_tiles(height: int, width: int, spec: Preprocessing, grid: int = 1) -> list[Tile]:
    """Cover an image with tiles of one size, which start and meet at multiples of `grid`.

    A narrow strip gets long ones, which wastes less on overlap.
    """
    short = min(_round_up(min(height, width), spec.multiple), spec.tile)
    long = spec.tile**2 // short // spec.multiple * spec.multiple
    tallest, widest = (short, long) if height <= width else (long, short)
    return [
        Tile(rows, columns)
        for rows in _spans(height, tallest, spec, grid)
        for columns in _spans(width, widest, spec, grid)
    ]


def cut_tile(pixels: Pixels, tile: Tile, multiple: int) -> Pixels:
    """A tile's pixels, padded to a multiple of this size."""
    piece = pixels[tile.rows.seen, tile.columns.seen]
    below, beside = (-side % multiple for side in piece.shape[:2])
    if multiple > WIDEST_PLAIN_PADDING:
        piece = cv2.copyMakeBorder(piece, 0, below, 0, beside, cv2.BORDER_REFLECT)
    elif below or beside:
        fill = mean_colour(piece)
        piece = cv2.copyMakeBorder(piece, 0, below, 0, beside, cv2.BORDER_CONSTANT, value=fill)
    return np.ascontiguousarray(np.atleast_3d(piece))


def _spans(length: int, longest: int, spec: Preprocessing, grid: int) -> list[Span]:
    if length <= longest:
        return [Span(0, length, 0, length)]
    count = math.ceil((length - spec.overlap) / (longest - spec.overlap))
    side = _round_up(math.ceil((length - spec.overlap) / count) + spec.overlap, spec.multiple)
    starts = [index * (length - side) // (count - 1) // grid * grid for index in range(count)]
    middles = ((first + side + second) // 2 for first, second in pairwise(starts))
    seams = [0, *(middle // grid * grid for middle in middles), length]
    return [Span(start, start + side, seams[i], seams[i + 1]) for i, start in enumerate(starts)]


def _round_up(length: int, multiple: int) -> int:
    return length + -length % multiple
