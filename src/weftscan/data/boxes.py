"""Geometry of boxes, and the way between boxes and masks."""

import cv2
import numpy as np

from weftscan.data.arrays import Boxes, Floats, Integers, Mask

# Soft or hand-drawn masks shed crumbs beside a defect. Pieces this close are one region.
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
    shared = np.maximum(overlaps(first, second), 0)
    return shared[..., 0] * shared[..., 1]


def iou(first: Boxes, second: Boxes) -> Floats:
    shared = intersections(first, second)
    return shared / np.maximum(areas(first)[:, None] + areas(second) - shared, 1e-9)


def window(box: Floats, margin: float = 0) -> tuple[slice, slice]:
    """The rows and columns that a box touches."""
    left, top = np.maximum(np.floor(box[:2] - margin), 0).astype(int)
    right, bottom = np.maximum(np.ceil(box[2:] + margin), 0).astype(int)
    return slice(top, bottom), slice(left, right)


def boxes_from_mask(mask: Mask) -> tuple[Boxes, Integers]:
    """A box and a class for each connected region."""
    boxes, labels = [], []
    bridge = np.ones((CRUMB_GAP + 1, CRUMB_GAP + 1), np.uint8)
    for value in np.unique(mask[mask > 0]):
        marked = (mask == value).astype(np.uint8)
        count, regions, stats, _ = cv2.connectedComponentsWithStats(cv2.dilate(marked, bridge))
        for region in range(1, count):
            left, top, width, height = stats[region, :4]
            around = np.s_[top : top + height, left : left + width]
            x, y, width, height = cv2.boundingRect(marked[around] * (regions[around] == region))
            boxes.append([left + x, top + y, left + x + width, top + y + height])
            labels.append(int(value) - 1)
    return as_boxes(boxes), np.array(labels, np.int64)


def mask_from_boxes(boxes: Boxes, labels: Integers, height: int, width: int) -> Mask:
    mask = np.zeros((height, width), np.uint8)
    for index in np.argsort(-areas(boxes), kind="stable"):  # small boxes stay on top
        mask[window(boxes[index])] = labels[index] + 1
    return mask
