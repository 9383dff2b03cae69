"""Telling a hole from a blind spot by its shape.

A hole has cloth around it, or curved sides. A camera fails in whole rows or columns.
"""

import cv2
import numpy as np

from weftscan.imaging.arrays import Box, Pixels
from weftscan.imaging.spectrum import to_grey
from weftscan.imaging.survey import CELL

WIDEST_HOLE = 0.7  # of the cloth
WIDEST_SQUARE_HOLE = 0.2  # of the cloth, for one whose straight sides run through the whole frame
SMALL_HOLE = 0.12  # of the frame, for one with straight sides that a border cuts
CURVE = 4  # pixels by which a round hole's width changes
YARNS = np.ones((7, 7), np.uint8)  # specks of the hole's level that are smaller are the weave


def hole_in(frame: Pixels, box: Box, level: float, shade: float, cloth_width: int) -> Box | None:
    """The exact box of a bare area if it has a hole's shape, and None if it has a blind spot's.

    `level` is its grey level and `shade` the cloth's around it. The cloth runs down the frame.
    """
    x1, y1, x2, y2 = box
    grey = to_grey(np.ascontiguousarray(frame[y1:y2, x1:x2]))
    slack = abs(level - shade) / 2
    bare = cv2.inRange(grey, np.array(level - slack), np.array(level + slack))
    bare = cv2.morphologyEx(bare, cv2.MORPH_OPEN, YARNS)
    outlines, _ = cv2.findContours(bare, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    if not outlines:
        return None
    x, y, width, height = cv2.boundingRect(max(outlines, key=cv2.contourArea))
    hole = (x1 + x, y1 + y, x1 + x + width, y1 + y + height)
    at_side = hole[0] == 0 or hole[2] == frame.shape[1]
    at_ends = (hole[1] == 0) + (hole[3] == frame.shape[0])
    chords = np.count_nonzero(bare[y : y + height, x : x + width], axis=1)
    is_round = np.ptp(np.percentile(chords, [10, 90])) >= CURVE
    is_small = width * height < SMALL_HOLE * frame.shape[0] * frame.shape[1]
    if width >= cloth_width - CELL:
        is_hole = False
    elif not (at_side or at_ends) or (is_small and at_ends < 2):
        is_hole = True
    elif is_round:
        is_hole = width < WIDEST_HOLE * cloth_width and not (at_side and at_ends == 2)
    else:
        is_hole = not at_side and width < WIDEST_SQUARE_HOLE * cloth_width
    return hole if is_hole else None
