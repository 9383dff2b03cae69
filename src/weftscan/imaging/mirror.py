"""Hiding the ground beside the cloth, which would make the cloth near it look odd to a network."""

import cv2
import numpy as np

from weftscan.imaging.arrays import Pixels
from weftscan.imaging.edges import Edges

BAND = 32  # rows in which an edge is taken as straight
FRINGE = 6  # pixels inside an edge that may still be ground


def mirror_over_ground(pixels: Pixels, edges: Edges) -> Pixels:
    """The image, at any scale, with a mirror image of the cloth in place of the ground."""
    if not edges.shows_ground:
        return pixels
    covered = pixels.copy()
    rows = covered.swapaxes(0, 1) if edges.sideways else covered
    across, length = rows.shape[1], len(edges.low)
    for top in range(0, len(rows), BAND):
        band = slice(top * length // len(rows), -(-(top + BAND) * length // len(rows)))
        depths = edges.low[band].max(), edges.across - edges.high[band].min()
        low, beyond = (round((d + FRINGE) * across / edges.across) if d else 0 for d in depths)
        high = across - beyond
        if low < high:
            cloth = np.ascontiguousarray(rows[top : top + BAND, low:high])
            filled = cv2.copyMakeBorder(cloth, 0, 0, low, across - high, cv2.BORDER_REFLECT)
            rows[top : top + BAND] = np.atleast_3d(filled)
    return covered
