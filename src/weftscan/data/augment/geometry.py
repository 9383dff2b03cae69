"""Moving pixels, with their boxes and masks."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from weftscan.data.dataset import Sample
from weftscan.imaging import boxes as box_ops
from weftscan.imaging.arrays import Boxes, Floats, Integers, Mask, Pixels
from weftscan.imaging.ground import find_edges
from weftscan.imaging.images import mean_colour, shrink
from weftscan.imaging.mirror import mirror_over_ground

# A cut box stays a label if this share of it is left, or this many pixels of a long one.
VISIBLE_SHARE = 0.3
VISIBLE_PIXELS = 24
MOST_LEAN = 0.93  # even a line's box has some width


@dataclass(frozen=True)
class View:
    """A square look at an image."""

    centre: tuple[float, float]
    side: int
    zoom: float = 1.0
    flip_x: bool = False
    flip_y: bool = False
    transpose: bool = False  # with a flip, a quarter turn
    stretch: float = 1.0  # of x; y shrinks to match
    tilt: float = 0.0  # radians

    def matrix(self) -> Floats:
        """(2, 3): from the image's coordinates to the view's."""
        linear = np.diag([-1.0 if self.flip_x else 1.0, -1.0 if self.flip_y else 1.0]) * self.zoom
        cos, sin = np.cos(self.tilt), np.sin(self.tilt)
        linear = [[cos, -sin], [sin, cos]] @ linear @ np.diag([self.stretch, 1 / self.stretch])
        if self.transpose:
            linear = linear[::-1]
        return np.column_stack([linear, self.side / 2 - linear @ self.centre])


def rescale(sample: Sample, scale: float) -> Sample:
    if scale == 1:
        return sample
    pixels = shrink(sample.pixels, scale)
    stretch = np.tile(np.divide(pixels.shape[1::-1], sample.pixels.shape[1::-1]), 2)
    mask = _move_mask(sample.mask, lambda layer: shrink(layer, scale), pixels.shape[:2], scale / 2)
    return Sample(pixels, box_ops.as_boxes(sample.boxes * stretch), sample.labels, mask)


def hide_ground(sample: Sample) -> Sample:
    """Mirror the cloth over the ground, as inference does, and label the defects' reflections."""
    edges = find_edges(sample.pixels)
    if not edges.shows_ground:
        return sample
    mask = mirror_over_ground(sample.filled_mask()[..., None], edges)[..., 0]
    boxes, labels = box_ops.boxes_from_mask(mask * ~edges.mask(*mask.shape))
    return Sample(
        mirror_over_ground(sample.pixels, edges),
        np.concatenate([sample.boxes, boxes]),
        np.concatenate([sample.labels, labels]),
        None if sample.mask is None else mask,
    )


def look(sample: Sample, view: View) -> Sample:
    matrix = view.matrix()
    # Boxes lie on pixels' edges, while OpenCV counts from their centres.
    on_centres = matrix.copy()
    on_centres[:, 2] += matrix[:, :2].sum(1) / 2 - 0.5
    size = (view.side, view.side)

    def warp(layer: Pixels, fill: tuple[int, ...] = (0,)) -> Pixels:
        return np.atleast_3d(cv2.warpAffine(layer, on_centres, size, borderValue=fill))

    # A defect is taken for the ellipse in its box, leaning as its pixels do.
    linear, radii = matrix[:, :2], box_ops.sizes(sample.boxes) / 2
    centres = (sample.boxes[:, :2] + radii) @ linear.T + matrix[:, 2]
    leans = np.array([_lean(sample.pixels, box) if view.tilt else 0 for box in sample.boxes])
    reach = np.sqrt(radii**2 @ linear.T**2 + 2 * np.outer(leans * radii.prod(1), linear.prod(1)))
    return _with_visible_boxes(
        warp(sample.pixels, mean_colour(sample.pixels)),
        box_ops.as_boxes(np.hstack([centres - reach, centres + reach])),
        sample.labels,
        # A line one pixel wide is at most half a sample's spacing from the nearest sample.
        _move_mask(sample.mask, warp, size, min(0.5, 1 - 0.5 / view.zoom)),
    )


def cut(sample: Sample, rows: slice, columns: slice) -> Sample:
    boxes = box_ops.as_boxes(sample.boxes - [columns.start, rows.start] * 2)
    mask = None if sample.mask is None else sample.mask[rows, columns]
    return _with_visible_boxes(sample.pixels[rows, columns], boxes, sample.labels, mask)


def _lean(pixels: Pixels, box: Floats) -> float:
    """The correlation of x and y among the pixels that stand out most: near 1 for a diagonal."""
    piece = pixels[box_ops.window(box)].mean(2, dtype=np.float32)
    if min(piece.shape) < 8:
        return 0.0
    contrast = np.abs(cv2.GaussianBlur(piece, (0, 0), 1.2) - cv2.blur(piece, (17, 17)))
    moments = cv2.moments(np.maximum(contrast - np.quantile(contrast, 0.9), 0))
    lean = moments["mu11"] / np.sqrt(moments["mu20"] * moments["mu02"] + 1e-9)
    return float(np.clip(lean, -MOST_LEAN, MOST_LEAN))


def _with_visible_boxes(
    pixels: Pixels, whole: Boxes, labels: Integers, mask: Mask | None
) -> Sample:
    boxes = box_ops.clip(whole, pixels.shape[1], pixels.shape[0])
    needed = np.minimum(VISIBLE_SHARE * box_ops.sizes(whole), VISIBLE_PIXELS)
    visible = (box_ops.sizes(boxes) >= needed).all(1)
    if mask is not None:
        for index in np.flatnonzero(visible & (boxes != whole).any(1)):
            boxes[index] = _tighten(boxes[index], mask == labels[index] + 1)
        visible &= box_ops.areas(boxes) > 0
    return Sample(pixels, boxes, labels, mask).keep(visible)


def _move_mask(
    mask: Mask | None, move: Callable[[Pixels], Pixels], shape: tuple[int, ...], enough: float
) -> Mask | None:
    """Move each class's coverage, since taking the nearest pixel would break thin lines."""
    if mask is None:
        return None
    moved = np.zeros(shape, np.uint8)
    for value in range(1, int(mask.max()) + 1):
        coverage = move(np.multiply(mask == value, 255, dtype=np.uint8))[..., 0]
        moved[coverage >= 255 * enough - 1] = value
    return moved


def _tighten(box: Boxes, marked: Mask) -> Boxes:
    """Shrink a cut box to its defect's pixels, as a slanted defect fills only part of it."""
    rows, columns = box_ops.window(box)
    x, y, width, height = cv2.boundingRect(marked[rows, columns].astype(np.uint8))
    left, top = columns.start + x, rows.start + y
    return np.array([left, top, left + width, top + height], np.float32)
