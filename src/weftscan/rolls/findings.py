"""Joining the views of one defect: by two cameras where they overlap, or by an early look."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from weftscan.imaging import boxes as box_ops
from weftscan.imaging.arrays import Floats

NEAR_MM = 5.0  # cameras' offsets may be wrong by about this much
SAME_IOU = 0.3
SAME_CLASS_INSIDE = 0.3  # the share of the smaller view that lies in the larger

View = tuple[float, float]  # the part of the roll's width that a camera looks at


class Finding(NamedTuple):
    """One camera's view of a defect."""

    box: Floats  # on the roll, in millimetres
    score: float
    label: int
    picture: bytes | None
    camera: int
    is_early: bool = False  # seen before its window was full


def group(findings: Sequence[Finding], views: Sequence[View]) -> list[list[Finding]]:
    """Sort findings into the views of each defect. The groups don't depend on their order."""
    if len(findings) < 2:
        return [[finding] for finding in findings]
    boxes = np.array([finding.box for finding in findings])
    cameras = np.array([finding.camera for finding in findings])
    groups = [[index] for index in range(len(findings))]
    for index, finding in enumerate(findings):
        if len(views) == 1 and not finding.is_early:
            continue
        is_near = (box_ops.overlaps(boxes[index, None], boxes)[0] > -2 * NEAR_MM).all(1)
        may_join = is_near & (finding.is_early | (cameras != finding.camera))
        for other in np.flatnonzero(may_join).tolist():
            if groups[index] is not groups[other] and _are_one(finding, findings[other], views):
                joined = sorted(groups[index] + groups[other])
                for member in joined:
                    groups[member] = joined
    return [[findings[i] for i in own] for index, own in enumerate(groups) if own[0] == index]


def join(views_of_one: Sequence[Finding]) -> Finding:
    """The whole defect, with the class and picture of its surest view."""
    best = max(views_of_one, key=lambda view: (view.score, -view.camera, view.box.tolist()))
    boxes = np.array([view.box for view in views_of_one])
    return best._replace(box=np.r_[boxes[:, :2].min(0), boxes[:, 2:].max(0)])


def reaches(box: Floats, view: View) -> bool:
    """Whether a camera with this view may see some of the box."""
    return bool(box[0] - 2 * NEAR_MM < view[1] and view[0] < box[2] + 2 * NEAR_MM)


def _are_one(first: Finding, second: Finding, views: Sequence[View]) -> bool:
    pair = np.array([first.box, second.box])
    if first.camera == second.camera:
        return bool((box_ops.overlaps(pair[:1], pair[1:]) >= 0).all())
    pair += NEAR_MM * np.array([-1, -1, 1, 1])
    lefts, rights = zip(views[first.camera], views[second.camera], strict=True)
    pair[:, ::2] = pair[:, ::2].clip(max(lefts) - NEAR_MM, min(rights) + NEAR_MM)  # what both see
    shared, areas = box_ops.intersections(pair[:1], pair[1:])[0, 0], box_ops.areas(pair)
    if first.label == second.label:
        return bool(shared > SAME_CLASS_INSIDE * areas.min())
    return bool(shared > SAME_IOU * (areas.sum() - shared))
