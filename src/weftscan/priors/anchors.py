"""Anchors by two-step clustering, after Ye, You, Hao, Cheng and Wang (Cascade R-CNN for fabric)."""

import numpy as np

from weftscan.imaging.arrays import Floats, Integers
from weftscan.priors.features import FeatureSpace
from weftscan.priors.priors import DEFAULT_SIZES, Coverage
from weftscan.priors.two_step import assign, two_step
from weftscan.priors.window_sizes import best_match

MOST_RATIOS = 9
ALIKE = np.log(1.15)  # ratios this close are one anchor, however few there are
POOR_FIT = np.log(1.4)
WORTH_AN_ANCHOR = 0.01  # share of all boxes
SIZES_TRIED_ON = 2000  # boxes
ELONGATED = np.log(2)


def log_ratios(sizes: Floats) -> Floats:
    """The logarithms of height over width, in which 1:20 and 20:1 are equally far from a square."""
    return np.asarray(np.log(sizes[:, 1] / sizes[:, 0]))


def regroup_classes(sizes: Floats, labels: Integers, seed: int) -> list[list[int]]:
    """Classes that are alike in count, mean ratio, mean area and lie (tall, wide or compact)."""
    classes = np.unique(labels)
    by_class = [sizes[labels == label] for label in classes]
    traits = np.array(
        [[np.log(len(own)), log_ratios(own).mean(), np.log(own.prod(1)).mean()] for own in by_class]
    )
    lie = np.digitize(traits[:, 1:2], [-ELONGATED, ELONGATED])
    space = FeatureSpace(traits, lie)
    groups = assign(space, two_step(space, seed))
    return sorted(classes[groups == group].tolist() for group in np.unique(groups))


def cluster_ratios(sizes: Floats, seed: int) -> Floats:
    """One group's centres, as log ratios."""
    # Boxes within 1% of each other enter the tree together, which bounds the work.
    values, counts = np.unique(log_ratios(sizes).round(2), return_counts=True)
    space = FeatureSpace(values[:, None], weights=counts.astype(float))
    return space.mean(two_step(space, seed))[:, 0]


def merge_ratios(centres: Floats) -> Floats:
    """At most nine ratios from all groups' log ratios. A rare group's count as much as any."""
    runs = [[centre] for centre in np.sort(centres)]
    while len(runs) > 1:
        gaps = np.diff([np.mean(run) for run in runs])
        if len(runs) <= MOST_RATIOS and gaps.min() > ALIKE:
            break
        closest = int(gaps.argmin())
        runs[closest] += runs.pop(closest + 1)
    return np.exp([np.mean(run) for run in runs])


def anchor_ratios(groups: list[Floats], seed: int) -> Floats:
    """Cluster within each group of classes, and give spare places to boxes that fit no centre.

    The paper adds ratios for extreme shapes by hand; this does it from the data.
    """
    centres = np.hstack([cluster_ratios(sizes, seed) for sizes in groups])
    own = log_ratios(np.vstack(groups))
    nearest = np.abs(own[:, None] - centres).argmin(1)
    misfit = own - centres[nearest]
    # Each centre's two sides apart: together they would only give the centre again.
    left_out = [
        (nearest == n) & (side * misfit > POOR_FIT) for n in set(nearest) for side in (-1, 1)
    ]
    for boxes in sorted(left_out, key=lambda boxes: -boxes.sum()):
        if len(merge_ratios(centres)) < MOST_RATIOS and boxes.mean() >= WORTH_AN_ANCHOR:
            centres = np.append(centres, own[boxes].mean())
    return merge_ratios(centres)


def anchor_sizes(sizes: Floats, ratios: Floats) -> Floats:
    """An anchor size for each pyramid level: the geometric series that fits most boxes."""
    sample = sizes[:: max(1, len(sizes) // SIZES_TRIED_ON)]
    low, high = np.quantile(np.sqrt(sample.prod(1)), [0.1, 0.9])
    levels = np.arange(len(DEFAULT_SIZES)) - len(DEFAULT_SIZES) // 2
    series = [mid * step**levels for mid in np.geomspace(low, high, 40) for step in (1.3, 1.6, 2.0)]
    fits = [coverage(sample, ratios, roots) for roots in series]
    return np.asarray(series[np.argmax([fit.share + fit.mean_iou / 10 for fit in fits])])


def coverage(sizes: Floats, ratios: Floats, roots: Floats) -> Coverage:
    """How well anchors of these ratios and square roots of area fit the boxes, by shape alone."""
    stretch = np.sqrt(ratios)
    anchors = np.stack([np.outer(roots, 1 / stretch), np.outer(roots, stretch)], -1)
    best = best_match(sizes, anchors.reshape(-1, 2))
    return Coverage(
        share=round(float((best >= 0.5).mean()), 4), mean_iou=round(float(best.mean()), 4)
    )
