"""What of a roll was not seen. Gaps are rectangles, from which `inspected` rows are cut."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from weftscan.imaging.arrays import Boxes, Floats
from weftscan.rolls.defects import RollDefect, gap_at

OUT_OF_VIEW = "beside the camera's view"
PAST_THE_END = "past the last frame"
NO_REASON = "listed as uninspected"
SLIVER_MM = 1.0  # what a spreadsheet's rounding leaves between two rows that meet
# A size is stated roundly. One that exceeds the measured size by no more is taken to mean it.
WIDTH_SLACK, LENGTH_SLACK, MOST_LENGTH_SLACK_MM = 0.02, 0.01, 500


class Extent(NamedTuple):
    """A roll's size, in millimetres."""

    length: float
    width: float


def settle_extent(stated: Extent, seen: Extent) -> Extent:
    """The size to grade by: the stated one, unless it is only the seen one rounded up."""
    length_slack = min(LENGTH_SLACK * seen.length, MOST_LENGTH_SLACK_MM)
    length_is_seen = 0 < stated.length - seen.length <= length_slack
    width_is_seen = 0 < stated.width - seen.width <= WIDTH_SLACK * seen.width
    return Extent(
        seen.length if length_is_seen else stated.length,
        seen.width if width_is_seen else stated.width,
    )


def gaps_beyond(roll: Extent, seen: Extent, view_mm: tuple[float, float]) -> list[RollDefect]:
    """The cloth by which a roll is wider or longer than what the camera saw of it."""
    (left, right), beside, gaps = view_mm, max(roll.width - seen.width, 0), []
    if beside:
        gaps.append(gap_at(right, 0, beside, min(seen.length, roll.length), OUT_OF_VIEW))
    if roll.length > seen.length:
        rest = roll.length - seen.length
        gaps.append(gap_at(left, seen.length, roll.width, rest, PAST_THE_END))
    return gaps


def open_gaps(rows: Sequence[RollDefect], width_mm: float) -> list[RollDefect]:
    """The parts of a list's gaps that no `inspected` row covers, without overlaps and in order.

    Where gaps overlap, the earlier row gives the reason. A row of no width spans the roll.
    """
    inspected = [row for row in rows if row.is_inspected_by_hand]
    gaps = [row for row in rows if row.is_gap]
    boxes = _boxes([*inspected, *gaps], width_mm)
    boxes[[index for index, row in enumerate(inspected) if not row.width_mm], 2] = np.inf
    remaining = []
    for index, gap in enumerate(gaps, len(inspected)):
        box, earlier = boxes[index], boxes[:index]
        pieces = [box]
        for cutter in earlier[(earlier[:, 1] <= box[3]) & (earlier[:, 3] >= box[1])]:
            pieces = [part for piece in pieces for part in _without(piece, cutter)]
        for left, top, right, bottom in (piece.tolist() for piece in pieces):
            reason = gap.reason or NO_REASON
            remaining.append(gap_at(left, top, right - left, bottom - top, reason))
    return sorted(remaining, key=lambda gap: (gap.y_mm, gap.x_mm))


def measure_gaps(gaps: Sequence[RollDefect], roll: Extent) -> tuple[float, float]:
    """The length that has any gap, and the gaps' area in mm². They must not overlap."""
    if not gaps:
        return 0.0, 0.0
    boxes = _boxes(gaps, roll.width)
    cuts, places = np.unique(boxes[:, [1, 3]], return_inverse=True)
    starts, stops = places.reshape(-1, 2).T
    widths, change = boxes[:, 2] - boxes[:, 0], np.zeros(len(cuts))
    np.add.at(change, starts, widths)
    np.subtract.at(change, stops, widths)
    across = change.cumsum()[:-1].round(6).clip(0, roll.width)  # between one cut and the next
    along = np.diff(cuts)
    length, area = float(along[across > 0].sum()), float(along @ across)
    return min(length, roll.length), min(area, roll.length * roll.width)


def _boxes(rows: Sequence[RollDefect], width_mm: float) -> Boxes:
    corners = [
        (row.x_mm, row.y_mm, row.x_mm + row.width_mm, row.y_mm + row.length_mm)
        if row.width_mm
        else (0, row.y_mm, width_mm, row.y_mm + row.length_mm)
        for row in rows
    ]
    return np.array(corners, float).reshape(-1, 4)


def _without(box: Floats, cutter: Floats) -> Iterator[Floats]:
    """What is left of a box: the parts before and after the cutter, and those beside it."""
    left, top = np.maximum(box[:2], cutter[:2])
    right, bottom = np.minimum(box[2:], cutter[2:])
    if right <= left or (bottom <= top and box[3] > box[1]):
        yield box
        return
    for part in np.array(
        [
            (box[0], box[1], box[2], top),
            (box[0], bottom, box[2], box[3]),
            (box[0], top, left, bottom),
            (right, top, box[2], bottom),
        ]
    ):
        if (part[2:] - part[:2]).min() > SLIVER_MM:
            yield part
