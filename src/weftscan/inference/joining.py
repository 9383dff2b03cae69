"""From a network's many candidates to one detection for each defect, within and across tiles."""

import numpy as np

from weftscan.imaging import boxes as box_ops
from weftscan.imaging.arrays import Boxes, Flags
from weftscan.inference.result import Detections
from weftscan.inference.tiling import Tile

LOWEST_SCORE = 0.01
MOST_CANDIDATES = 3000  # in one tile

SAME_IOU = 0.5  # two boxes of one class are the same defect
RIVAL_IOU = 0.7  # two boxes of different classes are
INSIDE_SHARE = 0.85  # a box this far inside a better one of its class is part of it
VOTE_IOU = 0.6
SLACK = np.array([-2, -2, 2, 2], np.float32)  # or two boxes on one speck would hardly overlap

EDGE = 8  # pixels: a box this near a tile's inner edge may go on in the next tile
LONG_SHARE = 0.5  # of the reach: a box this long may be a piece of a longer defect
BAND_SHARE = 0.4
PIECE_SCORE_SHARE = 0.3  # of a defect's score, for a piece to lengthen it


def distinct(candidates: Detections) -> Detections:
    """Non-maximum suppression, where close rivals vote on the winner's edges."""
    left = candidates.above(LOWEST_SCORE).best_first()[:MOST_CANDIDATES]
    winners = []
    while len(left):
        grown = left.boxes + SLACK
        shared = box_ops.intersections(grown[:1], grown)[0]
        areas = box_ops.areas(grown)
        overlap = shared / np.maximum(areas + areas[0] - shared, 1e-9)
        overlap[0] = 1
        alike = left.labels == left.labels[0]
        votes = left.scores * (alike & (overlap > VOTE_IOU))
        winners.append(left[:1].with_boxes((votes @ left.boxes / votes.sum())[None]))
        same = alike & ((overlap > SAME_IOU) | (shared > INSIDE_SHARE * areas))
        left = left[~same & (overlap <= RIVAL_IOU)]
    return Detections.concatenate(winners) if winners else left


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
    """Grow each defect from its best piece, taking in those that repeat or continue it."""
    free = np.ones(len(pieces), bool)
    boxes = pieces.boxes.copy()
    long = box_ops.sizes(boxes).max(1) > LONG_SHARE * reach
    leaders = []
    for leader in range(len(pieces)):
        if not free[leader]:
            continue
        free[leader] = False
        leaders.append(leader)
        members = [leader]
        for member in members:  # grows as pieces join
            box = pieces.boxes[member : member + 1]
            touching = (box_ops.overlaps(box, pieces.boxes)[0] > -EDGE).all(1)
            near = np.flatnonzero(free & touching)
            if not len(near):
                continue
            others = pieces[near]
            alike = others.labels == pieces.labels[leader]
            overlap = box_ops.iou(box, others.boxes)[0]
            outgrows = box_ops.sizes(_union(box, others.boxes)).max(1) > reach
            open_ended = cut[member] | cut[near] | (long[member] & outgrows)
            strong = others.scores >= PIECE_SCORE_SHARE * pieces.scores[leader]
            joins = alike & strong & open_ended & in_line(box, others.boxes)
            inside = box_ops.intersections(box, others.boxes)[0] / box_ops.areas(others.boxes)
            repeats = alike & ((overlap > SAME_IOU) | (inside > INSIDE_SHARE))
            free[near[joins | repeats | (overlap > RIVAL_IOU)]] = False
            members += near[joins].tolist()
        boxes[leader] = np.r_[pieces.boxes[members, :2].min(0), pieces.boxes[members, 2:].max(0)]
    return pieces.with_boxes(boxes)[leaders]


def _union(box: Boxes, others: Boxes) -> Boxes:
    return np.hstack([np.minimum(box[:, :2], others[:, :2]), np.maximum(box[:, 2:], others[:, 2:])])


def in_line(box: Boxes, others: Boxes) -> Flags:
    """One continues the other, as opposed to crossing it or running beside it."""
    shared = box_ops.overlaps(box, others)[0]  # (others, 2), like all below: for x and for y
    wider = np.maximum(box_ops.sizes(box), box_ops.sizes(others))
    # Along one axis they cover the same band, give or take a few pixels for thin lines.
    same_band = (shared > 0) & (shared + EDGE > BAND_SHARE * (wider + EDGE))
    # Along the other they overlap, or a gap lies between their ends and not between their sides.
    meet = (shared > 0) | (wider > wider[:, ::-1])
    return np.asarray((same_band & meet[:, ::-1]).any(1))
