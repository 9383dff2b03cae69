"""Two-step clustering, as SPSS has it: a CF tree, then merging to a count that the data picks."""

from collections.abc import Mapping

import numpy as np

from weftscan.imaging.arrays import Floats, Integers
from weftscan.priors.cf_tree import CFTree
from weftscan.priors.features import FeatureSpace

MOST_CLUSTERS = 15
SMALL_BIC_CHANGE = 0.04  # of the first change
CLEAR_LEAD = 1.15
OUTLIER_SHARE = 0.005  # of all points
OUTLIER_DEVIATIONS = 4


def two_step(space: FeatureSpace, seed: int) -> Floats:
    """The clusters' features. Outliers are in none of them."""
    tree = CFTree(space)
    for point in np.random.default_rng(seed).permutation(space.points):  # the tree minds the order
        tree.add(point)
    solutions, closest = merge_down(space, without_outliers(space, tree.subclusters))
    bic = {count: space.bic(clusters) for count, clusters in solutions.items()}
    ratios = {
        count: closest[count] / max(closest[count + 1], 1e-12)
        for count in range(2, first_estimate(bic) + 1)
        if count + 1 in closest
    }
    return solutions[count_by_distance_ratios(ratios) if ratios else first_estimate(bic)]


def assign(space: FeatureSpace, clusters: Floats) -> Integers:
    """Each point's closest cluster."""
    return np.asarray(space.distance(space.points[:, None], clusters).argmin(1))


def without_outliers(space: FeatureSpace, subclusters: Floats) -> Floats:
    """Drop subclusters that are both tiny and far from the rest. Rare shapes nearby are kept."""
    counts, means = subclusters[:, 0], space.mean(subclusters)
    centre = np.average(means, 0, counts)
    deviation = np.sqrt(np.average((means - centre) ** 2, 0, counts))
    far = (np.abs(means - centre) > OUTLIER_DEVIATIONS * deviation + 1e-9).any(1)
    return np.asarray(subclusters[~far | (counts > OUTLIER_SHARE * counts.sum())])


def merge_down(space: FeatureSpace, clusters: Floats) -> tuple[dict[int, Floats], dict[int, float]]:
    """Merge the closest pair down to one. By count: the clusters, and that pair's distance."""
    solutions, closest = {}, {}
    distances = space.distance(clusters[:, None], clusters)
    np.fill_diagonal(distances, np.inf)
    while len(clusters) > 1:
        first, second = sorted(np.unravel_index(distances.argmin(), distances.shape))
        if len(clusters) <= MOST_CLUSTERS + 1:
            solutions[len(clusters)], closest[len(clusters)] = clusters, distances[first, second]
        merged = clusters[first] + clusters[second]
        clusters = np.delete(clusters, second, 0)
        clusters[first] = merged
        distances = np.delete(np.delete(distances, second, 0), second, 1)
        distances[first] = distances[:, first] = space.distance(clusters, merged)
        distances[first, first] = np.inf
    return solutions | {1: clusters}, closest


def first_estimate(bic: Mapping[int, float]) -> int:
    """The smallest count after which one more cluster gains little, by the BIC."""
    gains = {count: bic[count] - bic[count + 1] for count in sorted(bic)[:-1]}
    if not gains or gains[1] <= 0:
        return 1
    small = (count for count, gain in gains.items() if gain < SMALL_BIC_CHANGE * gains[1])
    return next(small, min(max(bic), MOST_CLUSTERS))


def count_by_distance_ratios(ratios: Mapping[int, float]) -> int:
    """Equation 2: the count with the clearly largest ratio, or else the larger of the best two."""
    best, *others = sorted(ratios, key=lambda count: -ratios[count])
    if not others or ratios[best] > CLEAR_LEAD * ratios[others[0]]:
        return best
    return max(best, others[0])
