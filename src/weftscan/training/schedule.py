"""How far a run has come at each step, and the learning rate there."""

import math

# Each entry is a step, and the run's length as it was planned from that step on. A run with a
# fixed length has one entry. One that is timed gains another whenever the machine's pace changes.
Plan = list[tuple[int, int]]

WARM_UP = 40  # steps. Their rates don't depend on the run's length, which is settled meanwhile.
FINAL_SHARE = 0.01


def progress(step: int, plan: Plan) -> float:
    """The share of the run that lies behind this step: 0 until the warm-up ends, 1 at the end."""
    if plan and step >= plan[-1][1]:  # also where a late run was ended on the spot
        return 1
    left, until = 1.0, step
    for start, length in reversed(plan):
        start = max(start, WARM_UP)
        if until > start:
            left *= (length - until) / (length - start)
            until = start
    return 1 - left


def rate_share(step: int, plan: Plan, anneals: bool = True) -> float:
    """The share of the peak learning rate at this step: a linear rise, then half a cosine."""
    if step < WARM_UP:
        return (step + 1) / WARM_UP
    if not anneals:
        return 1.0
    return FINAL_SHARE + (1 - FINAL_SHARE) * (1 + math.cos(math.pi * progress(step, plan))) / 2
