"""Which classes may be given a quarter turn."""

import math

from weftscan.data.dataset import Record, all_boxes
from weftscan.imaging.arrays import Boxes
from weftscan.imaging.boxes import sizes

ELONGATED = 1.5  # one side over the other


def has_direction(boxes: Boxes) -> bool:
    """Whether long boxes lean to warp or weft: by much, or by more than chance would give."""
    width, height = sizes(boxes).T
    tall, wide = int((height > ELONGATED * width).sum()), int((width > ELONGATED * height).sum())
    lean = abs(tall - wide)
    by_much = lean > len(boxes) / 4
    beyond_chance = lean > 2.5 * math.sqrt(tall + wide) and max(tall, wide) > 2 * min(tall, wide)
    return by_much or beyond_chance


def directed_classes(records: list[Record]) -> set[int]:
    boxes, labels = all_boxes(records)
    return {label for label in set(labels.tolist()) if has_direction(boxes[labels == label])}
