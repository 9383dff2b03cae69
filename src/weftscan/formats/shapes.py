"""The shapes that labelling tools draw, as polygons of (corners, 2) in pixels."""

from collections.abc import Sequence
from itertools import pairwise

import cv2
import numpy as np

from weftscan.imaging.arrays import Flags, Floats

PEN_RADIUS = 5.0  # Labelme's own masks give lines and points this
ANGLES = np.linspace(0, 2 * np.pi, 32, endpoint=False)
CIRCLE = np.column_stack([np.cos(ANGLES), np.sin(ANGLES)])
FRACTION_BITS = 4
ROUNDING = 2.0  # pixels by which a turned box with rounded corners may miss a parallelogram


def pairs(numbers: Sequence[float] | Floats, fewest: int = 3) -> Floats:
    """The points that a flat list of x and y gives."""
    values = np.array(numbers, float)
    if values.size % 2 or values.size < 2 * fewest or not np.isfinite(values).all():
        raise ValueError(f"the shape must be {fewest} or more pairs of x and y")
    return values.reshape(-1, 2)


def bounds(corners: Floats) -> Floats:
    return np.concatenate([corners.min(0), corners.max(0)])


def rectangle(
    box: Sequence[float] | Floats, degrees: float = 0, pivot: Floats | None = None
) -> Floats:
    """A box's corners, turned clockwise about the pivot, or else about its centre."""
    left, top, right, bottom = box
    if right < left or bottom < top:
        raise ValueError("the box has no area")
    corners = pairs([left, top, right, top, right, bottom, left, bottom])
    return _turned(corners, degrees, corners.mean(0) if pivot is None else pivot)


def ellipse(box: Sequence[float] | Floats, degrees: float = 0) -> Floats:
    """The ellipse that fills a box, turned clockwise about its centre."""
    low, high = pairs(box, 2)
    centre = (low + high) / 2
    return _turned(centre + CIRCLE * (high - centre), degrees, centre)


def stroke(points: Floats, joined: bool) -> list[Floats]:
    """A dot on each point, and perhaps a bar from each to the next."""
    drawn = [point + CIRCLE * PEN_RADIUS for point in points]
    for start, end in pairwise(points) if joined else ():
        aside = (end - start)[::-1] * [1, -1] * PEN_RADIUS / (np.linalg.norm(end - start) or 1)
        drawn.append(np.array([start + aside, end + aside, end - aside, start - aside]))
    return drawn


def may_be_box(corners: Floats, size: tuple[float, float]) -> bool:
    """Whether a polygon may be a box: upright or turned, and perhaps stretched or cut off since."""
    if len(corners) == 5 and (corners[0] == corners[4]).all():
        corners = corners[:4]
    if len(corners) != 4:
        return False
    skew = np.abs(corners[0] + corners[2] - corners[1] - corners[3]).max()
    return bool(skew <= ROUNDING or ((corners <= 0) | (corners >= size)).any())


def filled(outlines: list[Floats], place: tuple[slice, slice]) -> Flags:
    """The pixels of these rows and columns that lie in any of the polygons."""
    rows, columns = place
    piece = np.zeros((rows.stop - rows.start, columns.stop - columns.start), np.uint8)
    for outline in outlines:  # one at a time, or their overlap would be a hole
        on_centres = outline - [columns.start + 0.5, rows.start + 0.5]
        points = (on_centres * 2**FRACTION_BITS).round().astype(np.int32)
        cv2.fillPoly(piece, [points], 1, shift=FRACTION_BITS)
    return piece > 0


def _turned(points: Floats, degrees: float, pivot: Floats) -> Floats:
    if not np.isfinite(degrees):
        raise ValueError("the rotation must be a number")
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return np.asarray(pivot + (points - pivot) @ np.array([[cos, sin], [-sin, cos]]))
