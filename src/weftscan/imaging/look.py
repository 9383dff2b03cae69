"""The look of a piece of cloth: a few numbers for its weave, contrast and colour.

A lamp's level, a flip, a turn or a defect hardly moves them. The distance between two looks is
Euclidean, and is about the typical difference in the logarithm of their contrast at any one scale.
"""

from collections.abc import Sequence

import numpy as np

from weftscan.imaging.arrays import Floats, Integers, Pixels
from weftscan.imaging.ground import find_edges
from weftscan.imaging.spectrum import LEAST_POWER, PATCH, RINGS, Spectrum

Look = Floats

CONTRAST_WEIGHT = 0.5  # lamps and lenses change the contrast more than the spectrum's shape
# Cloth that moves fast shows hardly any peaks, and the same cloth shows them when it slows.
FAINT_PEAK, EXTRA_PEAK_WEIGHT = 0.1, 0.15
WARP_FLOOR = 0.02  # of the mean power; what is weaker is mostly noise
PEAKS = slice(RINGS, 2 * RINGS)  # of a look's numbers

MOST_GROUPED = 2000  # looks that decide the groups; each other one joins its nearest
FEWEST_NEIGHBOURS, MOST_NEIGHBOURS = 6, 15
LONGEST_LINK = 0.16  # images of one fabric nearly always have a neighbour this close
LINKS_TO_MERGE = 0.27  # for each of a group's images; with so many to another, the two are one
SMALLEST_GROUP, SMALLEST_SHARE = 3, 0.025  # images, and their share of a set of up to
LARGE_SET = 400
LEAST_APART = 0.13  # the centres of two groups


def look_of(pixels: Pixels) -> Look:
    """The look of the cloth in an 8-bit image, without the ground beside it."""
    return look_from(Spectrum.of(find_edges(pixels).crop(pixels)))


def look_from(spectrum: Spectrum) -> Look:
    amplitudes, peaks = spectrum.rings()
    grain = amplitudes - peaks
    contrast, per_ring = grain.mean(), len(grain) ** -0.5
    parts = [
        per_ring * (grain - contrast),
        per_ring * peaks,
        [CONTRAST_WEIGHT * contrast],
        spectrum.tint,
    ]
    return np.asarray(np.concatenate(parts), np.float32)


def warp_look_from(spectrum: Spectrum) -> Look:
    """The look across the cloth alone, which stays the same when the line's speed stretches it."""
    across = spectrum.power.reshape(PATCH, PATCH).mean(0)[2:]
    amplitudes = np.log(across + WARP_FLOOR * across.mean() + LEAST_POWER) / 2
    contrast = amplitudes.mean()
    shape = (amplitudes - contrast) / len(across) ** 0.5
    parts = [shape, [CONTRAST_WEIGHT / 2 * contrast], spectrum.tint]
    return np.asarray(np.concatenate(parts), np.float32)


def distances(first: Floats, second: Floats) -> Floats:
    """(n, m): the distance between each pair of n and m looks."""
    squares = (first**2).sum(1)[:, None] + (second**2).sum(1) - 2 * first @ second.T
    return np.asarray(np.sqrt(squares.clip(0)))


def departure(look: Look, known: Floats) -> float:
    """How far a look is from the nearest known one, if a weave that comes clear counts little."""
    change = look - known
    is_extra = (change[:, PEAKS] > 0) & (known[:, PEAKS].max(1, keepdims=True) < FAINT_PEAK)
    change[:, PEAKS][is_extra] *= EXTRA_PEAK_WEIGHT
    return float(np.linalg.norm(change, axis=1).min())


def group_by_look(looks: Sequence[Look]) -> Integers:
    """A group's number for each look, from 0 for the largest. It errs towards few groups."""
    if len(looks) < 2 * SMALLEST_GROUP:
        return np.zeros(len(looks), int)
    table = np.array(looks)
    sample = np.random.default_rng(0).permutation(table)[:MOST_GROUPED]
    sampled = _merge_small_and_close(sample, _linked_groups(sample))
    batches = np.array_split(table, 1 + len(table) // MOST_GROUPED)
    groups = np.concatenate([sampled[distances(batch, sample).argmin(1)] for batch in batches])
    rank = np.argsort(np.argsort(-np.bincount(groups), kind="stable"))
    return np.asarray(rank[groups])


def _linked_groups(looks: Floats) -> Integers:
    """Link each look to its nearest neighbours, and merge groups that share many links."""
    count, gaps = len(looks), distances(looks, looks)
    neighbours = min(max(count // 50, FEWEST_NEIGHBOURS), MOST_NEIGHBOURS, count - 1)
    nearest = np.argpartition(gaps, neighbours, axis=1)[:, : neighbours + 1]
    links = np.zeros((count, count), np.float32)
    np.put_along_axis(links, nearest, 1, axis=1)
    links = (links + links.T) * (gaps < LONGEST_LINK)
    groups, sizes = np.arange(count), np.ones(count)
    unsettled = set(range(count))
    while unsettled:
        smallest = min(unsettled, key=sizes.__getitem__)
        unsettled.remove(smallest)
        outward = np.where(np.arange(count) == smallest, 0, links[smallest])
        # Over the other's size too, or a large group would draw in its neighbours' fringes.
        other = int((outward / np.sqrt(sizes)).argmax())
        if outward[other] > LINKS_TO_MERGE * sizes[smallest]:
            links[other] += links[smallest]
            links[:, other] += links[:, smallest]
            links[smallest] = links[:, smallest] = 0
            groups[groups == smallest] = other
            sizes[other] += sizes[smallest]
            unsettled.add(other)
    return groups


def _merge_small_and_close(looks: Floats, groups: Integers) -> Integers:
    """Merge each group that is tiny, or hardly differs from another, into its nearest."""
    smallest = max(SMALLEST_GROUP, SMALLEST_SHARE * min(len(looks), LARGE_SET))
    while True:
        _, groups, sizes = np.unique(groups, return_inverse=True, return_counts=True)
        centres = np.array([looks[groups == group].mean(0) for group in range(len(sizes))])
        gaps = distances(centres, centres)
        np.fill_diagonal(gaps, np.inf)
        weak = np.flatnonzero((sizes < smallest) | (gaps.min(1) < LEAST_APART))
        if not len(weak):
            return groups
        group = weak[gaps[weak].min(1).argmin()]
        groups[groups == group] = gaps[group].argmin()
