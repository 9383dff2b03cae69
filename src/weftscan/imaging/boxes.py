"""Geometry of boxes, and conversion between boxes and masks."""

import cv2
import numpy as np

from weftscan.imaging.arrays import Boxes, Flags, Floats, Integers, Mask

# Soft masks shed crumbs beside a defect. Pieces this close are one region.
CRUMB_GAP = 4


def as_boxes(values: object) -> Boxes:
    return np.asarray(values, np.float32).reshape(-1, 4)


def sizes(boxes: Boxes) -> Floats:
    """(n, 2): width and height."""
    return boxes[:, 2:] - boxes[:, :2]


def areas(boxes: Boxes) -> Floats:
    return (boxes[:, 2] - boxes[:, 0]) * (boxes[:, 3] - boxes[:, 1])


def clip(boxes: Boxes, width: float, height: float) -> Boxes:
    return np.clip(boxes, 0, np.array([width, height, width, height], boxes.dtype))


def overlaps(first: Boxes, second: Boxes) -> Floats:
    """(n, m, 2): the length that each pair shares along x and y; negative across a gap."""
    ends = np.minimum(first[:, None, 2:], second[None, :, 2:])
    return ends - np.maximum(first[:, None, :2], second[None, :, :2])


def intersections(first: Boxes, second: Boxes) -> Floats:
    """(n, m): the area that each pair shares."""
    shared = np.maximum(overlaps(first, second), 0)
    return shared[..., 0] * shared[..., 1]


def iou(first: Boxes, second: Boxes) -> Floats:
    """(n, m): each pair's intersection over its union."""
    shared = intersections(first, second)
    return shared / np.maximum(areas(first)[:, None] + areas(second) - shared, 1e-9)


def enclosing(boxes: Boxes) -> Floats:
    """The smallest box that holds them all."""
    return np.concatenate([boxes[:, :2].min(0), boxes[:, 2:].max(0)])


def enclosing_each(box: Floats, others: Boxes) -> Boxes:
    """For each of the others, the smallest box that holds it and this one."""
    return np.hstack([np.minimum(box[:2], others[:, :2]), np.maximum(box[2:], others[:, 2:])])


def window(box: Floats, margin: float = 0) -> tuple[slice, slice]:
    """The rows and columns that a box touches."""
    left, top = np.maximum(np.floor(box[:2] - margin), 0).astype(int)
    right, bottom = np.maximum(np.ceil(box[2:] + margin), 0).astype(int)
    return slice(top, bottom), slice(left, right)


def region_boxes(marked: Flags) -> Boxes:
    """A box for each connected region, from the top down."""
    if not marked.any():
        return as_boxes([])
    bridge = np.ones((CRUMB_GAP + 1, CRUMB_GAP + 1), np.uint8)
    grown = cv2.dilate(np.pad(marked, CRUMB_GAP // 2).view(np.uint8), bridge)
    outlines, nesting = cv2.findContours(grown, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    outer = np.flatnonzero(nesting[0, :, 3] < 0)  # the others are the rims of holes
    boxes = as_boxes([cv2.boundingRect(outlines[index]) for index in outer.tolist()])
    boxes[:, 2:] += boxes[:, :2] - CRUMB_GAP
    return as_boxes(boxes[np.lexsort((boxes[:, 0], boxes[:, 1]))])


def boxes_from_mask(mask: Mask) -> tuple[Boxes, Integers]:
    """A box and a class for each connected region of each class."""
    by_class = [region_boxes(mask == value) for value in range(1, int(mask.max()) + 1)]
    labels = np.repeat(np.arange(len(by_class)), [len(boxes) for boxes in by_class])
    return np.concatenate([as_boxes([]), *by_class]), labels


def mask_from_boxes(boxes: Boxes, labels: Integers, height: int, width: int) -> Mask:
    """A mask in which each box is filled with its class."""
    mask = np.zeros((height, width), np.uint8)
    for index in np.argsort(-areas(boxes), kind="stable"):  # small boxes stay on top
        mask[window(boxes[index])] = labels[index] + 1
    return mask
