"""The learning rate over a run, and a run's length from its time."""

import math
import statistics

WARM_UP = 40  # steps. Their rates don't depend on the run's length, which is settled meanwhile.
FINAL_SHARE = 0.01


def rate_share(step: int, steps: int | None) -> float:
    """Of the peak rate: a linear rise, then half a cosine."""
    if step < WARM_UP or steps is None:
        return (step + 1) / WARM_UP
    progress = (step - WARM_UP) / (steps - WARM_UP)
    return FINAL_SHARE + (1 - FINAL_SHARE) * (1 + math.cos(math.pi * progress)) / 2


def has_reached(step: int, steps: int | None, share: float) -> bool:
    return steps is not None and step >= max(share * steps, WARM_UP)


def steps_within(minutes: float, durations: list[float]) -> int | None:
    """How many steps fit, or None if the steps so far, of these durations, are too few to tell."""
    left = 60 * minutes - sum(durations)
    if len(durations) < WARM_UP and left > 30 * minutes:
        return None
    # The first steps also pay for compiling kernels and decoding images.
    pace = statistics.median(durations[len(durations) * 3 // 4 :])
    return len(durations) + max(0, math.floor(left / pace))
