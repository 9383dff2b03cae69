"""Reporting the holes that the checks found, which are too large for a network to see."""

from collections.abc import Sequence

import cv2
import numpy as np

from weftscan.imaging import boxes as box_ops
from weftscan.imaging.arrays import Box, Boxes, Floats, Mask, Pixels
from weftscan.inference.merging import INSIDE_SHARE, SAME_IOU, overlap_of, touches
from weftscan.inference.result import Detections

RIM = np.array([-16, -16, 16, 16])  # a detection this near a hole is of the hole's own outline
CERTAIN = 1.0  # the score of such a hole, which nothing else that is `unknown` reaches
SAME_LEVEL = 8  # grey levels


def with_holes(
    found: Detections, holes: Sequence[Box], unknown: int, threshold: float | None
) -> Detections:
    """The detections with each hole among them once, best first.

    A hole is certain, so it scores 1. It takes the class of a detection that saw it whole.
    """
    for hole in _joined(box_ops.as_boxes(holes)):
        same = overlap_of(hole, found.boxes)[0] > SAME_IOU
        on_it = overlap_of(hole + RIM, found.boxes)[1] > INSIDE_SHARE
        names = found[same].above(threshold or 0).labels
        label = names[:1] if len(names) else np.array([unknown])
        certain = Detections(hole[None], np.full(1, CERTAIN, found.scores.dtype), label)
        found = Detections.concatenate([certain, found[~(same | on_it)]])
    return found


def _joined(pieces: Boxes) -> list[Floats]:
    """One box for each hole, where the seams between frames have cut them into pieces."""
    holes: list[Floats] = []
    for piece in pieces:
        earlier = box_ops.as_boxes(holes)
        same = touches(piece, earlier)
        holes = [*earlier[~same], box_ops.enclosing(np.vstack([piece, earlier[same]]))]
    return holes


def mark_holes(heat: Mask, pixels: Pixels, holes: Boxes) -> None:
    """Mark each hole in the heat map: the pixels in its box that are of its grey level."""
    for hole in holes:
        window = box_ops.window(hole)
        grey = pixels[window].mean(2)
        bare = (abs(grey - np.median(grey)) < SAME_LEVEL).view(np.uint8)
        heat[window][cv2.medianBlur(bare, 5) > 0] = 255
