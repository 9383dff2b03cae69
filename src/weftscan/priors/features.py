"""Clustering features and the log-likelihood distance of SPSS's TwoStep (Chiu et al., 2001)."""

import numpy as np

from weftscan.imaging.arrays import Floats, Integers


class FeatureSpace:
    """A cluster is one row of sums, so merging two is adding them.

    The row holds its count, each continuous variable's sum, their sums of squares, and a count
    for each level of each categorical variable.
    """

    def __init__(
        self, continuous: Floats, categorical: Integers | None = None, weights: Floats | None = None
    ) -> None:
        """Both are (points, variables). A point of weight n stands for n equal ones."""
        weights = np.ones(len(continuous)) if weights is None else weights
        columns = [] if categorical is None else list(categorical.T)
        levels = [column[:, None] == np.unique(column) for column in columns]
        self._continuous = continuous.shape[1]
        rows = np.hstack([np.ones((len(continuous), 1)), continuous, continuous**2, *levels])
        self.points: Floats = rows * weights[:, None]
        # Added to each cluster's own variance, which would be 0 for a single point.
        self._overall_variance = np.maximum(self._variance(self.points.sum(0)), 1e-12)
        self._parameters = 2 * self._continuous + sum(one.shape[1] - 1 for one in levels)

    def mean(self, clusters: Floats) -> Floats:
        return clusters[..., 1 : 1 + self._continuous] / clusters[..., :1]

    def log_likelihood(self, clusters: Floats) -> Floats:
        """xi = -N (sum of ln(variance of all + own variance) / 2 + sum of entropies)."""
        spread = np.log(self._overall_variance + self._variance(clusters)).sum(-1) / 2
        shares = clusters[..., 1 + 2 * self._continuous :] / clusters[..., :1]
        entropy = -(shares * np.log(np.maximum(shares, 1e-300))).sum(-1)
        return np.asarray(-clusters[..., 0] * (spread + entropy))

    def distance(self, first: Floats, second: Floats) -> Floats:
        """The log-likelihood that merging would lose. The arguments broadcast."""
        apart = self.log_likelihood(first) + self.log_likelihood(second)
        return np.asarray(apart - self.log_likelihood(first + second))

    def bic(self, clusters: Floats) -> float:
        penalty = len(clusters) * self._parameters * np.log(clusters[:, 0].sum())
        return float(-2 * self.log_likelihood(clusters).sum() + penalty)

    def _variance(self, clusters: Floats) -> Floats:
        squares = clusters[..., 1 + self._continuous : 1 + 2 * self._continuous]
        return np.asarray(np.maximum(squares / clusters[..., :1] - self.mean(clusters) ** 2, 0))
