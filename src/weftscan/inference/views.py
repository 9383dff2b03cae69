"""Looking at a window in several orientations, and fusing what the views show.

A network errs differently in each, so their mean has steadier scores and better boxes.
"""

from collections.abc import Callable, Sequence

import numpy as np

from weftscan.imaging.arrays import Flags, Floats, Pixels
from weftscan.imaging.orientation import Orientation
from weftscan.inference.joining import LOWEST_SCORE, MOST_CANDIDATES, SLACK
from weftscan.inference.merging import SAME_IOU, merge_best_first, overlap_of
from weftscan.inference.result import Detections
from weftscan.inference.runtime import TileResult

WORTH_MORE_VIEWS = 0.02  # the first view's best score
# An image's views may add up to this share of its own area, and to so many plain windows more.
AREA_SHARE, FREE_WINDOWS = 1.0, 16


def affordable_views(
    views: Sequence[Orientation], window_pixels: int, image_pixels: int, side: int
) -> Sequence[Orientation]:
    """As many views as windows of this area in all can have, and at least one.

    In a flood of doubts every place is still looked at, only in fewer views.
    """
    budget = AREA_SHARE * image_pixels + FREE_WINDOWS * side**2
    return views[: max(int(budget // max(window_pixels, 1)), 1)]


def look_in_views(
    look: Callable[[Pixels], TileResult], window: Pixels, views: Sequence[Orientation]
) -> TileResult:
    """One candidate for each extent that the views propose, and their mean mask."""
    seen, masks = [], []
    for view in views:
        candidates, mask, _ = look(view.apply(window))
        found = candidates.above(LOWEST_SCORE)
        seen.append(found.with_boxes(view.undo_boxes(found.boxes, *window.shape[:2])))
        if mask is not None:
            masks.append(view.undo(mask))
        if seen[0].top_score < WORTH_MORE_VIEWS:
            break
    return TileResult(fuse_views(seen), sum(masks[1:], masks[0]) / len(masks) if masks else None)


def fuse_views(seen: list[Detections]) -> Detections:
    """Merge the like boxes of a class, best first. A score is the mean of each view's best."""
    found = Detections.concatenate(seen)
    order = np.argsort(-found.scores, kind="stable")[:MOST_CANDIDATES]
    found, view_of = found[order], np.repeat(np.arange(len(seen)), list(map(len, seen)))[order]
    grown, scores = found.boxes + SLACK, []

    def absorb(leader: int, free: Flags) -> Floats:
        others = np.flatnonzero(free & (found.labels == found.labels[leader]))
        members = np.append(leader, others[overlap_of(grown[leader], grown[others])[0] > SAME_IOU])
        free[members] = False
        votes, best = found.scores[members], np.zeros(len(seen), np.float32)
        np.maximum.at(best, view_of[members], votes)
        scores.append(best.mean())
        return np.asarray(votes @ found.boxes[members] / votes.sum())

    fused = merge_best_first(found, absorb)
    fused = Detections(fused.boxes, np.array(scores, np.float32), fused.labels)
    return fused.above(LOWEST_SCORE).best_first()
