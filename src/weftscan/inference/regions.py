"""Fitting detections to the connected regions of a network's mask, which show their extent best."""

import numpy as np

from weftscan.imaging import boxes as box_ops
from weftscan.imaging.arrays import Mask
from weftscan.inference.merging import least_piece_score
from weftscan.inference.result import Detections

REGION_HEAT = 100  # of 255
TOUCH_SHARE = 0.3  # of the smaller of a box and a region's box
RIVAL_SCORE_SHARE = 0.5  # of a detection's score, for one of another class to stand beside it
UNCLAIMED = -1


def fit_to_regions(found: Detections, heat: Mask) -> Detections:
    """Give each detection, best first, the box of its regions, and drop the others on them."""
    if not len(found):
        return found
    regions = box_ops.region_boxes(heat >= REGION_HEAT)
    owners = np.full(len(regions), UNCLAIMED)
    region_areas, areas = box_ops.areas(regions), box_ops.areas(found.boxes)
    lengths = box_ops.sizes(found.boxes).max(1)
    kept = []
    for index, (box, score, label) in enumerate(found):
        shared = box_ops.intersections(box[None], regions)[0]
        touched = shared > TOUCH_SHARE * np.minimum(areas[index], region_areas)
        earlier = owners[touched & (owners != UNCLAIMED)]
        alike = earlier[found.labels[earlier] == label]
        free = touched & (owners == UNCLAIMED)
        if len(alike):
            if score >= least_piece_score(found.scores[alike.min()]):
                owners[free] = alike.min()
            continue
        if len(earlier) and score < RIVAL_SCORE_SHARE * found.scores[earlier.min()]:
            continue  # a second guess at that defect's class
        kept.append(index)
        # The mask has no classes, so a hole on a broken end must not take the whole yarn.
        rivals = (found.labels != label) & (found.scores >= RIVAL_SCORE_SHARE * score)
        rivals &= lengths > lengths[index]
        overlap = box_ops.intersections(found.boxes[rivals], regions[free])
        contested = (overlap > TOUCH_SHARE * areas[rivals, None]).any(0)
        owners[np.flatnonzero(free)[~contested]] = index
    boxes = found.boxes.copy()
    for index in np.unique(owners[owners != UNCLAIMED]):
        boxes[index] = box_ops.enclosing(regions[owners == index])
    return found.with_boxes(boxes)[kept]
