"""Predictions as the writers of label files take them."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np

from weftscan.imaging.arrays import Floats, Mask
from weftscan.imaging.boxes import window

FINER = 4  # outlines are traced at this many points to a pixel, so that a speck has an area
TOLERANCE = 0.5  # pixels that a simplified outline may stray
FEWEST_CORNERS = 8  # with four, a speck's outline would be read back as a box

LabelFiles = Iterator[tuple[Path, bytes]]  # each file's path under the output folder, and content


class PredictedDefect(NamedTuple):
    label: str
    score: float
    box: list[float]
    outlines: list[Floats]  # (corners, 2) for each piece; none where the model gave only a box


class PredictedImage(NamedTuple):
    name: Path  # under its input folder
    width: int
    height: int
    defects: list[PredictedDefect]


def trace_outlines(mask: Mask, box: list[float]) -> list[Floats]:
    """A polygon around each piece of the mask that lies in the box."""
    rows, columns = window(np.array(box))
    marked = np.pad(mask[rows, columns] > 0, 1).astype(np.uint8) * 255
    fine = cv2.resize(marked, None, fx=FINER, fy=FINER)  # interpolation rounds the corners
    contours, _ = cv2.findContours(
        (fine > 127).view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE
    )
    origin = [columns.start - 1, rows.start - 1]
    outlines = []
    for contour in contours:
        simple = cv2.approxPolyDP(contour, TOLERANCE * FINER, closed=True)
        corners = simple if len(simple) >= FEWEST_CORNERS else contour
        outlines.append((corners[:, 0] + 0.5) / FINER + origin)
    return outlines


def as_json(content: Any) -> bytes:
    return json.dumps(content, indent=2).encode()  # in ASCII, which tools on Windows read right
