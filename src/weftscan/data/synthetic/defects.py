"""Defects drawn onto generated cloth."""

from collections.abc import Callable

import cv2
import numpy as np

from weftscan.data.dataset import Sample
from weftscan.data.synthetic.cloth import weave
from weftscan.imaging.arrays import Floats, Pixels
from weftscan.imaging.boxes import boxes_from_mask

# A defect is its coverage of each pixel, and the factor by which it changes the colour there.
Shape = tuple[Floats, Floats | float]
Size = tuple[int, int]


def _blob(size: Size, radii: Floats, ragged: float, rng: np.random.Generator) -> Floats:
    y, x = np.ogrid[: size[0], : size[1]]
    centre = rng.uniform(0.1, 0.9, 2) * size
    down, across = (y - centre[0]) / radii[0], (x - centre[1]) / radii[1]
    angle = np.arctan2(down, across)
    edge = 1 + ragged * sum(np.sin(k * angle + rng.uniform(0, 7)) / k for k in (2, 3, 5))
    return np.asarray((0.5 + (edge - np.hypot(down, across)) * radii.min() / 2).clip(0, 1))


def _hole(size: Size, rng: np.random.Generator) -> Shape:
    return _blob(size, rng.uniform(5, 12, 2), 0.3, rng), rng.uniform(0.08, 0.25)


def _stain(size: Size, rng: np.random.Generator) -> Shape:
    tint = rng.uniform(0.65, 0.8) * np.array([1.0, 0.95, 0.8])
    return _blob(size, rng.uniform(12, 28, 2), 0.25, rng), tint


def _knot(size: Size, rng: np.random.Generator) -> Shape:
    return _blob(size, rng.uniform(4, 7, 2), 0.15, rng), rng.uniform(1.45, 1.7)


def _broken_end(size: Size, rng: np.random.Generator) -> Shape:
    coverage = np.zeros(size)
    length = int(rng.uniform(0.2, 0.5) * size[0])
    top, left = rng.integers(size[0] - length), rng.integers(4, size[1] - 10)
    coverage[top : top + length, left : left + rng.integers(4, 7)] = 1
    return coverage, rng.uniform(0.4, 0.6)


def _broken_pick(size: Size, rng: np.random.Generator) -> Shape:
    coverage, factor = _broken_end((size[1], size[0]), rng)
    return coverage.T, factor


DEFECTS: dict[str, Callable[[Size, np.random.Generator], Shape]] = {
    "hole": _hole,
    "stain": _stain,
    "knot": _knot,
    "broken end": _broken_end,
    "broken pick": _broken_pick,
}


def photograph(height: int, width: int, labels: list[int], rng: np.random.Generator) -> Sample:
    """Cloth with a defect of each of these classes, less any that would touch another."""
    cloth = weave(height, width, rng)
    mask = np.zeros((height, width), np.uint8)
    for label in labels:
        coverage, factor = list(DEFECTS.values())[label]((height, width), rng)
        if not cv2.dilate(mask, np.ones((17, 17), np.uint8))[coverage > 0].any():
            cloth *= 1 + coverage[..., None] * (factor - 1)
            mask[coverage >= 0.5] = label + 1
    return Sample(expose(cloth, rng), *boxes_from_mask(mask), mask)


def expose(cloth: Floats, rng: np.random.Generator) -> Pixels:
    """As a camera sees it."""
    seen = cv2.GaussianBlur(cloth, (3, 3), 0.6) + rng.normal(0, 2.5, (*cloth.shape[:2], 1))
    return np.asarray(seen.clip(0, 255), np.uint8)
