"""The shapes of drawn defects. Each gives its coverage of every pixel, from 0 to 1."""

from typing import Literal

import cv2
import numpy as np

from weftscan.imaging.arrays import Floats

Size = tuple[int, int]  # height and width
Direction = Literal["warp", "weft"]
FRACTION_BITS = 4


def blob(size: Size, radii: Floats, ragged: float, rng: np.random.Generator) -> Floats:
    """Draw a spot with an uneven rim, such as a hole, a knot or a stain."""
    angles = np.linspace(0, 2 * np.pi, 40, endpoint=False)
    rim = 1 + ragged * np.sum([np.sin(k * angles + rng.uniform(0, 7)) / k for k in (2, 3, 5)], 0)
    outline = np.column_stack([np.cos(angles), np.sin(angles)]) * rim[:, None] * radii
    canvas = np.zeros(size, np.uint8)
    points = _fixed(outline + rng.uniform(0.1, 0.9, 2) * size[::-1])
    cv2.fillPoly(canvas, [points], 255, cv2.LINE_AA, FRACTION_BITS)
    return canvas / np.float32(255)


def yarn(
    size: Size, direction: Direction, length: int, thickness: int, rng: np.random.Generator
) -> Floats:
    """Draw a straight line along the warp or the weft, or a bar if it is thick."""
    coverage = np.zeros(size, np.float32)
    lengthwise = coverage if direction == "warp" else coverage.T
    start = rng.integers(max(len(lengthwise) - length, 1))
    side = rng.integers(4, lengthwise.shape[1] - thickness - 4)
    lengthwise[start : start + length, side : side + thickness] = 1
    return coverage


def thread(size: Size, length: float, thickness: int, rng: np.random.Generator) -> Floats:
    """Draw a loose thread or a crease, which bends as it goes."""
    curl = rng.uniform(0, 0.5) ** 2
    headings = rng.uniform(0, 7) + np.cumsum(rng.normal(rng.normal(0, curl), curl, 16))
    path = np.cumsum(np.column_stack([np.cos(headings), np.sin(headings)]), 0) * length / 16
    canvas = np.zeros(size, np.uint8)
    points = _fixed(path - path.mean(0) + rng.uniform(0.1, 0.9, 2) * size[::-1])
    cv2.polylines(canvas, [points], False, 255, thickness, cv2.LINE_AA, FRACTION_BITS)
    return canvas / np.float32(255)


def _fixed(points: Floats) -> np.ndarray:
    return np.asarray(points * 2**FRACTION_BITS, np.int32)
