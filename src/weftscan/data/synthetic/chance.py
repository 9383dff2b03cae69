"""Random draws that the generators share."""

import numpy as np


def log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    """Draw a size or a strength, with every doubling equally likely."""
    return float(low * (high / low) ** rng.random())
