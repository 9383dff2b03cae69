"""Ratios, and rates with their confidence intervals."""

import numpy as np
from pydantic import BaseModel
from scipy.special import betaincinv

from weftscan.imaging.arrays import Floats

CONFIDENCE = 0.95
TAILS = ((1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2)


def ratio(part: float | Floats, whole: float | np.floating) -> float | None:
    """The quotient, or None where there was nothing to measure."""
    return float(part / whole) if whole else None


class Rate(BaseModel):
    """k of n, with an exact (Clopper-Pearson) binomial interval."""

    k: int
    n: int
    low: float
    high: float

    @staticmethod
    def of(k: int, n: int) -> Rate | None:
        if not n:
            return None
        low = betaincinv(k, n - k + 1, TAILS[0]) if k else 0.0
        high = betaincinv(k + 1, n - k, TAILS[1]) if k < n else 1.0
        return Rate(k=k, n=n, low=low, high=high)

    def __str__(self) -> str:
        return f"{self.k} of {self.n} ({self.low:.0%} to {self.high:.0%})"
