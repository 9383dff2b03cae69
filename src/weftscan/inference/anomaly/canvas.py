"""Preparing an image for the search for anomalies, so that all of it looks like cloth."""

import numpy as np

from weftscan.imaging.arrays import Flags, Pixels
from weftscan.imaging.boxes import window
from weftscan.imaging.continuation import continue_weave
from weftscan.imaging.edges import Edges
from weftscan.imaging.mirror import mirror_over_ground
from weftscan.inference.anomaly.cells import CELL
from weftscan.inference.examination import Examination


def as_all_cloth(pixels: Pixels, edges: Edges, multiple: int) -> Pixels:
    """Mirror the cloth over the ground beside it, and continue it to sides that are a `multiple`.

    Ground or padding would make the cloth near it look odd, for a hundred pixels and more.
    """
    below, beside = (-side % multiple for side in pixels.shape[:2])
    return continue_weave(mirror_over_ground(pixels, edges), below, beside)


def cell_masks(examination: Examination, shape: tuple[int, ...]) -> tuple[Flags, Flags]:
    """For an image of this shape at the working scale: its cells on cloth, and those not blind."""
    rows, columns = (-(-side // CELL) for side in shape[:2])
    seen = np.ones((rows, columns), bool)
    to_cells = np.array([columns, rows] * 2) / np.tile(examination.edges.frame[2:], 2)
    for spot in examination.blind:
        seen[window(to_cells * spot.box, 1)] = False
    return examination.edges.mask(rows, columns), seen
