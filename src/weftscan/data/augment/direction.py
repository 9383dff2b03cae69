"""Which classes may be given a quarter turn, and so in which orientations a network works."""

import math

from weftscan.data.augment.settings import DrawSettings
from weftscan.data.dataset import Record, all_boxes
from weftscan.imaging.arrays import Boxes
from weftscan.imaging.boxes import sizes
from weftscan.imaging.orientation import UPRIGHT, Orientation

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


def trained_views(
    views: list[Orientation], records: list[Record], settings: DrawSettings
) -> list[Orientation]:
    """Those of the views in which training shows every class."""
    turns = not directed_classes(records) if settings.turn == "auto" else settings.turn == "always"
    if not settings.flip:
        views = [view for view in views if view == UPRIGHT or view.is_quarter_turn]
    return [view for view in views if turns or not view.transpose]
