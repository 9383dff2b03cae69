"""Finding how one picture lies on another."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from weftscan.data.copies.grain import Picture
from weftscan.data.copies.landmarks import Landmarks, compare_codes
from weftscan.imaging.arrays import Floats

Pose = Floats  # (2, 3): the affine map from one picture's pixels to another's

SIMILAR = 42  # of a code's 128 signs may differ, once the place agrees too
FEWEST_MATCHES, FEWEST_FOR_STRETCH = 3, 8
SLACK = 2.5  # pixels
MOST_TURN = 0.35  # between two matches' turns and zooms, in radians and as a share
DRIFT = 0.2  # of the distance from the first match, whose size and direction are only rough


def pose_from_landmarks(first: Landmarks, second: Landmarks) -> Pose | None:
    """The pose that the best match suggests, if other matches bear it out."""
    distances, mirrored = compare_codes(first[:, None], second)
    ours, theirs = np.nonzero(distances <= SIMILAR)
    if len(ours) < FEWEST_MATCHES:
        return None
    best = distances[ours, theirs].argmin()
    is_mirrored = mirrored[ours[best], theirs[best]]
    here, arrows_here = _as_complex(first[ours], is_mirrored)
    there, arrows_there = _as_complex(second[theirs], False)
    turns = arrows_there / arrows_here
    possible = (mirrored[ours, theirs] == is_mirrored) & (abs(turns / turns[best] - 1) < MOST_TURN)
    expected = turns[best] * (here - here[best])
    agree = possible & (abs(there - there[best] - expected) < SLACK + DRIFT * abs(expected))
    if len(np.unique(here[agree])) < FEWEST_MATCHES:
        return None
    source, target = (np.column_stack([z.real, z.imag])[agree] for z in (here, there))
    fit = cv2.estimateAffine2D if agree.sum() >= FEWEST_FOR_STRETCH else cv2.estimateAffinePartial2D
    pose, inliers = fit(source, target, ransacReprojThreshold=SLACK, maxIters=50)
    if pose is None or len(np.unique(here[agree][inliers.ravel() > 0])) < FEWEST_MATCHES:
        return None
    return np.asarray(pose * [1, -1 if is_mirrored else 1, 1])


def pose_of_whole(way: Floats, first: Picture, second: Picture) -> Pose:
    """The pose that lays all of one picture on all of another, flipped or turned this way."""
    ours, theirs = (np.array(picture.grey.shape[::-1]) for picture in (first, second))
    linear = theirs[:, None] * way / ours
    return np.column_stack([linear, (theirs - 1) / 2 - linear @ (ours - 1) / 2])


def _as_complex(landmarks: Landmarks, mirrored: bool) -> tuple[NDArray[Any], NDArray[Any]]:
    """Each landmark's place, and an arrow of its size and direction, as x + iy."""
    x, y, size, angle = (landmarks[field].astype(float) for field in ("x", "y", "size", "angle"))
    down = -1j if mirrored else 1j
    return x + down * y, size * np.exp(down * angle)
