"""Window sizes by k-means, after Ding, Zhu, Tian and Wang (capsule network and sliding windows)."""

import numpy as np
from sklearn.cluster import KMeans

from weftscan.imaging.arrays import Floats
from weftscan.imaging.boxes import iou

MOST_WINDOWS = 12
MOST_BOXES = 2000  # of a class; more would only slow k-means down


def best_match(sizes: Floats, windows: Floats) -> Floats:
    """Each (width, height)'s IoU with the window that fits it best."""
    at_origin = ((0, 0), (2, 0))
    return np.asarray(iou(np.pad(sizes, at_origin), np.pad(windows, at_origin)).max(1))


def cluster_windows(sizes: Floats, match: float, seed: int) -> Floats:
    """The fewest centres whose mean best IoU with the boxes reaches `match`, smallest first."""
    if len(sizes) > MOST_BOXES:
        sizes = np.random.default_rng(seed).choice(sizes, MOST_BOXES, replace=False)
    for count in range(1, min(MOST_WINDOWS, len(np.unique(sizes, axis=0))) + 1):
        centres = KMeans(count, n_init=4, random_state=seed).fit(sizes).cluster_centers_
        if best_match(sizes, centres).mean() >= match:
            break
    return np.asarray(centres[np.argsort(centres.prod(1))])


def drop_contained(windows: list[tuple[float, float]]) -> list[tuple[float, float]]:
    """Largest first, leave out a size that a kept window holds without dwarfing it."""
    kept: list[tuple[float, float]] = []
    for width, height in sorted(windows, key=lambda size: -size[0] * size[1]):
        if not any(width <= w and height <= h and 10 * width * height >= w * h for w, h in kept):
            kept.append((width, height))
    return kept
