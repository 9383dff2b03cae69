"""From a network's many candidates to one detection for each defect, within and across tiles."""

import numpy as np

from weftscan.imaging import boxes as box_ops
from weftscan.imaging.arrays import Flags, Floats
from weftscan.inference.merging import (
    EDGE,
    in_line,
    least_piece_score,
    merge_best_first,
    overlap_of,
    repeats,
    touches,
)
from weftscan.inference.result import Detections
from weftscan.inference.tiling import Tile

LOWEST_SCORE = 0.01
MOST_CANDIDATES = 3000  # in one tile

VOTE_IOU = 0.6  # a candidate this like a better one of its class votes on its edges
SLACK = np.array([-2, -2, 2, 2], np.float32)  # without it, two boxes on a speck hardly overlap
LONG_SHARE = 0.5  # of the reach: a box this long may be a piece of a longer defect


def distinct(candidates: Detections) -> Detections:
    """One detection for each defect in a tile: non-maximum suppression, with box voting."""
    found = candidates.above(LOWEST_SCORE).best_first()[:MOST_CANDIDATES]
    grown = found.boxes + SLACK

    def absorb(leader: int, free: Flags) -> Floats:
        others = np.flatnonzero(free)
        iou, inside = overlap_of(grown[leader], grown[others])
        same_class = found.labels[others] == found.labels[leader]
        free[others[repeats(iou, inside, same_class)]] = False
        voters = [leader, *others[same_class & (iou > VOTE_IOU)].tolist()]
        votes = found.scores[voters]
        return np.asarray(votes @ found.boxes[voters] / votes.sum())

    return merge_best_first(found, absorb)


def runners_up(candidates: Detections, chosen: Detections) -> Detections:
    """The candidates that no chosen detection stands for: a defect's other extents and classes."""
    alike = box_ops.iou(candidates.boxes + SLACK, chosen.boxes + SLACK) > VOTE_IOU
    return candidates[~(alike & (candidates.labels[:, None] == chosen.labels)).any(1)]


def join_tiles(
    found: list[tuple[Tile, Detections]], height: int, width: int, reach: int
) -> Detections:
    """Detections in the image's coordinates, best first, from those in each tile's."""
    parts, cut = [], []
    for tile, detections in found:
        rows, columns = tile
        frame = box_ops.as_boxes([columns.start, rows.start, columns.stop, rows.stop])[0]
        boxes = box_ops.clip(detections.boxes, *(frame[2:] - frame[:2])) + np.tile(frame[:2], 2)
        # What lies wholly in a neighbour's part is the neighbour's to report.
        owned = box_ops.as_boxes(
            [columns.own_start, rows.own_start, columns.own_stop, rows.own_stop]
        )
        keep = box_ops.intersections(owned, boxes)[0] > 0
        at_inner_edge = (np.abs(boxes - frame) < EDGE) & (frame != [0, 0, width, height])
        parts.append(detections.with_boxes(boxes)[keep])
        cut.append(at_inner_edge.any(1)[keep])
    pieces = Detections.concatenate(parts)
    if len(found) == 1 and max(height, width) * LONG_SHARE < reach:
        return pieces  # the network saw it all at once, much as it did in training
    order = np.argsort(-pieces.scores, kind="stable")
    return _join_pieces(pieces[order], np.concatenate(cut)[order], reach)


def _join_pieces(pieces: Detections, cut: Flags, reach: int) -> Detections:
    """Grow each defect from its best piece, taking in those that repeat or continue it.

    `cut` marks the pieces that a tile's edge ended.
    """
    is_long = box_ops.sizes(pieces.boxes).max(1) > LONG_SHARE * reach

    def absorb(leader: int, free: Flags) -> Floats:
        members = [leader]
        for member in members:  # grows as pieces join
            box = pieces.boxes[member]
            near = np.flatnonzero(free & touches(box, pieces.boxes))
            if not len(near):
                continue
            others = pieces[near]
            same_class = others.labels == pieces.labels[leader]
            together = box_ops.sizes(box_ops.enclosing_each(box, others.boxes))
            open_ended = cut[member] | cut[near] | (is_long[member] & (together.max(1) > reach))
            strong = others.scores >= least_piece_score(pieces.scores[leader])
            joins = same_class & strong & open_ended & in_line(box, others.boxes)
            free[near[joins | repeats(*overlap_of(box, others.boxes), same_class)]] = False
            members += near[joins].tolist()
        return box_ops.enclosing(pieces.boxes[members])

    return merge_best_first(pieces, absorb)
