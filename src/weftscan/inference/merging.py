"""The rules by which several detections are one defect, and the loop that merges them.

Suppression in a tile, joining across tiles, fitting to a mask and tracking along a roll share them.
"""

from collections.abc import Callable

import numpy as np

from weftscan.imaging import boxes as box_ops
from weftscan.imaging.arrays import Boxes, Flags, Floats
from weftscan.inference.result import Detections

SAME_IOU = 0.5  # two boxes of one class are the same defect
RIVAL_IOU = 0.7  # two boxes of different classes are
INSIDE_SHARE = 0.85  # a box this far inside a better one of its class is part of it

EDGE = 8  # pixels: boxes this near each other, or a tile's inner edge, touch
BAND_SHARE = 0.4  # of the wider of two pieces, which both must cover to be in line
PIECE_SCORE_SHARE = 0.3  # of a defect's score, for a piece to lengthen it

# Takes the best detection's index and which others are free, and clears the flags of those that
# it takes in. Gives the merged box.
Absorb = Callable[[int, Flags], Floats]


def merge_best_first(found: Detections, absorb: Absorb) -> Detections:
    """Let each detection that is still free take in worse ones. They must come best first."""
    free = np.ones(len(found), bool)
    boxes, leaders = found.boxes.copy(), []
    while free.any():
        leader = int(free.argmax())
        free[leader] = False
        boxes[leader] = absorb(leader, free)
        leaders.append(leader)
    return found.with_boxes(boxes)[leaders]


def overlap_of(box: Floats, others: Boxes) -> tuple[Floats, Floats]:
    """Each other box's IoU with this one, and the share of it that lies inside this one."""
    shared, areas = box_ops.intersections(box[None], others)[0], box_ops.areas(others)
    union = areas + box_ops.areas(box[None]) - shared
    return shared / np.maximum(union, 1e-9), shared / np.maximum(areas, 1e-9)


def repeats(iou: Floats, inside: Floats, same_class: Flags) -> Flags:
    """Which detections are another view of a better one, from their `overlap_of` with it."""
    return (same_class & ((iou > SAME_IOU) | (inside > INSIDE_SHARE))) | (iou > RIVAL_IOU)


def least_piece_score(score: float) -> float:
    """The score that a piece needs to lengthen a defect of this score."""
    return PIECE_SCORE_SHARE * score


def touches(box: Floats, others: Boxes) -> Flags:
    """Which boxes overlap this one, or nearly do."""
    # Axis by axis, which is several times quicker than `overlaps` on a flood of faint boxes.
    x, y = (
        np.minimum(box[end], others[:, end]) - np.maximum(box[start], others[:, start])
        for start, end in ((0, 2), (1, 3))
    )
    return np.asarray((x > -EDGE) & (y > -EDGE))


def in_line(box: Floats, others: Boxes) -> Flags:
    """Which boxes continue this one, as opposed to crossing it or running beside it."""
    shared = box_ops.overlaps(box[None], others)[0]  # (others, 2), like all below: for x and for y
    wider = np.maximum(box_ops.sizes(box[None]), box_ops.sizes(others))
    # Along one axis they cover the same band, give or take a few pixels for thin lines.
    same_band = (shared > 0) & (shared + EDGE > BAND_SHARE * (wider + EDGE))
    # Along the other they overlap, or a gap lies between their ends and not between their sides.
    meet = (shared > 0) | (wider > wider[:, ::-1])
    return np.asarray((same_band & meet[:, ::-1]).any(1))
