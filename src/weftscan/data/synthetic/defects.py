"""The generated sample: a few fabrics, with named defects that range from faint to plain."""

from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np

from weftscan.data.dataset import Sample
from weftscan.data.synthetic import shapes
from weftscan.data.synthetic.cloth import Fabric
from weftscan.data.synthetic.drawn import contrast_for
from weftscan.data.synthetic.shapes import Size
from weftscan.imaging.arrays import Floats
from weftscan.imaging.boxes import boxes_from_mask

FABRICS = (
    Fabric(),
    Fabric(pitch=(3.3, 3.6), repeat=4, relief=0.14, ground=(95, 115, 160)),
    Fabric(pitch=(5.4, 5.1), repeat=3, ground=(185, 165, 160), pattern="plaid"),
)
FAINT_DEVIATIONS = (3.5, 8.0)  # of the cloth's own variation; the faintest can hardly be seen


class DrawnDefect(NamedTuple):
    coverage: Floats  # of each pixel
    change: Floats  # of red, green and blue where it covers, as shares

    def apply(self, cloth: Floats) -> None:
        cloth *= 1 + self.coverage[..., None] * self.change

    def faded(self, cloth: Floats, rng: np.random.Generator) -> DrawnDefect:
        """The same defect, barely standing out from this cloth."""
        wanted = contrast_for(cloth, self.coverage, rng.uniform(*FAINT_DEVIATIONS))
        return self._replace(change=self.change * np.minimum(wanted / abs(self.change.mean()), 1))


def _grey(low: float, high: float, rng: np.random.Generator) -> Floats:
    return np.full(3, rng.uniform(low, high))


def _hole(size: Size, rng: np.random.Generator) -> DrawnDefect:
    return DrawnDefect(shapes.blob(size, rng.uniform(5, 12, 2), 0.3, rng), _grey(-0.92, -0.75, rng))


def _stain(size: Size, rng: np.random.Generator) -> DrawnDefect:
    yellowed = _grey(-0.35, -0.2, rng) - [0, 0.04, 0.15]
    return DrawnDefect(shapes.blob(size, rng.uniform(12, 28, 2), 0.25, rng), yellowed)


def _knot(size: Size, rng: np.random.Generator) -> DrawnDefect:
    return DrawnDefect(shapes.blob(size, rng.uniform(4, 7, 2), 0.15, rng), _grey(0.45, 0.7, rng))


def _broken_end(size: Size, rng: np.random.Generator) -> DrawnDefect:
    length, thickness = int(rng.uniform(0.2, 0.5) * size[0]), int(rng.integers(4, 7))
    return DrawnDefect(shapes.yarn(size, "warp", length, thickness, rng), _grey(-0.6, -0.4, rng))


def _broken_pick(size: Size, rng: np.random.Generator) -> DrawnDefect:
    coverage, change = _broken_end((size[1], size[0]), rng)
    return DrawnDefect(coverage.T, change)


DEFECTS: dict[str, Callable[[Size, np.random.Generator], DrawnDefect]] = {
    "hole": _hole,
    "stain": _stain,
    "knot": _knot,
    "broken end": _broken_end,
    "broken pick": _broken_pick,
}


def photograph(
    height: int,
    width: int,
    labels: list[int],
    rng: np.random.Generator,
    fabric: Fabric = FABRICS[0],
    faint_share: float = 0.0,
) -> Sample:
    """Generate cloth with a defect of each of these classes, less any that would touch another."""
    good = fabric.weave(height, width, roll=int(rng.integers(2**31)))
    cloth, mask = good.copy(), np.zeros((height, width), np.uint8)
    for label in labels:
        name = list(DEFECTS)[label]
        defect = DEFECTS[name]((height, width), rng)
        if rng.random() < faint_share and name != "hole":
            defect = defect.faded(good, rng)
        if not cv2.dilate(mask, np.ones((17, 17), np.uint8))[defect.coverage > 0].any():
            defect.apply(cloth)
            mask[defect.coverage >= 0.5] = label + 1
    cloth *= cv2.resize(rng.uniform(0.9, 1.1, (2, 2)), (width, height))[..., None]  # the lamps
    return Sample(fabric.photograph(cloth, rng), *boxes_from_mask(mask), mask)
