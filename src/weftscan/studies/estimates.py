"""Means over seeds, with intervals that allow for both the seeds and the test images.

The images' share of the variance comes from the bootstrap, and the seeds' from their spread. Seeds
are too few to resample, so the two are joined as in Welch's t-test.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from weftscan.evaluation.rates import TAILS
from weftscan.imaging.arrays import Floats

FEWEST_GROUPS = 5  # of defective test images; with fewer, the bootstrap's spread means little


class Measured(NamedTuple):
    """One measure under some seeds, or its differences between two variants."""

    values: Floats  # (seeds,): on the test images as they are
    draws: Floats  # (seeds, draws): on each resampling of them; NaN where it can't be measured

    def minus(self, other: Measured) -> Measured:
        """The differences, seed by seed and draw by draw, in which shared luck cancels."""
        return Measured(self.values - other.values, self.draws - other.draws)


class Estimate(NamedTuple):
    mean: float
    interval: tuple[float, float] | None  # None if the test images are too few to give one
    seeds: int


def estimate(measured: Measured, groups: int, lowest: float = 0.0) -> Estimate:
    """The mean and its interval, from `lowest` to 1. With one seed, only the images count."""
    seeds, mean = len(measured.values), float(measured.values.mean())
    draws = measured.draws.mean(0)
    draws = draws[~np.isnan(draws)]
    if groups < FEWEST_GROUPS or len(draws) < 2:
        return Estimate(mean, None, seeds)
    parts = [(draws.var(ddof=1) * groups / (groups - 1), groups - 1)]  # variance, and its freedom
    if seeds > 1:
        parts.append((measured.values.var(ddof=1) / seeds, seeds - 1))
    variance, reach = sum(part for part, _ in parts), 0.0
    if variance > 0:
        freedom = 1 / sum((part / variance) ** 2 / own for part, own in parts)
        reach = float(stdtrit(freedom, TAILS[1]) * np.sqrt(variance))
    return Estimate(mean, (max(mean - reach, lowest), min(mean + reach, 1.0)), seeds)


def verdict(difference: Estimate) -> str:
    """What a paired difference shows, in a few words."""
    if difference.interval is None:
        return "too few test images to tell"
    low, high = difference.interval
    if low <= 0 <= high:
        return "within noise"
    if difference.seeds < 2:
        return "one seed can't tell"
    return "higher" if low > 0 else "lower"
