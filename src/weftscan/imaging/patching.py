"""Covering an image's labelled defects with its own good cloth.

A network that sees a plain defect scores everything near it lower, so the cloth around a defect
shows its false alarms only once the defect is gone.
"""

import numpy as np

from weftscan.imaging.arrays import Boxes, Floats, Pixels
from weftscan.imaging.boxes import clip, intersections, window

MARGIN = 16  # pixels around a defect's box, over which its patch fades out
PLACES_TRIED = 17  # along each side of the image, for the cloth that a patch is cut from


def patch_defects(pixels: Pixels, defects: Boxes) -> tuple[Pixels, Boxes] | None:
    """A copy of the image without its defects, and the patches. None if one is too big to cover."""
    height, width = pixels.shape[:2]
    patches = clip(np.round(defects + np.array([-1, -1, 1, 1]) * MARGIN), width, height)
    patched = pixels.copy()
    for defect, patch in zip(defects, patches, strict=True):
        source = _nearest_good_cloth(patch, defects, width, height)
        if source is None:
            return None
        old, new = patched[window(patch)], pixels[window(source)].astype(np.float32)
        cover = _cover(defect, patch)
        rim = cover[..., 0] < 1
        if rim.any():  # the light differs from place to place
            new += old[rim].mean(0) - new[rim].mean(0)
        blend = cover * new + (1 - cover) * old
        old[:] = blend.round().clip(0, np.iinfo(pixels.dtype).max)
    return patched, patches


def _nearest_good_cloth(patch: Floats, defects: Boxes, width: int, height: int) -> Floats | None:
    """A box of the patch's size that touches no defect."""
    size = patch[2:] - patch[:2]
    lefts, tops = np.linspace(0, [width, height] - size, PLACES_TRIED).round().T
    corners = np.stack(np.meshgrid(lefts, tops), axis=-1).reshape(-1, 2)
    places = np.hstack([corners, corners + size])
    free = places[~intersections(places, defects).any(1)]
    if not len(free):
        return None
    return np.asarray(free[np.linalg.norm(free[:, :2] - patch[:2], axis=1).argmin()])


def _cover(defect: Floats, patch: Floats) -> Floats:
    """(rows, columns, 1): the patch's weight, which is 1 on the defect and falls to 0 around it."""

    def along(axis: int) -> Floats:
        centres = np.arange(patch[axis], patch[axis + 2]) + 0.5
        outside = np.maximum(defect[axis] - centres, centres - defect[axis + 2])
        return np.asarray(np.clip(1 - outside / MARGIN, 0, 1))

    return np.minimum.outer(along(1), along(0))[..., None]
